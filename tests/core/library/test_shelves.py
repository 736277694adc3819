import pytest

from act_core import LibraryError
from act_core.library.edits import collecting


@pytest.fixture
def scene(library):
    """A collection of the dog."""
    collection = library.shelves.collection('Scène "4"')
    library.edits.apply(library.ids("dog"), collecting(collection.id))
    return collection


def test_a_collection_lists_its_sounds(library, scene):
    assert library.ids(scene.query) == library.ids("dog")


def test_a_name_in_another_case_is_the_same_collection(library, scene):
    assert library.shelves.collection(scene.name.upper()) == scene


def test_collecting_is_undone(library, scene):
    library.edits.undo()
    assert library.ids(scene.query) == []


def test_a_renamed_collection_keeps_its_sounds(library, scene):
    assert len(library.ids(library.shelves.rename(scene, "Reel 2").query)) == 1


def test_a_new_collection_does_not_inherit_a_deleted_ones_sounds(library, scene):
    library.shelves.delete(scene)
    again = library.shelves.collection(scene.name)
    library.edits.edit(library.ids("dog"), caption="Rex")
    assert library.ids(again.query) == []


@pytest.mark.parametrize("name", ["", " ", 101 * "x", "reel 2"])
def test_an_empty_long_or_taken_name_is_refused(library, scene, name):
    library.shelves.collection("Reel 2")
    with pytest.raises(LibraryError, match="name"):
        library.shelves.rename(scene, name)


def test_reverting_edits_keeps_favourites_and_collections(library, scene):
    library.edits.edit(library.ids("dog"), favourite=True, caption="Rex")
    library.edits.revert(library.ids())
    assert len(library.ids(f"favourite:yes {scene.query}")) == 1


def test_saving_a_search_again_replaces_it(library):
    library.shelves.save_search("Pets", "dog")
    library.shelves.save_search("pets", "dog OR cat")
    assert [shelf.query for shelf in library.shelves.searches()] == ["dog OR cat"]

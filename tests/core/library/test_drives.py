import shutil
from pathlib import Path

import pytest
from fake_library import CAT, DOG, RAIN, fill, named, record_tone

from act_core import Library, LibraryError
from act_core.library.edits import collecting


def test_a_located_folder_keeps_its_edits_and_its_protection(library, drive):
    library.edits.edit(library.ids("dog"), caption="Rex")
    library.permissions.set(drive, False)
    new = drive.rename(drive.with_name("new"))
    assert library.folders.locate(drive, new) == 3
    assert [record.path for record in library.search("rex")] == [str(new / "dog.wav")]
    assert library.folders.added() == [str(new)]
    assert library.permissions.of(new) is False


def test_locating_refuses_a_folder_without_the_recordings(library, drive, tmp_path):
    shutil.rmtree(drive)
    other = record_tone(tmp_path / "other/dog.wav", RAIN, 2).parent
    with pytest.raises(LibraryError, match="none of the recordings"):
        library.folders.locate(drive, other)
    assert len(library.ids()) == 3


def test_a_copy_is_marked_and_takes_the_edits_when_the_first_folder_goes(library, drive):
    fill(library, new := shutil.copytree(drive, drive.with_name("new")))
    assert library.ids("copy:yes") == library.ids_at(new)
    library.edits.edit(library.ids_at(drive / "dog.wav"), caption="Rex")
    shutil.rmtree(drive)
    library.folders.locate(drive, new)
    assert named(library, "dog.wav").caption == "Rex"


def test_an_old_drive_that_is_plugged_in_again_adds_no_rows(library, drive):
    new = shutil.copytree(drive, drive.with_name("new"))
    unplugged = drive.rename(drive.with_name("unplugged"))
    library.add(new)
    unplugged.rename(drive)
    assert library.add().copies == 3
    assert len(library.ids()) == 3
    assert library.records.other_paths(named(library, "dog.wav").id) == [str(drive / "dog.wav")]
    record_tone(drive / "dog.wav", RAIN, 2)
    assert library.add().new == 1


def test_a_forgotten_folder_is_not_scanned_but_keeps_its_edits(library, drive):
    library.edits.edit(library.ids("dog"), caption="Rex")
    library.folders.forget(drive)
    record_tone(drive / "more.wav", DOG, 2)
    assert library.add().ids == []
    library.add(drive)
    assert named(library, "dog.wav").caption == "Rex"


def test_a_merge_brings_results_edits_and_collections_and_reports_differences(library, drive, tmp_path):
    library.shelves.collection("Ours")
    library.edits.edit(library.ids("dog"), caption="Rex", fields={"title": "Ours"})
    with Library(tmp_path / "accession.db") as other:
        fill(other, drive, record_tone(tmp_path / "gift/tape.wav", CAT, 2))
        other.edits.reviewer = "Bo"
        other.edits.edit(other.ids("dog"), caption="Fido", fields={"date": "1974"})
        other.edits.edit(other.ids("tape OR storm"), reviewed=True)
        other.edits.apply(other.ids("tape"), collecting(other.shelves.collection("Gifts").id))
    merge = library.merge(other.path)
    assert (merge.added, merge.shared) == (1, 3)
    assert merge.conflicts == [
        f"{drive / 'dog.wav'}: the libraries differ in caption; this library's was kept"
    ]
    assert named(library, "dog.wav").caption == "Rex"
    assert named(library, "dog.wav").fields == {"title": "Ours", "date": "1974"}
    assert named(library, "storm.wav").edits.reviewed_by == "Bo"
    [tape] = library.search("collection:gifts")
    assert library.timeline(tape.id).caption == "A cat meows"
    assert library.merge(other.path).added == 0


def test_a_library_of_the_release_is_merged_whole_and_left_as_it_is(tmp_path):
    stored = Path(__file__).parents[2] / "release/stored/home/library.db"
    old = shutil.copy(stored, tmp_path / "old.db")
    with (
        Library(tmp_path / "new.db") as merged,
        Library(shutil.copy(stored, tmp_path / "own.db")) as upgraded,
    ):
        merged.merge(old)
        found, expected = (
            [(one.path, one.edits, one.state, library.timeline(one.id)) for one in library.search()]
            for library in (merged, upgraded)
        )
    assert found == expected
    assert old.read_bytes() == stored.read_bytes()

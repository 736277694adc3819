from fake_library import named

from act_core.library.journal import EditSession


def type_caption(library, session, *texts):
    for text in texts:
        library.edits.apply(library.ids("name:dog"), library.edits.revision(caption=text), session)


def test_undo_after_a_removal_brings_the_sound_back_and_leaves_the_edit_before(library):
    library.edits.edit(library.ids("cat"), caption="Tom")
    dog = library.ids("dog")
    library.remove(dog)
    assert library.edits.undo() == dog
    assert library.ids("dog") == dog
    assert len(library.ids("tom")) == 1


def test_a_removal_is_redone(library):
    library.remove(library.ids("animal"))
    library.edits.undo()
    library.edits.redo()
    assert library.ids("animal") == []


def test_the_edits_of_a_session_are_one_step(library):
    type_caption(library, EditSession(), "R", "Re", "Rex")
    library.edits.undo()
    assert named(library, "dog.wav").caption == "A dog barks"
    library.edits.redo()
    assert named(library, "dog.wav").caption == "Rex"


def test_a_session_starts_a_new_step_after_another_edit(library):
    session = EditSession()
    type_caption(library, session, "Re")
    library.edits.edit(library.ids("cat"), caption="Tom")
    type_caption(library, session, "Rex")
    library.edits.undo()
    assert named(library, "dog.wav").caption == "Re"


def test_a_session_starts_a_new_step_after_an_undo(library):
    session = EditSession()
    type_caption(library, session, "Re")
    library.edits.undo()
    type_caption(library, session, "Rex")
    assert library.edits.undo() == library.ids("name:dog")

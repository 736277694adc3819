"""Nothing that the user types or removes is lost, whatever else happens meanwhile."""

from contextlib import contextmanager
from threading import Event

import pytest
from fake_library import DOG, fill, named, record_tone
from gestures import cells, drop, press, type_text
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from act_app.window.inspector import autosave
from act_app.window.sounds import editor
from act_app.window.sounds.search_bar import Filter
from act_app.window.sounds.table import Column
from act_core.library.search.query import MAX_WORDS

Key = Qt.Key
CTRL = Qt.KeyboardModifier.ControlModifier
FILES = ["dog.wav", "Café_Take01.wav", "storm.wav"]

pytestmark = pytest.mark.usefixtures("fake_model")


@pytest.fixture(autouse=True)
def quick_autosave(monkeypatch):
    monkeypatch.setattr(autosave, "INTERVAL_MS", 50)


@pytest.fixture
def newcomer(tmp_path):
    """Its name sorts first."""
    return record_tone(tmp_path / "arrival.wav", DOG, 3)


@contextmanager
def bulk_edit(window, monkeypatch):
    """An edit that tags every sound, and holds the library until the block ends or `finish` is called."""
    monkeypatch.setattr(editor, "MAX_SHORT_EDIT", 1)
    controller = window.controller
    started = Event()
    finished = Event()
    add_tag = controller.library.edits.revision(add_tags=["reel"])
    apply = controller.library.edits.apply

    def apply_slowly(ids, *arguments):
        if len(ids) > 1:
            started.set()
            assert finished.wait(20)
        return apply(ids, *arguments)

    monkeypatch.setattr(controller.library.edits, "apply", apply_slowly)
    controller.editor.edit(controller.ids, add_tag)
    started.wait(20)
    try:
        yield finished.set
    finally:
        finished.set()


@pytest.mark.parametrize("key", [Key.Key_F2, Key.Key_F3], ids=["caption", "tags"])
def test_typing_that_never_pauses_is_stored(page, library, key):
    press(key)
    for _ in range(60):
        type_text("x")
        QTest.qWait(5)
    assert library.ids("edited:yes") == [named(library, "dog.wav").id]


def test_storing_tags_does_not_change_what_is_being_typed(page, library, until):
    press(Key.Key_F3)
    type_text(";  Rex; ")
    until(lambda: library.ids("rex"))
    assert page.inspector.review.tags.text() == "Bark;  Rex; "
    press(Key.Key_Return)
    assert page.inspector.review.tags.text() == "Bark; Rex"


def test_one_undo_takes_back_all_that_was_typed(page, library, until):
    press(Key.Key_F2)
    for word in ("very", "loudly"):
        type_text(f" {word}")
        until(lambda word=word: library.ids(word))
    press(Key.Key_Return)
    press(Key.Key_Z, CTRL)
    until(lambda: not library.ids("loudly"))
    assert named(library, "dog.wav").caption == "A dog barks"


@pytest.mark.parametrize("how", ["a second launch", "a drop", "another program"])
def test_a_file_that_arrives_takes_no_keys_from_a_caption(page, window, library, newcomer, until, how):
    window.controller.pause(True)
    window.controller.show(query="reviewed:no ", order="name")
    until(lambda: cells(page, Column.FILE)[1] == "dog.wav")
    press(Key.Key_F2)
    type_text(" at ")
    until(lambda: library.ids("reviewed:yes"))  # so it no longer matches the search
    if how == "a second launch":
        window.handle_second_launch([str(newcomer)], listen=False)
    elif how == "a drop":
        drop(window, newcomer)
    else:
        fill(library, newcomer)
    until(lambda: "arrival.wav" in cells(page, Column.FILE) and not window.controller.scanner.busy)
    type_text("night")
    press(Key.Key_Return)
    press(Key.Key_Return)
    until(lambda: not window.controller.editor.pending.edits)
    assert [record.caption for record in library.search("reviewed:yes")] == ["A dog barks at night"]


def test_a_file_that_arrives_during_a_review_is_announced_but_not_selected(
    page, window, newcomer, until, monkeypatch
):
    monkeypatch.setattr("act_app.window.sounds.page.KEYBOARD_IDLE_S", 600)
    press(Key.Key_Return)
    window.handle_second_launch([str(newcomer)], listen=False)
    until(lambda: "arrival.wav" in cells(page, Column.FILE))
    assert window.notices.messages == ["Added arrival.wav to the library."]
    assert page.inspector.record.name == FILES[1]


def test_a_dropped_file_is_selected_if_nothing_was_typed(page, window, newcomer, until):
    press(Key.Key_F2)
    drop(window, newcomer)
    until(lambda: page.inspector.record.name == "arrival.wav")
    assert page.table.hasFocus()


def test_a_removal_is_announced_and_undo_takes_back_only_that(page, window, library, until):
    press(Key.Key_Return)
    press(Key.Key_Delete)
    until(lambda: cells(page, Column.FILE) == ["dog.wav", "storm.wav"])
    assert window.notices.messages[0].startswith("Removed Café_Take01.wav from the library")
    press(Key.Key_Z, CTRL)
    until(lambda: cells(page, Column.FILE) == FILES)
    assert page.inspector.record.name == "Café_Take01.wav"
    assert named(library, "dog.wav").reviewed
    assert window.notices.messages == ["Put Café_Take01.wav back in the library."]


def test_removing_every_sound_can_be_undone(page, window, until, qtbot):
    page.table.selectAll()
    press(Key.Key_Delete)
    until(page.welcome.isVisible)
    qtbot.keyClick(window, Key.Key_Z, CTRL)
    until(lambda: cells(page, Column.FILE) == FILES)


def test_an_edit_during_a_bulk_edit_is_shown_at_once_and_stored_after_it(
    page, window, library, until, monkeypatch
):
    with bulk_edit(window, monkeypatch):
        press(Key.Key_F2)
        type_text(" twice over")
        press(Key.Key_Return)
        press(Key.Key_Down)
        press(Key.Key_Up)
        assert page.inspector.editor.toPlainText() == "A dog barks twice over"
        assert page.inspector.review.tags.text() == "Bark; reel"
        assert cells(page, Column.STATE) == ["Edited"] * 3
        assert window.status.activity.text() == "Saving your edits…"
        assert library.ids("edited:yes") == []
    until(lambda: library.ids("tag:reel over"))


def test_closing_waits_for_a_bulk_edit_and_for_those_after_it(page, window, library, monkeypatch):
    with bulk_edit(window, monkeypatch) as finish:
        page.inspector.editor.committed.emit("Rex")
        QTimer.singleShot(0, finish)
        assert window.close()
    assert len(library.ids("tag:reel rex")) == 1


def test_an_export_waits_for_the_edits_before_it(page, window, until, monkeypatch, tmp_path):
    with bulk_edit(window, monkeypatch):
        page.inspector.editor.committed.emit("Rex")
        window.export_actions.export(window.controller.ids, "csv", str(tmp_path / "out.csv"))
    until(lambda: window.notices.messages)
    assert "Rex" in (tmp_path / "out.csv").read_text(encoding="utf-8")


def test_an_edit_does_not_wait_for_another_programs_lock(page, window, library, until):
    with library.database.transaction():
        page.inspector.editor.committed.emit("Rex")
        assert cells(page, Column.CAPTION)[0] == "Rex"
    until(lambda: library.ids("rex"))
    assert window.notices.messages == []


def test_an_edit_that_cannot_be_stored_holds_the_window_open_until_it_is(
    page, window, library, until, monkeypatch
):
    monkeypatch.setattr(QMessageBox, "warning", lambda *_: QMessageBox.StandardButton.Cancel)
    window.controller.library.database.rows("PRAGMA query_only = 1")
    page.inspector.editor.committed.emit("Mine")
    assert "could not be stored" in window.notices.messages[0]
    assert not window.close()
    window.controller.library.database.rows("PRAGMA query_only = 0")
    until(lambda: library.ids("mine"))


def test_a_sound_whose_audio_changed_is_marked_until_it_is_accepted(page, library, drive, until):
    until(lambda: page.inspector.plots.is_drawn)
    fill(library, record_tone(drive / "dog.wav", DOG, 2))
    until(lambda: cells(page, Column.STATE)[0] == "Changed")
    until(lambda: page.inspector.plots.duration_s == 2)
    assert "The audio in this file changed" in page.inspector.note.text()
    press(Key.Key_Return)
    assert cells(page, Column.STATE)[0] == "Accepted"


def test_a_query_past_the_limit_lists_nothing_and_says_why(page, until):
    page.search.box.textEdited.emit("dog " * (MAX_WORDS + 1))
    until(lambda: not cells(page, Column.FILE))
    assert "The query is too long" in page.inspector.no_match.text()
    page.search.set_filter(Filter.ALL)
    until(lambda: cells(page, Column.FILE) == FILES)

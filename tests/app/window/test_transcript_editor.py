import threading
from operator import attrgetter

import pytest
from fake_library import named
from layouts import finish_layouts, is_whole_in_sight
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from transcripts import store_transcript, transcript

from act_app.window.fitting import Scrolled
from act_app.window.inspector import navigator

Key = Qt.Key
CONTROL = Qt.KeyboardModifier.ControlModifier
SPEECH, _ = transcript()


@pytest.fixture
def storm(library):
    sound = named(library, "storm.wav").id
    store_transcript(library, sound)
    return sound


@pytest.fixture
def editor(storm, fake_model, page, qtbot):
    page.table.select_sound(storm)
    editor = page.inspector.edit_transcript()
    with qtbot.waitActive(editor):
        editor.activateWindow()
    return editor


@pytest.fixture
def stored(editor, library, storm):
    def lines():
        editor.save()
        return library.timeline(storm).speech

    return lines


def go_before(editor, text):
    cursor = editor.transcript.find(text)
    cursor.setPosition(cursor.selectionStart())
    editor.view.setTextCursor(cursor)


def test_lines_are_split_joined_and_restored(editor, stored, qtbot, library, storm):
    go_before(editor, " until")
    qtbot.keyClick(editor.view, Key.Key_Return)
    assert [(line.start, line.text) for line in stored()[2:4]] == [
        (5, "mill in Lodge"),
        (6.5, "until the war."),
    ]
    assert stored()[3].speaker == "Speaker 2"
    go_before(editor, "mill in")
    qtbot.keyClick(editor.view, Key.Key_Backspace)
    joined = stored()[1]
    assert (joined.start, joined.end, joined.text) == (2.5, 6.5, "We lived behind the old mill in Lodge")
    editor.view.undo()
    editor.view.undo()
    assert stored() == SPEECH
    assert not library.records[storm].edits.edited


def test_deleting_the_first_line_leaves_the_others_as_they_were(editor, stored, qtbot):
    editor.view.moveCursor(QTextCursor.MoveOperation.Start)
    editor.view.moveCursor(QTextCursor.MoveOperation.NextBlock, QTextCursor.MoveMode.KeepAnchor)
    qtbot.keyClick(editor.view, Key.Key_Delete)
    assert stored() == SPEECH[1:]


def test_speakers_are_named_merged_and_reassigned(editor, stored, qtbot):
    editor.transcript.rename("Speaker 1", "Ann")
    editor.transcript.rename("Speaker 3", "Ann")
    go_before(editor, "We lived")
    qtbot.keyClick(editor.view, Key.Key_1, CONTROL)
    assert [line.speaker for line in stored()] == ["Ann", "Ann", "Speaker 2", "Ann"]
    editor.view.undo()
    assert stored()[1].speaker == "Speaker 2"


def test_a_phrase_is_found_over_a_line_break_and_all_are_replaced_in_one_step(editor, stored):
    bar = editor.find_bar
    bar.box.setText("Old Mill")
    bar.step(-1)
    assert bar.count.text() == "2 of 2"
    bar.replacement.setText("forge")
    bar.replace_all()
    assert [line.text for line in stored()[1:]] == [
        "We lived behind the forge in Lodge until the war.",
        "Is the forge still there?",
    ]
    editor.view.undo()
    assert stored() == SPEECH


def test_it_follows_playback_and_goes_back_three_seconds_on_a_key(editor, page, qtbot):
    page.inspector.player.seek(6.1)
    assert editor.view.spoken_word.selectedText() == "Lodge"
    qtbot.keyClick(editor.view, Key.Key_F4)
    assert editor.view.spoken_word.selectedText() == "lived"
    assert page.inspector.player.task.busy


def test_a_doubtful_word_is_typed_over_and_closing_stores_it(editor, page, qtbot, storm):
    qtbot.keyClick(editor.view, Key.Key_F7)
    qtbot.keyClicks(editor.view, "Lodz")
    editor.reject()
    assert page.inspector.transcript.lines.item(2).text() == "0:05   ✎ mill in Lodz until the war."


def test_the_inspector_steps_through_a_searchs_matches(storm, fake_model, page, window, until):
    page.table.select_sound(storm)
    window.controller.show(query='"old mill"')
    transcript = page.inspector.transcript
    until(lambda: transcript.matches)
    assert [transcript.lines.item(row).font().bold() for row in range(4)] == [False, True, True, True]
    page.inspector.player.seek(2.5)
    transcript.step_to_match(1)
    assert page.inspector.player.position_s == 8


@pytest.fixture
def low_inspector(storm, fake_model, page, window):
    """Too low to show the storm's plots and its transcript at once."""
    window.resize(1024, 560)
    return page.inspector


@pytest.fixture
def revealed(low_inspector, storm, page, window, until):
    """The inspector, after a search for words of the sound that it shows."""
    page.table.select_sound(storm)
    until(lambda: low_inspector.plots.is_drawn)
    assert not is_whole_in_sight(low_inspector.transcript.lines)
    window.controller.show(query='"old mill"')
    until(lambda: is_whole_in_sight(low_inspector.transcript.lines))
    return low_inspector


def test_a_match_is_scrolled_into_sight_until_another_sound_is_chosen(revealed, library):
    assert revealed.title.visibleRegion().isEmpty()
    revealed.inspect(named(library, "dog.wav").id)
    assert is_whole_in_sight(revealed.title)


@pytest.fixture
def disk(monkeypatch):
    """No plot is drawn until this event is set."""
    ready = threading.Event()
    draw = navigator.draw_overview_isolated

    def draw_when_ready(*arguments):
        ready.wait(60)
        return draw(*arguments)

    monkeypatch.setattr(navigator, "draw_overview_isolated", draw_when_ready)
    yield ready
    ready.set()


def test_a_match_stays_in_sight_when_the_plots_appear_above_it(disk, low_inspector, window, until):
    window.controller.show(query='"old mill"')
    until(lambda: low_inspector.transcript.matches and is_whole_in_sight(low_inspector.transcript.lines))
    disk.set()
    until(lambda: low_inspector.plots.is_drawn)
    assert is_whole_in_sight(low_inspector.transcript.lines)


def test_a_match_that_the_user_scrolled_away_from_is_left_there(revealed, window):
    revealed.findChild(Scrolled).verticalScrollBar().setValue(0)
    window.resize(1024, 540)
    assert is_whole_in_sight(revealed.title)


def test_a_match_stays_in_sight_as_the_window_grows_and_shrinks(revealed, window):
    for height in (450, 900, 450):
        window.resize(1024, height)
        assert is_whole_in_sight(revealed.transcript.lines)


def test_a_match_is_in_sight_when_its_sound_is_chosen_again(revealed, library, storm):
    revealed.inspect(named(library, "dog.wav").id)
    finish_layouts()
    revealed.inspect(storm)
    assert is_whole_in_sight(revealed.transcript.lines)


@pytest.mark.parametrize("name", ["editor", "review.tags"])
def test_a_field_comes_into_sight_for_editing_and_stays_while_it_is_stored(revealed, qtbot, until, name):
    field = attrgetter(name)(revealed)
    revealed.player.seek(2.5)
    field.start_editing()
    assert is_whole_in_sight(field)
    qtbot.keyClicks(field, "Mill")
    until(lambda: revealed.record.edits.edited)
    assert is_whole_in_sight(field)
    assert revealed.transcript.lines.currentRow() == 1


def test_it_shows_the_notices_that_it_would_hide(editor, window):
    window.controller.noticed.emit("There is no loudspeaker.")
    assert editor.notice.text() == "There is no loudspeaker."

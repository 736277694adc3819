import re

import numpy as np
import pytest
import soundfile
from fake_library import DOG, fill, named, record_tone
from gestures import cells, drag, drop, press, type_text
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDrag
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from act_app.window.inspector.segment_dialog import SegmentDialog
from act_app.window.library.dialog import Dialog
from act_app.window.library.preview import PreviewDialog
from act_app.window.sounds.table import Column
from act_core import Segment
from act_core.metadata.rewrite import read_metadata

Key = Qt.Key
CTRL = Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier


pytestmark = pytest.mark.usefixtures("fake_model")


@pytest.fixture
def dragged(monkeypatch):
    files = []

    def carry(drag, actions):
        assert actions == Qt.DropAction.CopyAction, "after a move, the recording would be gone"
        files.extend(url.toLocalFile() for url in drag.mimeData().urls())

    monkeypatch.setattr(QDrag, "exec", carry)
    return files


def pull(widget, start):
    QTest.mousePress(widget, Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(widget, start + QPoint(40, 0))
    QTest.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=start)


def test_a_review_needs_only_the_keyboard(page, library, until):
    press(Key.Key_R, CTRL | SHIFT)
    until(lambda: cells(page, Column.FILE) == ["Café_Take01.wav", "storm.wav", "dog.wav"])
    assert page.inspector.record.name == "Café_Take01.wav"
    press(Key.Key_1)
    press(Key.Key_Down)
    press(Key.Key_Return)
    press(Key.Key_F2)
    type_text(" 2 times")
    press(Key.Key_Return)
    press(Key.Key_F3)
    type_text("; Rex")
    press(Key.Key_Return)
    assert cells(page, Column.CAPTION) == ["A cat meows twice", "Rain falls", "A dog barks 2 times"]
    assert cells(page, Column.STATE) == ["Accepted", "Accepted", "Edited"]
    assert named(library, "dog.wav").tags == ("Bark", "Rex")
    for _ in range(2):
        press(Key.Key_Z, CTRL)
    until(lambda: page.inspector.editor.toPlainText() == "A dog barks")
    assert page.inspector.review.tags.text() == "Bark"


def test_search_follows_the_typing_and_jumps_to_the_moment(page, until):
    press(Key.Key_F, CTRL)
    type_text("sire")
    until(lambda: cells(page, Column.FILE) == ["storm.wav"])
    assert page.inspector.player.position_s == 15
    type_text('n ("zz')
    until(lambda: not cells(page, Column.FILE))
    assert page.search.box.text() == 'siren ("zz'


@pytest.mark.slow
def test_the_window_follows_another_program_and_the_drive(page, library, drive, until):
    fill(library, record_tone(drive / "puppy.wav", DOG + 9))
    until(lambda: cells(page, Column.STATE) == ["Done", "Unsure", "Done", "Done"])
    page.find_similar()
    until(lambda: cells(page, Column.FILE)[:2] == ["dog.wav", "puppy.wav"])
    away = drive.rename(drive.with_name("away"))
    until(lambda: set(cells(page, Column.STATE)) == {"Offline"})
    until(lambda: "caption and edits are kept" in page.inspector.note.text())
    away.rename(drive)
    until(lambda: "Offline" not in cells(page, Column.STATE))


def test_sounds_that_cannot_be_compared_are_counted_and_captioned_again(page, window, library, until):
    window.controller.caption(library.ids("cat"))
    dog_encoder = library.finder.example(named(library, "dog.wav").id).encoder
    until(lambda: library.finder.from_other_encoders(dog_encoder))
    page.find_similar()
    until(page.search.renew_button.isVisible)
    assert page.search.not_compared.text() == "1 sound from another model could not be compared."
    page.search.renew_button.click()
    until(lambda: len(cells(page, Column.FILE)) == 3)
    assert not page.search.renew_button.isVisible()


def test_many_are_edited_at_once(page, window, library):
    page.table.selectAll()
    window.library_actions.edit_many()
    dialog = window.findChild(Dialog)
    dialog.tags.setText("reel 7")
    dialog.accept()
    assert len(library.ids("tag:reel")) == 3


def test_a_segment_is_retimed_by_its_edge_and_reworded(page, library, until):
    page.table.select_row(2)
    plots = page.inspector.plots
    storm = named(library, "storm.wav").id
    until(lambda: plots.tracks.whole and plots.duration_s == 25)
    drag(plots.tracks, 15, 18, row=3)
    rain, siren = library.timeline(storm).segments
    assert rain.end == siren.start
    assert rain.end == pytest.approx(18, abs=0.2)
    page.inspector.edit_segment(20)
    dialog = page.findChild(SegmentDialog)
    dialog.caption.setText("An ambulance")
    dialog.accept()
    assert [block.text for block in plots.tracks.captions.blocks] == ["Rain falls", "✎ An ambulance"]


def test_an_impossible_edit_is_refused_and_holds_up_no_other(page, window, library):
    page.inspector.plots.retimed.emit([Segment(0, 99, "Too long", 1)])
    page.inspector.editor.committed.emit("Rex")
    assert "outside the recording" in window.notices.messages[0]
    assert len(library.ids("rex")) == 1
    assert window.controller.editor.pending.edits == []


def test_a_file_and_a_region_are_dragged_out_as_copies(page, drive, dragged, until):
    pull(page.table.viewport(), page.table.visualRect(page.table.model().index(0, Column.FILE)).center())
    until(lambda: page.inspector.plots.tracks.whole)
    drag(page.inspector.plots.tracks, 0.25, 0.75)
    pull(page.inspector.region.handle, QPoint(5, 5))
    first, last = (round(8_000 * time_s) for time_s in page.inspector.plots.region)
    assert dragged[0] == (drive / "dog.wav").as_posix()
    assert np.array_equal(soundfile.read(dragged[1])[0], soundfile.read(dragged[0])[0][first:last])


def test_nothing_is_written_until_the_folder_is_allowed(page, window, drive, until):
    window.export_actions.embed()
    dialog = window.findChild(PreviewDialog)
    until(lambda: dialog.model.changes and not dialog.task.busy)
    assert "checksum" in dialog.warning.text()
    assert not dialog.confirm_button.isEnabled()
    dialog.allow.setChecked(True)
    dialog.confirm_button.click()
    until(lambda: window.notices.messages)
    assert re.findall(r"\d+", window.notices.messages[0]) == ["1"], "it says that one file was changed"
    assert read_metadata(str(drive / "dog.wav")).fields["INFO ICMT"] == "A dog barks"
    assert not read_metadata(str(drive / "storm.wav")).fields


def test_a_dropped_table_is_previewed_and_its_corrections_reach_the_train_page(page, window, tmp_path, until):
    table = tmp_path / "fixes.csv"
    table.write_text("file,caption\ndog.wav,A vixen screams\n")
    drop(window, table)
    until(lambda: window.findChild(PreviewDialog))
    dialog = window.findChild(PreviewDialog)
    until(dialog.confirm_button.isEnabled)
    assert cells(page, Column.CAPTION)[0] == "A dog barks"
    dialog.confirm_button.click()
    until(lambda: cells(page, Column.CAPTION)[0] == "A vixen screams")
    window.train_on_corrections()
    until(lambda: [sound.caption for sound in window.train.examples.lesson.sounds] == ["A vixen screams"])


def test_a_filter_narrows_the_list_and_follows_the_query(page, until):
    page.inspector.editor.committed.emit("Rex")
    page.search.filters.activated.emit(page.search.filters.findText("Edited"))
    until(lambda: cells(page, Column.CAPTION) == ["Rex"])
    assert page.search.filters.currentText() == "Edited"
    page.search.box.textEdited.emit("rain")
    until(lambda: cells(page, Column.FILE) == ["storm.wav"])
    assert page.search.filters.currentText() == "All"


def test_the_state_is_coloured_while_a_sound_needs_checking(page, window):
    def colours():
        model = page.table.model()
        return [model.index(row, 3).data(Qt.ItemDataRole.ForegroundRole).name() for row in range(3)]

    muted = window.theme.colours.muted
    assert colours() == [muted, window.theme.colours.warning, muted]
    page.table.select_row(1)
    page.accept()
    assert colours() == [muted, muted, muted]


def test_the_metadata_dialog_says_in_words_how_a_sound_was_captioned(page, window, until):
    window.library_actions.show_metadata()
    until(lambda: window.findChild(Dialog))
    text = " ".join(label.text() for label in window.findChild(Dialog).findChildren(QLabel))
    assert "by the model pitch, as a sentence of up to 22 words, with a beam size of 3." in text
    assert "Speech was not transcribed." in text

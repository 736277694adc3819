import csv
import shutil
import sys

import numpy as np
import pytest
import soundfile
from gestures import drop
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox

from act_app.settings import Settings
from act_app.sounds import State
from act_app.window.settings_dialog import SettingsDialog
from act_resources import SAMPLES, sample_sounds

SIREN, BIRDS = SAMPLES / "siren.ogg", SAMPLES / "birds.ogg"


def states(window):
    return [sound.state for sound in window.sounds.table.in_order()]


@pytest.fixture(scope="module")
def long_file(tmp_path_factory, siren):
    path = tmp_path_factory.mktemp("long") / "long.wav"
    with soundfile.SoundFile(path, "w", 8_000, 1, "PCM_U8") as file:
        for _ in range(300):
            file.write(siren)
    return path


def test_a_dropped_file_gets_its_caption_tags_and_spectrogram(window, until, captioner):
    event = drop(window.sounds.welcome, SIREN)
    assert event.dropAction() == Qt.DropAction.CopyAction, "after a move, a file manager deletes the original"
    inspector = window.sounds.inspector
    until(lambda: states(window) == [State.DONE] and inspector.plots.tracks.whole)
    expected = captioner.caption(SIREN)
    assert (
        inspector.editor.toPlainText() == window.sounds.table.model().index(0, 1).data() == expected.caption
    )
    assert inspector.tag_bars.tags[0].label == expected.tags[0].label
    assert inspector.alternatives.item(0).text() == expected.alternatives[0].caption
    assert np.ptp(inspector.plots.tracks.spectrogram.image) > 40
    assert "builtin" in window.status.in_use.text()


def test_a_drop_lands_anywhere(window, until):
    page, inspector = window.sounds, window.sounds.inspector
    targets = [window.status, page.table, inspector.editor, inspector.plots.tracks, inspector.alternatives]
    for count, (target, path) in enumerate(zip(targets, sample_sounds(), strict=True), start=1):
        drop(target, path)
        until(lambda count=count: states(window) == [State.DONE] * count)
    window.turn_to(window.live)
    drop(window.live.spectrogram, SIREN)
    until(lambda: window.pages.currentWidget() is page)
    assert (len(states(window)), inspector.title.text()) == (5, "siren.ogg")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_a_folder_goes_on_past_a_bad_file_and_names_stay_text(window, until, tmp_path):
    (tmp_path / "<b>bad.wav").write_text("notes")
    odd = shutil.copy(SIREN, tmp_path / "caf\udce9 100%41#.ogg")
    drop(window, odd)
    drop(window, tmp_path)
    until(lambda: states(window) == [State.DONE, State.FAILED])
    assert "<b>bad.wav: it is not audio" in window.sounds.inspector.note.text()
    assert {label.textFormat() for label in window.findChildren(QLabel)} == {Qt.TextFormat.PlainText}


def test_an_empty_folder_is_explained(window, until, tmp_path):
    drop(window, tmp_path)
    until(lambda: window.notices.messages)
    assert "no sounds" in window.notices.messages[0]


def test_a_sample_is_one_click_away_and_removing_it_brings_the_welcome_back(window, until, qtbot):
    window.sounds.welcome.samples[0].click()
    until(lambda: states(window) == [State.DONE])
    qtbot.keyClick(window.sounds.table, Qt.Key.Key_Delete)
    assert window.sounds.welcome.isVisible()
    assert sample_sounds()[0].exists()


def test_a_clicked_file_jumps_ahead_and_the_rest_can_be_cancelled(window, until, long_file):
    drop(window, long_file, BIRDS, SIREN)
    until(lambda: states(window) and window.sounds.table.in_order()[0].progress)
    window.sounds.table.selectRow(2)
    until(lambda: states(window)[2] is State.DONE)
    assert states(window) == [State.LISTENING, State.WAITING, State.DONE]
    assert window.status.activity.text() == "Captioning 2 of 3"
    window.status.cancel_button.click()
    until(lambda: not window.session.worker.task.busy)
    assert states(window) == [State.CANCELLED, State.CANCELLED, State.DONE]
    window.sounds.table.selectRow(1)
    window.sounds.caption_again()
    until(lambda: states(window)[1] is State.DONE)


def test_closing_in_mid_job_ends_the_job(window, until, long_file):
    drop(window, long_file)
    until(lambda: states(window) == [State.LISTENING])
    assert window.close()
    QApplication.processEvents()
    assert window.sounds.table.in_order()[0].timeline is None


def test_an_edit_survives_a_new_model_the_csv_and_a_restart(open_window, until, qtbot, tmp_path):
    window = open_window()
    drop(window, SIREN)
    until(lambda: states(window) == [State.DONE])
    editor, models_own = window.sounds.inspector.editor, window.sounds.table.current().caption
    editor.begin()
    editor.selectAll()
    qtbot.keyClicks(editor, "Ambulance, <far> off")
    window.change(beam_size=2)
    until(lambda: states(window) == [State.DONE])
    window.sounds.inspector.copy_button.click()
    assert QApplication.clipboard().text() == "Ambulance, <far> off"
    qtbot.keyClicks(editor, "!")
    window.close()
    window.sounds.save(str(tmp_path / "t.csv"))
    [row] = csv.DictReader((tmp_path / "t.csv").read_text(encoding="utf-8-sig").splitlines())
    assert row["caption"] == "Ambulance, <far> off!"

    again = open_window()
    again.change(beam_size=3)
    drop(again, SIREN)
    until(lambda: states(again) == [State.DONE])
    assert (again.sounds.table.current().status, again.sounds.table.current().caption) == (
        "Edited",
        row["caption"],
    )
    again.sounds.inspector.revert_button.click()
    assert (again.sounds.table.current().edit, again.sounds.inspector.editor.toPlainText()) == (
        None,
        models_own,
    )


def test_an_edit_that_cannot_be_stored_holds_the_window_open(window, until, home, monkeypatch):
    (home / "edits").write_text("in the way")
    monkeypatch.setattr(QMessageBox, "warning", lambda *_: QMessageBox.StandardButton.Cancel)
    drop(window, SIREN)
    until(lambda: states(window))
    window.session.edit(window.sounds.table.current(), "Mine")
    assert "could not be stored" in window.notices.messages[0]
    assert not window.close()


def test_settings_are_used_and_remembered(open_window, until):
    window = open_window()
    window.ask_for_settings()
    dialog = window.findChild(SettingsDialog)
    for box, value in ((dialog.model, "builtin"), (dialog.device, "cpu"), (dialog.appearance, "dark")):
        box.setCurrentIndex(box.findData(value))
    dialog.beam_size.setValue(5)
    dialog.caption_style.setCurrentIndex(dialog.caption_style.findData("label"))
    dialog.accept()
    window.close()

    again = open_window()
    drop(again, SIREN)
    until(lambda: states(again) == [State.DONE])
    assert (again.settings.model, again.sounds.inspector.alternatives.count()) == ("builtin", 4)
    assert again.sounds.inspector.editor.text() == "siren wailing"
    assert "the CPU was chosen" in again.status.in_use.text()
    assert again.grab().toImage().pixelColor(3, 300).lightness() < 60


def test_a_remembered_model_that_has_gone_gives_way_to_the_built_in(open_window, until):
    Settings(model="gone").save()
    window = open_window()
    drop(window, SIREN)
    until(lambda: states(window) == [State.DONE])
    assert "built-in model is in use" in window.notices.messages[0]


def test_the_larger_model_is_one_click_away(window, until, release):
    window.sounds.welcome.get_button.click()
    until(lambda: "efficientat" in window.status.in_use.text())
    assert not window.sounds.welcome.offer.isVisible()


def test_offline_the_built_in_model_goes_on(window, until, release):
    release.go_offline()
    window.sounds.welcome.get_button.click()
    until(lambda: window.notices.messages and window.sounds.welcome.get_button.isEnabled())
    assert "offline" in window.notices.messages[0]
    drop(window, SIREN)
    until(lambda: states(window) == [State.DONE])

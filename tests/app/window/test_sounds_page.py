import shutil
import sys

import numpy as np
import pytest
import soundfile
from gestures import drop
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox

from act_app.settings import Settings
from act_app.window.settings_dialog import SettingsDialog
from act_core.library.record import State
from act_resources import SAMPLES, sample_sounds

SIREN, BIRDS = SAMPLES / "siren.ogg", SAMPLES / "birds.ogg"
LISTENING = "listening"


def states(window):
    controller = window.controller
    records = controller.library.records.each(controller.ids)
    return [LISTENING if record.id in controller.listening else record.state for record in records]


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
    assert inspector.editor.toPlainText() == expected.caption
    assert window.sounds.table.model().index(0, 1).data() == expected.caption
    assert inspector.tag_bars.tags[0].label == expected.tags[0].label
    assert inspector.alternatives.item(0).text() == f"1   {expected.alternatives[0].caption}"
    assert np.ptp(inspector.plots.tracks.spectrogram.image) > 40
    assert "builtin" in window.status.in_use.text()


def test_a_drop_lands_anywhere(window, until):
    page = window.sounds
    inspector = window.sounds.inspector
    targets = [window.status, page.table, inspector.editor, inspector.plots.tracks, inspector.alternatives]
    for count, (target, path) in enumerate(zip(targets, sample_sounds(), strict=True), start=1):
        drop(target, path)
        until(lambda count=count: states(window) == [State.DONE] * count)
    window.turn_to(window.live)
    drop(window.live.spectrogram, SIREN)
    until(lambda: window.pages.currentWidget() is page and inspector.title.text() == "siren.ogg")
    assert len(states(window)) == 5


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
    until(window.sounds.welcome.isVisible)
    assert sample_sounds()[0].exists()


def test_a_clicked_file_jumps_ahead_and_the_rest_can_be_paused_and_cancelled(window, until, long_file):
    drop(window, long_file, BIRDS, SIREN)
    until(lambda: len(states(window)) == 3 and any(window.controller.listening.values()))
    window.sounds.table.select_row(2)
    until(lambda: states(window)[2] is State.DONE)
    assert states(window) == [LISTENING, State.WAITING, State.DONE]
    window.status.pause_button.click()
    assert window.status.activity.text() == "Paused"
    window.status.cancel_button.click()
    until(lambda: states(window) == [State.CANCELLED, State.CANCELLED, State.DONE])
    window.sounds.table.select_row(1)
    window.sounds.caption_again()
    until(lambda: states(window)[1] is State.DONE)


def test_closing_in_mid_job_ends_it_and_the_next_start_resumes_it(open_window, until, long_file):
    window = open_window()
    drop(window, long_file)
    until(lambda: states(window) == [LISTENING])
    assert window.close()
    assert [record.state for record in window.controller.library.search()] == [State.WAITING]
    again = open_window()
    again.controller.use(again.settings)
    until(lambda: states(again) == [LISTENING])


def test_an_edit_survives_a_new_model_and_a_restart(open_window, until, qtbot):
    window = open_window()
    drop(window, SIREN)
    inspector = window.sounds.inspector
    until(inspector.editor.toPlainText)
    models_own = inspector.record.caption
    inspector.editor.start_editing()
    inspector.editor.selectAll()
    qtbot.keyClicks(inspector.editor, "Ambulance, <far> off")
    window.change(beam_size=2)
    until(lambda: inspector.record.settings["beam_size"] == 2)
    inspector.copy_button.click()
    assert QApplication.clipboard().text() == "Ambulance, <far> off"
    qtbot.keyClicks(inspector.editor, "!")
    window.close()

    page = open_window().sounds
    assert page.table.model().index(0, 1).data() == "Ambulance, <far> off!"
    assert page.table.model().index(0, 3).data() == "Edited"
    page.inspector.revert_button.click()
    assert page.inspector.editor.toPlainText() == models_own


def test_an_edit_that_cannot_be_stored_holds_the_window_open_until_it_is(library, window, until, monkeypatch):
    monkeypatch.setattr(QMessageBox, "warning", lambda *_: QMessageBox.StandardButton.Cancel)
    window.controller.library.database.rows("PRAGMA query_only = 1")
    window.sounds.inspector.editor.committed.emit("Mine")
    assert "could not be stored" in window.notices.messages[0]
    assert not window.close()
    window.controller.library.database.rows("PRAGMA query_only = 0")
    until(lambda: library.ids("mine"))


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
    assert again.settings.model == "builtin"
    assert again.sounds.inspector.alternatives.count() == 4
    assert again.sounds.inspector.editor.toPlainText() == "siren wailing"
    assert "the CPU was chosen" in again.status.in_use.text()
    assert again.grab().toImage().pixelColor(3, 300).lightness() < 60


def test_a_remembered_model_that_has_gone_gives_way_to_the_built_in(open_window, until):
    Settings(model="gone").save()
    window = open_window()
    drop(window, SIREN)
    until(lambda: states(window) == [State.DONE])
    assert "built-in model is in use" in window.notices.messages[0]


def test_efficientat_is_one_click_away(window, until, release):
    window.sounds.welcome.download_button.click()
    until(lambda: "efficientat" in window.status.in_use.text())
    assert not window.sounds.welcome.download_card.isVisible()


def test_offline_the_built_in_model_goes_on(window, until, release):
    release.go_offline()
    window.sounds.welcome.download_button.click()
    until(lambda: window.notices.messages and window.sounds.welcome.download_button.isEnabled())
    assert "offline" in window.notices.messages[0]
    drop(window, SIREN)
    until(lambda: states(window) == [State.DONE])

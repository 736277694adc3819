import shutil
import sys
import time

import numpy as np
import pytest
from fake_library import record_tone
from fake_tagger import DOG_HZ, SIREN_HZ, fake_captioner
from gestures import drop
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel

from act_app.settings import Settings
from act_app.window.settings_dialog import SettingsDialog
from act_core.library.record import State
from act_core.library.runner import JobRunner
from act_resources import sample_sounds

CAPTIONING = "captioning"

pytestmark = pytest.mark.usefixtures("fake_model")


def states(window):
    controller = window.controller
    records = controller.library.records.each(controller.ids)
    return [CAPTIONING if record.id in controller.in_progress else record.state for record in records]


@pytest.fixture
def siren_file(tmp_path):
    return record_tone(tmp_path / "sounds/siren.wav", SIREN_HZ, 2)


@pytest.fixture
def dog_file(tmp_path):
    return record_tone(tmp_path / "sounds/dog.wav", DOG_HZ, 2)


@pytest.fixture
def endless_file(tmp_path, monkeypatch):
    """Its job stays in progress until it is stopped."""
    path = record_tone(tmp_path / "endless.wav", DOG_HZ)
    report = JobRunner._report

    def report_for_ever(runner, started, share):
        report(runner, started, share)
        while started.path == str(path):
            time.sleep(0.01)
            report(runner, started, 0.5)

    monkeypatch.setattr(JobRunner, "_report", report_for_ever)
    return path


def test_a_dropped_file_gets_its_caption_tags_and_spectrogram(window, until, siren_file):
    event = drop(window.sounds.welcome, siren_file)
    assert event.dropAction() == Qt.DropAction.CopyAction, "after a move, a file manager deletes the original"
    inspector = window.sounds.inspector
    until(lambda: states(window) == [State.DONE] and inspector.plots.tracks.whole)
    expected = fake_captioner().caption(siren_file)
    assert inspector.editor.toPlainText() == expected.caption
    assert window.sounds.table.model().index(0, 1).data() == expected.caption
    assert inspector.tag_bars.tags[0].label == expected.tags[0].label
    assert inspector.alternatives.item(0).text() == f"1   {expected.alternatives[0].caption}"
    assert np.ptp(inspector.plots.tracks.spectrogram.image) > 40
    assert "pitch" in window.status.in_use.text()


def test_a_drop_lands_anywhere(window, until, siren_file):
    page = window.sounds
    inspector = window.sounds.inspector
    targets = [window.status, page.table, inspector.editor, inspector.plots.tracks, inspector.alternatives]
    for count, target in enumerate(targets, start=1):
        drop(target, record_tone(siren_file.with_name(f"{count}.wav"), DOG_HZ + count))
        until(lambda count=count: states(window) == [State.DONE] * count)
    window.show_page(window.live)
    drop(window.live.spectrogram, siren_file)
    until(lambda: inspector.title.text() == "siren.wav")
    assert window.pages.currentWidget() is page


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_a_folder_goes_on_past_a_bad_file_and_names_stay_text(window, until, tmp_path, siren_file):
    (tmp_path / "<b>bad.wav").write_text("notes")
    odd = shutil.copy(siren_file, tmp_path / "caf\udce9 100%41#.wav")
    drop(window, odd)
    siren_file.unlink()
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


def test_a_clicked_file_jumps_ahead_and_the_rest_can_be_paused_and_cancelled(
    window, until, endless_file, dog_file, siren_file
):
    drop(window, endless_file, dog_file, siren_file)
    until(lambda: len(states(window)) == 3 and any(window.controller.in_progress.values()))
    window.sounds.table.select_row(2)
    until(lambda: states(window)[2] is State.DONE)
    assert states(window) == [CAPTIONING, State.WAITING, State.DONE]
    window.status.pause_button.click()
    assert window.status.activity.text() == "Paused"
    window.status.cancel_button.click()
    until(lambda: states(window) == [State.CANCELLED, State.CANCELLED, State.DONE])
    window.sounds.table.select_row(1)
    window.sounds.caption_again()
    until(lambda: states(window)[1] is State.DONE)


def test_closing_in_mid_job_ends_it_and_the_next_start_resumes_it(open_window, until, endless_file):
    window = open_window()
    drop(window, endless_file)
    until(lambda: states(window) == [CAPTIONING])
    assert window.close()
    assert [record.state for record in window.controller.library.search()] == [State.WAITING]
    again = open_window()
    again.controller.use(again.settings)
    until(lambda: states(again) == [CAPTIONING])


def test_an_edit_survives_a_new_model_and_a_restart(open_window, until, qtbot, siren_file):
    window = open_window()
    drop(window, siren_file)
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


def test_settings_are_used_and_remembered(open_window, until, siren_file):
    window = open_window()
    window.ask_for_settings()
    dialog = window.findChild(SettingsDialog)
    for box, value in ((dialog.caption_style, "label"), (dialog.appearance, "dark")):
        box.setCurrentIndex(box.findData(value))
    dialog.beam_size.setValue(5)
    dialog.accept()
    window.close()

    again = open_window()
    drop(again, siren_file)
    until(lambda: states(again) == [State.DONE])
    assert again.sounds.inspector.record.settings["style"] == "label"
    assert again.sounds.inspector.alternatives.count() == 4
    assert "the CPU was chosen" in again.status.in_use.text()
    assert again.grab().toImage().pixelColor(3, 300).lightness() < 60


@pytest.mark.slow
def test_a_remembered_model_that_has_gone_gives_way_to_the_built_in(open_window, until, siren_file):
    Settings(model="gone").save()
    window = open_window()
    drop(window, siren_file)
    until(lambda: states(window) == [State.DONE])
    assert "built-in model is in use" in window.notices.messages[0]


@pytest.mark.slow
def test_efficientat_is_one_click_away(window, until, release):
    window.sounds.welcome.download_button.click()
    until(lambda: "efficientat" in window.status.in_use.text())
    assert not window.sounds.welcome.download_card.isVisible()


def test_a_failed_download_is_explained_and_captioning_goes_on(window, until, release, siren_file):
    release.go_offline()
    window.sounds.welcome.download_button.click()
    until(lambda: window.notices.messages and window.sounds.welcome.download_button.isEnabled())
    assert "offline" in window.notices.messages[0]
    drop(window, siren_file)
    until(lambda: states(window) == [State.DONE])

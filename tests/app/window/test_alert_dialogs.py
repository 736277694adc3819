import numpy as np
import pytest
import soundfile
from fake_alerts import use_fake_alerts
from fake_tagger import fake_model_folder, tone
from PySide6.QtWidgets import QMessageBox

from act_app.settings import Settings
from act_core.live.alerts import takes
from act_core.live.alerts.answers import count_answers, save_answer
from act_core.live.alerts.keys import CO_ALARM, SMOKE_ALARM


@pytest.fixture(autouse=True)
def fake_model(monkeypatch, sound_card):
    Settings(model=str(fake_model_folder()), alerts={"smoke-alarm": "normal"}).save()
    use_fake_alerts(monkeypatch)
    monkeypatch.setattr(takes, "without_speech", lambda take: take)


@pytest.fixture
def dialog_with_files(window, until, tmp_path):
    """Of two tones, and of a room's noise."""
    noise = np.random.default_rng(0).normal(0, 0.01, 32_000)
    waves = {"low.wav": tone(500, 1, 16_000), "high.wav": tone(3_000, 1, 16_000), "room.wav": noise}
    for name, wave in waves.items():
        soundfile.write(tmp_path / name, wave, 16_000)
    dialog = window.live.ask_about_alerts().teach()
    dialog.add_files([str(tmp_path / name) for name in waves])
    until(dialog.refusals.text)
    return dialog


def test_takes_come_from_files_and_room_tone_is_refused_by_name(dialog_with_files):
    assert len(dialog_with_files.takes) == 2
    assert "room.wav: it holds only steady noise" in dialog_with_files.refusals.text()


def test_each_take_has_a_picture_of_its_own(dialog_with_files):
    low, high = (card.picture.pixmap().toImage() for card in dialog_with_files.cards)
    assert low != high


def test_any_take_can_be_removed(dialog_with_files):
    _, high = dialog_with_files.takes
    dialog_with_files.cards[0].remove_button.click()
    assert dialog_with_files.takes[0] is high


@pytest.mark.parametrize(("typed", "added"), [(" cat ", {"class:/m/01yrx"}), ("no such sound", set())])
def test_any_class_can_be_added_by_name(window, typed, added):
    dialog = window.live.ask_about_alerts()
    dialog.sound.setText(typed)
    dialog.sound.returnPressed.emit()
    assert {key for key in Settings.load().alerts if key.startswith("class:")} == added
    assert dialog.unknown_sound.isVisible() == (not added)


def test_carbon_monoxide_stays_on_while_the_smoke_alarm_is(window):
    rows = window.live.ask_about_alerts().rows
    assert rows[CO_ALARM].check_box.isChecked()
    assert not rows[CO_ALARM].check_box.isEnabled()
    rows[SMOKE_ALARM].check_box.click()
    assert rows[CO_ALARM].check_box.isEnabled()


def test_answers_are_forgotten_after_a_question(window):
    save_answer(SMOKE_ALARM, tone(500, 1, 16_000), is_right=False)
    dialog = window.live.ask_about_alerts()
    dialog.forget_answers_button.click()
    assert count_answers() == 1
    next(button for button in dialog.findChild(QMessageBox).buttons() if button.text() == "Delete").click()
    assert count_answers() == 0

import numpy as np
import pytest
from fake_tagger import DOG_HZ, RAIN_HZ, fake_model_folder, tone
from gestures import drag, drop
from PySide6.QtCore import Qt
from recordings import write
from videos import RATE_HZ, write_video

from act_app.settings import Settings
from act_core.library.record import State


@pytest.fixture
def window(open_window):
    Settings(model=str(fake_model_folder())).save()
    return open_window()


@pytest.fixture
def inspector(window, until, tmp_path):
    """Showing a video whose three tracks hold silence, a bark, and rain."""
    waves = [np.zeros(2 * RATE_HZ), tone(DOG_HZ, 2, RATE_HZ), tone(RAIN_HZ, 2, RATE_HZ)]
    drop(window, write_video(tmp_path / "clip.mov", 2, *({0: wave} for wave in waves)))
    inspector = window.sounds.inspector
    until(lambda: inspector.timeline and inspector.plots.is_drawn)
    return inspector


@pytest.fixture
def on_third_track(inspector, qtbot, until):
    qtbot.keyClick(inspector.track_chooser, Qt.Key.Key_Down)
    until(lambda: inspector.plots.is_drawn and inspector.plots.tracks.whole.track == 3)
    return inspector


def test_the_menu_shows_the_track_with_sound(inspector):
    assert inspector.track_chooser.isVisible()
    assert inspector.track_chooser.currentText() == "Track 2"
    assert "3 sound tracks" in inspector.note.text()


def test_a_chosen_track_is_captioned_played_and_used_for_regions(on_third_track, until, sound_card):
    inspector = on_third_track
    assert inspector.timeline.tags[0].label == "Rain"
    drag(inspector.plots.tracks, 0.5, 1.5)
    until(lambda: "rain" in inspector.region.caption.text().lower())
    inspector.transport.play_button.click()
    until(lambda: not inspector.player.task.busy)
    played = np.concatenate(sound_card.outputs[0].blocks)[:, 0]
    pitch_hz = np.abs(np.fft.rfft(played)).argmax() * sound_card.outputs[0].rate_hz / len(played)
    assert pitch_hz == pytest.approx(RAIN_HZ, abs=5)


def test_captioning_again_keeps_the_chosen_track(on_third_track, window, until):
    library = window.controller.library
    sound = on_third_track.record.id
    window.controller.caption([sound])
    until(lambda: not window.controller.jobs.busy and library.records[sound].state is State.DONE)
    assert library.timeline(sound).tags[0].label == "Rain"


def test_a_file_with_one_track_has_no_menu(inspector, window, until, tmp_path):
    drop(window, write(tmp_path / "plain.wav", tone(DOG_HZ, 1, 44_100)))
    until(lambda: inspector.record.name == "plain.wav" and inspector.plots.is_drawn)
    assert not inspector.track_chooser.isVisible()

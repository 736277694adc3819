import shutil
from pathlib import Path

import numpy as np
import pytest

from act_core.audio.acoustics import RATE_HZ
from act_training.builtin.sound.music import INSTRUMENTS, music
from act_training.builtin.sound.pool import Source
from act_training.builtin.sound.scenes import STEP, SceneComposer
from act_training.builtin.sound.signals import signals
from act_training.data.corpus import column_of, parse_labels
from act_training.errors import TrainingError

SOUND_FONTS = sorted(Path("/usr/share/sounds/sf2").glob("*.sf2"))


def pitch_hz(wave):
    return np.abs(np.fft.rfft(wave)).argmax() * RATE_HZ / len(wave)


def test_the_track_says_which_sound_is_heard_when():
    tones = {parse_labels("Flute"): 300, parse_labels("Siren"): 2_000}
    times = np.arange(6 * RATE_HZ) / RATE_HZ
    sources = [
        Source(np.sin(2 * np.pi * hz * times, dtype=np.float32), ls, 0.5, True) for ls, hz in tones.items()
    ]
    random, changes = np.random.default_rng(0), 0
    for _ in range(40):
        scene = SceneComposer(sources).compose(16, random)
        low, high = (scene.track[:, column_of(label)] == 1 for (label,) in tones)
        changes += bool(low[0] != low[-1])
        for step in (3, 14):  # clear of any change, and of its echo
            if low[step] != high[step] and low[step] == low[step - 2]:
                assert (pitch_hz(scene.wave[step * STEP :][:STEP]) < 1_000) == low[step]
    assert changes


def test_signals_are_audible_and_a_smoke_alarm_is_shrill():
    made = {labels: wave for wave, labels in signals(1, np.random.default_rng(0))}
    assert all(parse_labels(labels) and wave.std() > 0.01 for labels, wave in made.items())
    assert 2_700 < pitch_hz(made["Smoke detector, smoke alarm|Fire alarm"]) < 3_700


@pytest.mark.skipif(
    not (shutil.which("fluidsynth") and SOUND_FONTS), reason="it needs FluidSynth and a sound font"
)
def test_each_instrument_plays_in_its_own_clip():
    played = {labels: wave for wave, labels in music(1, SOUND_FONTS[0], np.random.default_rng(0))}
    assert len(played) == len(INSTRUMENTS)
    assert all(parse_labels(labels) and wave.std() > 1e-4 for labels, wave in played.items())
    assert pitch_hz(played["Bass guitar|Music"]) < 400 < pitch_hz(played["Whistling"])


def test_a_missing_sound_font_is_named(tmp_path):
    with pytest.raises(TrainingError, match=r"gone\.sf2"):
        next(music(1, tmp_path / "gone.sf2", np.random.default_rng(0)))

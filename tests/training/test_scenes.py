import shutil
from pathlib import Path

import numpy as np
import pytest

from act_core.audio.acoustics import RATE_HZ
from act_core.class_ids import FIRE_ALARM, MUSIC, SIREN, SMOKE_DETECTOR
from act_core.ontology import audioset
from act_training import class_ids
from act_training.alerts.signals import ALERT_SIGNALS
from act_training.builtin.sound.music import INSTRUMENTS, synthesise_music
from act_training.builtin.sound.oscillators import sine, synthesise
from act_training.builtin.sound.pool import PoolClip
from act_training.builtin.sound.scenes import STEP_SAMPLES, SceneComposer
from act_training.builtin.sound.signals import SIGNALS
from act_training.class_ids import BASS_GUITAR, FLUTE, WHISTLING
from act_training.data.corpus import column_of
from act_training.errors import TrainingError

SOUND_FONTS = sorted(Path("/usr/share/sounds/sf2").glob("*.sf2"))


def pitch_hz(wave):
    return np.abs(np.fft.rfft(wave)).argmax() * RATE_HZ / len(wave)


def test_each_class_id_is_named_for_its_class():
    for name, class_id in vars(class_ids).items():
        if name.isupper():
            words = audioset().name(class_id).upper().replace("-", " ")
            assert words.startswith(name.replace("_", " "))


def test_the_track_says_which_sound_occurs_when():
    flute = PoolClip(sine(300).astype(np.float32), (FLUTE,), probability=0.5, is_recorded=True)
    siren = PoolClip(sine(2_000).astype(np.float32), (SIREN,), probability=0.5, is_recorded=True)
    random = np.random.default_rng(0)
    composer = SceneComposer([flute, siren])
    sequence_count = 0
    for _ in range(40):
        scene = composer.compose(16, random)
        track = composer.track(scene)
        has_flute = track[:, column_of(FLUTE)] == 1
        has_siren = track[:, column_of(SIREN)] == 1
        sequence_count += has_flute[0] != has_flute[-1]
        for step in (3, 14):
            is_one_sound = has_flute[step] != has_siren[step]
            is_clear_of_a_change = has_flute[step] == has_flute[step - 2]
            if is_one_sound and is_clear_of_a_change:
                is_low = pitch_hz(scene.wave.reshape(-1, STEP_SAMPLES)[step]) < 1_000
                assert is_low == has_flute[step]
    assert sequence_count > 0


@pytest.mark.parametrize("signals", [SIGNALS, ALERT_SIGNALS], ids=["tagger", "alerts"])
def test_every_signal_is_audible(signals):
    for clip in synthesise(signals, 1, np.random.default_rng(0)):
        assert clip.wave.std() > 0.01, clip.labels


def test_a_smoke_alarm_is_shrill():
    wave = SIGNALS[SMOKE_DETECTOR, FIRE_ALARM](np.random.default_rng(0))
    assert 2_700 < pitch_hz(wave) < 3_700


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("fluidsynth"), reason="it needs FluidSynth")
@pytest.mark.skipif(not SOUND_FONTS, reason="it needs a sound font")
def test_each_instrument_plays_in_its_own_clip():
    waves = {clip.labels: clip.wave for clip in synthesise_music(1, SOUND_FONTS[0], np.random.default_rng(0))}
    assert len(waves) == len(INSTRUMENTS)
    assert min(wave.std() for wave in waves.values()) > 1e-4
    assert pitch_hz(waves[BASS_GUITAR, MUSIC]) < 400
    assert pitch_hz(waves[(WHISTLING,)]) > 400


def test_a_missing_sound_font_is_named(tmp_path):
    with pytest.raises(TrainingError, match=r"gone\.sf2"):
        next(synthesise_music(1, tmp_path / "gone.sf2", np.random.default_rng(0)))

"""The tagger's training audio: augmented clips, alone, mixed or in sequence, with labels over time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import soxr
from numpy.random import Generator
from scipy.signal import lfilter

from act_core.audio.acoustics import RATE_HZ, add_reverb, loud_crop, simulate_recording
from act_core.audio.stream import Samples
from act_core.class_ids import MUSIC, SPEECH
from act_core.ontology import audioset
from act_core.tagging.scores import Floats
from act_core.timeline import STEP_S
from act_training.builtin.sound.pool import PoolClip
from act_training.data.corpus import ancestors, columns_of

STEP_SAMPLES = round(STEP_S * RATE_HZ)  # in one step of the tag track
ANCESTOR_TARGET = 0.6  # below 1, so that "Chainsaw" outranks the "Engine" that it implies
AUDIBLE_RANGE_DB = 22  # a clip's labels hold wherever it is within this of its loudest step
SEQUENCE_SHARE = 0.4  # of scenes that are long enough have two clips, one after the other
MIN_SEQUENCE_STEPS = 16
MIXTURE_SHARE = 0.32  # of scenes have two clips at once


class Scene(NamedTuple):
    wave: Samples
    track: Floats  # [steps, classes]: the targets


class SceneComposer:
    def __init__(self, clips: Sequence[PoolClip]) -> None:
        self._clips = clips
        self._cumulative_probabilities = np.cumsum([clip.probability for clip in clips])
        self._speech = [clip for clip in clips if clip.is_recorded and SPEECH in clip.labels]
        self._music = [clip for clip in clips if clip.is_recorded and MUSIC in clip.labels]

    def compose(self, steps: int, random: Generator) -> Scene:
        length = steps * STEP_SAMPLES
        scene = Scene(np.zeros(length, np.float32), np.zeros((steps, len(audioset())), np.float32))
        layout = random.random()
        if layout < SEQUENCE_SHARE and steps >= MIN_SEQUENCE_STEPS:
            change = int(random.integers(steps // 4, 3 * steps // 4 + 1))
            for part in (range(change), range(change, steps)):
                _add_clip(scene, self._draw(random), part, random, gain_db=random.uniform(-30, 0))
        else:
            _add_clip(scene, self._draw(random), range(steps), random, gain_db=0)
            if layout > 1 - MIXTURE_SHARE:
                second = self._draw_second_sound(random)
                _add_clip(scene, second, range(steps), random, gain_db=random.uniform(-10, 9))

        # In use, a short sound reaches the tagger padded with zeros.
        padding = int(random.integers(STEP_SAMPLES)) if random.random() < 0.5 else 0
        recorded = simulate_recording(scene.wave[: length - padding], random)
        return Scene(np.pad(recorded, (0, padding)), scene.track)

    def compose_batch(self, count: int, steps: int, random: Generator) -> tuple[Samples, Floats]:
        """The scenes' waves, stacked, and their tracks."""
        scenes = [self.compose(steps, random) for _ in range(count)]
        return np.stack([scene.wave for scene in scenes]), np.stack([scene.track for scene in scenes])

    def _draw(self, random: Generator) -> PoolClip:
        return self._clips[int(np.searchsorted(self._cumulative_probabilities[:-1], random.random()))]

    def _draw_second_sound(self, random: Generator) -> PoolClip:
        """In real recordings, the sound beside another is most often a voice."""
        speech_music_or_any = [self._speech, self._music, []]
        candidates = speech_music_or_any[random.choice(3, p=[0.5, 0.1, 0.4])]
        return candidates[random.integers(len(candidates))] if candidates else self._draw(random)


def randomly_tilted(wave: Samples, random: Generator) -> Samples:
    """Brighter or duller, by a first-order filter."""
    numerator = [1, random.uniform(-0.9, 0.6)]
    denominator = [1, random.uniform(-0.8, 0.2)]
    tilted: Samples = lfilter(numerator, denominator, wave).astype(np.float32)
    return tilted


def _add_clip(scene: Scene, clip: PoolClip, steps: range, random: Generator, *, gain_db: float) -> None:
    """Mix a clip into some steps of a scene, and label the steps in which it is audible."""
    max_length = len(steps) * STEP_SAMPLES
    wave = _augment(clip, max_length, random)
    start = steps.start * STEP_SAMPLES
    if random.random() < 0.7:
        start += int(random.integers(max_length - len(wave) + 1))
    layer = np.zeros_like(scene.wave)
    layer[start : start + len(wave)] = wave

    levels = layer.reshape(-1, STEP_SAMPLES).std(1)
    scene.wave[:] += layer * 10 ** (gain_db / 20) / max(levels.max(), 1e-6)
    is_audible = levels >= levels.max() * 10 ** (-AUDIBLE_RANGE_DB / 20)
    for class_ids, target in ((ancestors(clip.labels), ANCESTOR_TARGET), (clip.labels, 1.0)):
        cells = np.ix_(is_audible, np.array(columns_of(class_ids), int))
        scene.track[cells] = np.maximum(scene.track[cells], target)


def _augment(clip: PoolClip, max_length: int, random: Generator) -> Samples:
    # Pitch tells who speaks or which signal it is, and these clips have no room sound of their own.
    is_voice_or_synthetic = SPEECH in clip.labels or not clip.is_recorded
    max_log_speed = 0.07 if is_voice_or_synthetic else 0.18
    echo_probability = 0.35 if is_voice_or_synthetic else 0

    speed = float(np.exp(random.uniform(-max_log_speed, max_log_speed))) if random.random() < 0.75 else 1.0
    wave = loud_crop(clip.wave, int(max_length * speed), random)
    wave = soxr.resample(wave, RATE_HZ * speed, RATE_HZ, quality="QQ")
    if random.random() < 0.4:
        wave = randomly_tilted(wave, random)
    if random.random() < echo_probability:
        wave = add_reverb(wave, random.uniform(0.15, 0.8), random.uniform(0.2, 1.5), random)
    return wave[:max_length]

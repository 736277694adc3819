"""The joint head's training audio: beside the encoders' scenes, one-shots and busy scenes."""

import io
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import soundfile
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from act_core.audio.acoustics import RATE_HZ, simulate_recording
from act_core.audio.stream import Samples
from act_core.class_ids import MUSIC, SPEECH
from act_core.ontology import ClassId, audioset
from act_training.builtin.sound.oscillators import one_of
from act_training.builtin.sound.pool import PoolClip
from act_training.builtin.sound.scenes import (
    MIN_SEQUENCE_STEPS,
    STEP_SAMPLES,
    Scene,
    SceneComposer,
    augment,
    layer_of,
)

ONE_SHOT_SHARE = 0.6  # of short scenes
BUSY_SHARE_OF_SHORT = 0.1
BUSY_SHARE_OF_LONG = 0.65
MIN_BACKGROUND_S = 4
STEADY_LEVEL_RATIO = 0.35  # a background's quiet steps reach this share of its loudest


class EverydayComposer(SceneComposer):
    def __init__(self, clips: Sequence[PoolClip], label_sets: Mapping[tuple[ClassId, ...], int]) -> None:
        super().__init__(clips)
        self._backgrounds = [number for number, clip in enumerate(clips) if _is_background(clip)]
        self._cumulative_web_probabilities = _web_probabilities(clips, label_sets).cumsum()

    def compose(self, steps: int, random: Generator) -> Scene:
        is_long = steps >= MIN_SEQUENCE_STEPS
        layout = random.random()
        if layout < (BUSY_SHARE_OF_LONG if is_long else BUSY_SHARE_OF_SHORT):
            return self._busy_scene(steps, random)
        if not is_long and layout > 1 - ONE_SHOT_SHARE:
            return self._one_shot(steps, random)
        return super().compose(steps, random)

    def _one_shot(self, steps: int, random: Generator) -> Scene:
        """As a file of one sound reaches the tagger: it begins at once, and zeros follow it."""
        number = self._draw(random)
        length = steps * STEP_SAMPLES
        wave = augment(self._clips[number], length, random)
        if random.random() < 0.5:
            wave = simulate_recording(wave, random)
        placed = np.pad(wave, (0, length - len(wave)))
        return Scene(placed, [layer_of(number, placed)])

    def _busy_scene(self, steps: int, random: Generator) -> Scene:
        """As in a web video: one or two sounds over a real background, under speech or music."""
        scene = Scene.empty(steps)
        whole = range(steps)
        for _ in range(random.integers(1, 3)):
            number = int(np.searchsorted(self._cumulative_web_probabilities[:-1], random.random()))
            self._add(scene, number, whole, random, gain_db=random.uniform(-8, 0))
        for candidates, probability, gains_db in (
            (self._backgrounds, 0.75, (-22, -6)),
            (self._speech, 0.7, (-8, 8)),
            (self._music, 0.2, (-16, 0)),
        ):
            if candidates and random.random() < probability:
                self._add(scene, one_of(candidates, random), whole, random, gain_db=random.uniform(*gains_db))
        wave = scene.wave
        if random.random() < 0.5:
            wave = _with_automatic_gain(wave, random)
        wave = simulate_recording(wave, random)
        if random.random() < 0.4:
            wave = _lossily_coded(wave, random)
        return Scene(wave, scene.layers)


def _is_background(clip: PoolClip) -> bool:
    steps = len(clip.wave) // STEP_SAMPLES
    is_long = len(clip.wave) >= MIN_BACKGROUND_S * RATE_HZ
    if not clip.is_recorded or not is_long or not clip.labels or {SPEECH, MUSIC}.intersection(clip.labels):
        return False
    levels = clip.wave[: steps * STEP_SAMPLES].reshape(steps, -1).std(1)
    return bool(np.quantile(levels, 0.1) > STEADY_LEVEL_RATIO * levels.max())


def _web_probabilities(
    clips: Sequence[PoolClip], label_sets: Mapping[tuple[ClassId, ...], int]
) -> NDArray[np.float64]:
    """Classes that are common in AudioSet are drawn more: a web video has more engines than cows."""
    web_counts = Counter[ClassId]()
    for labels, clip_count in label_sets.items():
        web_counts.update(dict.fromkeys(labels, clip_count))
    added_apart = set(audioset().with_descendants([SPEECH, MUSIC]))
    weights = np.array([clip.probability for clip in clips])
    for number, clip in enumerate(clips):
        counts = [web_counts[label] for label in clip.labels if label not in added_apart]
        weights[number] *= (1 + min(counts, default=0)) ** 0.5
    probabilities: NDArray[np.float64] = weights / weights.sum()
    return probabilities


def _with_automatic_gain(wave: Samples, random: Generator) -> Samples:
    """As a phone's recorder raises the quiet stretches."""
    power = uniform_filter1d(wave.astype(np.float64) ** 2, int(RATE_HZ * random.uniform(0.1, 1)))
    relative_power = np.maximum(power / max(power.max(), 1e-12), 1e-3)
    levelled: Samples = (wave * relative_power ** -random.uniform(0.1, 0.3)).astype(np.float32)
    return levelled


def _lossily_coded(wave: Samples, random: Generator) -> Samples:
    coded = io.BytesIO()
    soundfile.write(coded, wave, RATE_HZ, format=one_of(["MP3", "OGG"], random), compression_level=0.95)
    coded.seek(0)
    decoded: Samples = soundfile.read(coded, frames=len(wave), dtype="float32", fill_value=0)[0]
    return decoded

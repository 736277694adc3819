"""The tagger's training audio: augmented clips, alone, mixed or in sequence, with labels over time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import soxr
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.signal import lfilter

from act_core.audio.acoustics import RATE_HZ, add_reverb, loud_crop, simulate_recording
from act_core.audio.stream import Samples
from act_core.class_ids import MUSIC, SPEECH
from act_core.ontology import ClassId, audioset
from act_core.tagging.scores import Floats
from act_core.timeline import STEP_S
from act_training.builtin.sound.oscillators import one_of
from act_training.builtin.sound.pool import PoolClip
from act_training.data.corpus import ancestors, columns_of

STEP_SAMPLES = round(STEP_S * RATE_HZ)  # in one step of the tag track
ANCESTOR_TARGET = 0.6  # below 1, so that "Chainsaw" outranks the "Engine" that it implies
AUDIBLE_RANGE_DB = 22  # a clip's labels hold wherever it is within this of its loudest step
SEQUENCE_SHARE = 0.4  # of scenes that are long enough have two clips, one after the other
MIN_SEQUENCE_STEPS = 16
MIXTURE_SHARE = 0.32  # of scenes have two clips at once


class Layer(NamedTuple):
    clip_number: int  # in the pool
    is_audible: NDArray[np.bool_]  # at each step


class Scene(NamedTuple):
    wave: Samples
    layers: list[Layer]

    @classmethod
    def empty(cls, steps: int) -> "Scene":
        return cls(np.zeros(steps * STEP_SAMPLES, np.float32), [])


class SceneComposer:
    def __init__(self, clips: Sequence[PoolClip]) -> None:
        self._clips = clips
        self._cumulative_probabilities = np.cumsum([clip.probability for clip in clips])
        self._speech = self._recordings_of(SPEECH)
        self._music = self._recordings_of(MUSIC)

    def compose(self, steps: int, random: Generator) -> Scene:
        scene = Scene.empty(steps)
        layout = random.random()
        if layout < SEQUENCE_SHARE and steps >= MIN_SEQUENCE_STEPS:
            change = int(random.integers(steps // 4, 3 * steps // 4 + 1))
            for part in (range(change), range(change, steps)):
                self._add(scene, self._draw(random), part, random, gain_db=random.uniform(-30, 0))
        else:
            self._add(scene, self._draw(random), range(steps), random, gain_db=0)
            if layout > 1 - MIXTURE_SHARE:
                second = self._draw_second_sound(random)
                self._add(scene, second, range(steps), random, gain_db=random.uniform(-10, 9))

        # In use, a short sound reaches the tagger padded with zeros.
        padding = int(random.integers(STEP_SAMPLES)) if random.random() < 0.5 else 0
        recorded = simulate_recording(scene.wave[: len(scene.wave) - padding], random)
        return Scene(np.pad(recorded, (0, padding)), scene.layers)

    def track(self, scene: Scene) -> Floats:
        """The targets: [steps, classes]."""
        track = np.zeros((len(scene.wave) // STEP_SAMPLES, len(audioset())), np.float32)
        for number, is_audible in scene.layers:
            labels = self._clips[number].labels
            for class_ids, target in ((ancestors(labels), ANCESTOR_TARGET), (labels, 1.0)):
                cells = np.ix_(is_audible, np.array(columns_of(class_ids), int))
                track[cells] = np.maximum(track[cells], target)
        return track

    def compose_batch(self, count: int, steps: int, random: Generator) -> tuple[Samples, Floats]:
        """The scenes' waves, stacked, and their tracks."""
        scenes = [self.compose(steps, random) for _ in range(count)]
        return np.stack([scene.wave for scene in scenes]), np.stack([self.track(scene) for scene in scenes])

    def _recordings_of(self, class_id: ClassId) -> list[int]:
        return [
            number for number, clip in enumerate(self._clips) if clip.is_recorded and class_id in clip.labels
        ]

    def _draw(self, random: Generator) -> int:
        return int(np.searchsorted(self._cumulative_probabilities[:-1], random.random()))

    def _draw_second_sound(self, random: Generator) -> int:
        """In real recordings, the sound beside another is most often a voice."""
        speech_music_or_any = [self._speech, self._music, []]
        candidates = speech_music_or_any[random.choice(3, p=[0.5, 0.1, 0.4])]
        return one_of(candidates, random) if candidates else self._draw(random)

    def _add(self, scene: Scene, number: int, steps: range, random: Generator, *, gain_db: float) -> None:
        """Mix a clip into some steps of a scene."""
        max_length = len(steps) * STEP_SAMPLES
        wave = augment(self._clips[number], max_length, random)
        start = steps.start * STEP_SAMPLES
        if random.random() < 0.7:
            start += int(random.integers(max_length - len(wave) + 1))
        placed = np.zeros_like(scene.wave)
        placed[start : start + len(wave)] = wave
        scene.wave[:] += placed * 10 ** (gain_db / 20) / max(_step_levels(placed).max(), 1e-6)
        scene.layers.append(layer_of(number, placed))


def layer_of(clip_number: int, placed: Samples) -> Layer:
    """From the clip alone, as it lies in its scene."""
    levels = _step_levels(placed)
    return Layer(clip_number, levels >= levels.max() * 10 ** (-AUDIBLE_RANGE_DB / 20))


def randomly_tilted(wave: Samples, random: Generator) -> Samples:
    """Brighter or duller, by a first-order filter."""
    numerator = [1, random.uniform(-0.9, 0.6)]
    denominator = [1, random.uniform(-0.8, 0.2)]
    tilted: Samples = lfilter(numerator, denominator, wave).astype(np.float32)
    return tilted


def augment(clip: PoolClip, max_length: int, random: Generator) -> Samples:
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


def _step_levels(wave: Samples) -> Floats:
    levels: Floats = wave.reshape(-1, STEP_SAMPLES).std(1)
    return levels

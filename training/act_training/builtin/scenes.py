"""Training audio for the tagger: clips varied, mixed and set in sequence, labelled with what sounds when."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import soxr
from numpy.typing import NDArray
from scipy.signal import fftconvolve

from act_core.classes import audioset_classes
from act_training.data.corpus import ancestors, class_index

Wave = NDArray[np.float32]

RATE_HZ = 16_000
STEP = 5_120  # samples in one step of the tag track
ANCESTOR_TARGET = 0.6  # below 1, so that "Chainsaw" outranks the "Engine" that it implies
AUDIBLE_RANGE_DB = 22  # a clip's labels hold wherever it is within this of its loudest step


@dataclass(frozen=True)
class Scene:
    wave: Wave
    track: NDArray[np.float32]  # [steps, classes]


class SceneComposer:
    def __init__(self, waves: Sequence[Wave], labels: Sequence[tuple[int, ...]]) -> None:
        self.waves, self.labels = waves, labels
        counts = Counter(label for clip in labels for label in clip)
        # Rare classes are drawn more often, but one with a lone clip is not worth learning by heart.
        weights = np.array([max(max(counts[label], 25) ** -0.5 for label in clip) for clip in labels])
        self.cumulative = np.cumsum(weights / weights.sum())
        self.speech = [i for i, clip in enumerate(labels) if class_index()["Speech"] in clip]
        self.music = [i for i, clip in enumerate(labels) if class_index()["Music"] in clip]

    def compose(self, steps: int, random: np.random.Generator) -> Scene:
        scene = Scene(
            np.zeros(steps * STEP, np.float32), np.zeros((steps, len(audioset_classes())), np.float32)
        )
        kind = random.random()
        if kind < 0.015:
            wave, label = _test_signal(steps * STEP, random)
            _place(scene, wave, (class_index()[label],), start=0, gain_db=0)
        elif kind < 0.2 and steps >= 16:
            cut = int(random.integers(steps // 4, 3 * steps // 4 + 1))
            self._add(scene, self._draw(random), 0, cut, random.uniform(-8, 0), random)
            self._add(scene, self._draw(random), cut, steps, random.uniform(-8, 0), random)
        else:
            self._add(scene, self._draw(random), 0, steps, 0, random)
            if kind > 0.7:
                self._add(scene, self._draw_company(random), 0, steps, random.uniform(-10, 3), random)
        return Scene(record(scene.wave, random), scene.track)

    def _draw(self, random: np.random.Generator) -> int:
        return min(int(np.searchsorted(self.cumulative, random.random())), len(self.waves) - 1)

    def _draw_company(self, random: np.random.Generator) -> int:
        """What is heard beside another sound: in real recordings, most often a voice."""
        pool = [self.speech, self.music, []][random.choice(3, p=[0.5, 0.12, 0.38])]
        return pool[random.integers(len(pool))] if pool else self._draw(random)

    def _add(
        self, scene: Scene, clip: int, first: int, last: int, gain_db: float, random: np.random.Generator
    ) -> None:
        room = (last - first) * STEP
        speed = float(np.exp(random.uniform(-0.14, 0.14))) if random.random() < 0.7 else 1.0
        wave = loud_crop(self.waves[clip], int(room * speed), random).astype(np.float32)
        wave = soxr.resample(wave, RATE_HZ * speed, RATE_HZ, quality="QQ")[:room]
        slack = room - len(wave)
        offset = int(random.integers(slack + 1)) if random.random() < 0.7 else 0
        _place(scene, wave, self.labels[clip], start=first * STEP + offset, gain_db=gain_db)


def loud_crop(wave: Wave, length: int, random: np.random.Generator) -> Wave:
    """A random crop that holds a loud moment, since much of a clip may lack its labelled sound."""
    if len(wave) <= length:
        return wave
    loudness = np.abs(wave[: len(wave) // 160 * 160].astype(np.float64)).reshape(-1, 160).mean(1) ** 2 + 1e-12
    moment = 160 * random.choice(len(loudness), p=loudness / loudness.sum())
    start = np.clip(moment - int(length * random.uniform(0.05, 0.8)), 0, len(wave) - length)
    return wave[start : start + length]


def _place(scene: Scene, wave: Wave, labels: tuple[int, ...], *, start: int, gain_db: float) -> None:
    layer = np.zeros_like(scene.wave)
    layer[start : start + len(wave)] = wave
    level = layer.reshape(-1, STEP).std(1)
    scene.wave[:] += layer * 10 ** (gain_db / 20) / max(level.max(), 1e-6)
    audible = level >= level.max() * 10 ** (-AUDIBLE_RANGE_DB / 20)
    for classes, target in ((ancestors(labels), ANCESTOR_TARGET), (labels, 1.0)):
        cells = np.ix_(audible, np.array(list(classes), int))
        scene.track[cells] = np.maximum(scene.track[cells], target)


def record(wave: Wave, random: np.random.Generator) -> Wave:
    """Put a scene in a room, before an imperfect microphone, at the level that the tagger hears."""
    if random.random() < 0.15:
        length = int(RATE_HZ * random.uniform(0.1, 0.7))
        room = random.standard_normal(length) * np.exp(-6 * np.arange(length) / length)
        room *= random.uniform(0.2, 1) / np.linalg.norm(room)
        room[0] = 1
        wave = fftconvolve(wave, room.astype(np.float32))[: len(wave)]
    if random.random() < 0.4:
        wave = wave + _noise(len(wave), random.uniform(0, 2), random) * 10 ** (random.uniform(-55, -20) / 20)
    scaled: Wave = wave * np.float32(10 ** (random.uniform(-6, 0) / 20) / max(np.abs(wave).max(), 1e-6))
    return scaled.astype(np.float32)


def _noise(length: int, slope: float, random: np.random.Generator) -> Wave:
    """Unit noise whose power falls as frequency to the `slope`: 0 is white and 1 is pink."""
    hertz = np.maximum(np.fft.rfftfreq(length, 1 / RATE_HZ), 30)
    noise = np.fft.irfft(np.fft.rfft(random.standard_normal(length)) * hertz ** (-slope / 2), length)
    unit: Wave = (noise / noise.std()).astype(np.float32)
    return unit


def _test_signal(length: int, random: np.random.Generator) -> tuple[Wave, str]:
    """Noise, hum and tones, which the corpus lacks and every quiet room and tape leader has."""
    phase = 2 * np.pi * np.arange(length) / RATE_HZ
    match random.integers(4):
        case 0:
            return _noise(length, random.uniform(0, 0.3), random), "White noise"
        case 1:
            return _noise(length, random.uniform(0.8, 1.2), random), "Pink noise"
        case 2:
            mains_hz, fall = random.choice([50, 60]), random.uniform(0.5, 2.5)
            hum = np.sum([random.random() * n**-fall * np.sin(n * mains_hz * phase) for n in range(1, 16)], 0)
            return hum.astype(np.float32), "Mains hum"
        case _:
            return np.sin(150 * 30 ** random.random() * phase).astype(np.float32), "Sine wave"

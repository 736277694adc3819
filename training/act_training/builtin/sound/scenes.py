"""Training audio for the tagger: clips varied, mixed and set in sequence, labelled with what sounds when."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import soxr
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.signal import lfilter

from act_core import class_ids as ids
from act_core.audio.acoustics import RATE_HZ, echo, loud_crop, record
from act_core.audio.stream import Samples
from act_core.ontology import audioset
from act_training.builtin.sound.pool import Source
from act_training.data.corpus import ancestors, columns_of

STEP = 5_120  # samples in one step of the tag track
ANCESTOR_TARGET = 0.6  # below 1, so that "Chainsaw" outranks the "Engine" that it implies
AUDIBLE_RANGE_DB = 22  # a clip's labels hold wherever it is within this of its loudest step


@dataclass(frozen=True)
class Scene:
    wave: Samples
    track: NDArray[np.float32]  # [steps, classes]


class SceneComposer:
    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources
        self._cumulative = np.cumsum([source.share for source in sources])
        self._speech, self._music = (
            [source for source in sources if label in source.labels and source.recorded]
            for label in (ids.SPEECH, ids.MUSIC)
        )

    def compose(self, steps: int, random: Generator) -> Scene:
        wave = np.zeros(steps * STEP, np.float32)
        track = np.zeros((steps, len(audioset())), np.float32)
        scene, kind = Scene(wave, track), random.random()
        if kind < 0.4 and steps >= 16:
            cut = int(random.integers(steps // 4, 3 * steps // 4 + 1))
            _add(scene, self._draw(random), range(cut), random.uniform(-30, 0), random)
            _add(scene, self._draw(random), range(cut, steps), random.uniform(-30, 0), random)
        else:
            _add(scene, self._draw(random), range(steps), 0, random)
            if kind > 0.68:
                _add(scene, self._draw_company(random), range(steps), random.uniform(-10, 9), random)
        # A short sound reaches the tagger followed by zeros.
        end = len(wave) - (int(random.integers(STEP)) if random.random() < 0.5 else 0)
        return Scene(np.pad(record(wave[:end], random), (0, len(wave) - end)), track)

    def _draw(self, random: Generator) -> Source:
        return self._sources[int(np.searchsorted(self._cumulative[:-1], random.random()))]

    def _draw_company(self, random: Generator) -> Source:
        """What is heard beside another sound: in real recordings, most often a voice."""
        pool = [self._speech, self._music, []][random.choice(3, p=[0.5, 0.1, 0.4])]
        return pool[random.integers(len(pool))] if pool else self._draw(random)


def _add(scene: Scene, source: Source, steps: range, gain_db: float, random: Generator) -> None:
    room, voice = len(steps) * STEP, ids.SPEECH in source.labels
    reach = 0.07 if voice or not source.recorded else 0.18  # a voice's pitch tells who speaks
    speed = float(np.exp(random.uniform(-reach, reach))) if random.random() < 0.75 else 1.0
    wave = loud_crop(source.wave, int(room * speed), random)
    wave = soxr.resample(wave, RATE_HZ * speed, RATE_HZ, quality="QQ")
    if random.random() < 0.4:  # brighter or duller
        wave = lfilter([1, random.uniform(-0.9, 0.6)], [1, random.uniform(-0.8, 0.2)], wave).astype(
            np.float32
        )
    if random.random() < (0.35 if voice or not source.recorded else 0):  # these were made close and dry
        wave = echo(wave, random.uniform(0.15, 0.8), random.uniform(0.2, 1.5), random)
    wave = wave[:room]

    layer = np.zeros_like(scene.wave)
    start = steps.start * STEP + (int(random.integers(room - len(wave) + 1)) if random.random() < 0.7 else 0)
    layer[start : start + len(wave)] = wave
    level = layer.reshape(-1, STEP).std(1)
    scene.wave[:] += layer * 10 ** (gain_db / 20) / max(level.max(), 1e-6)
    audible = level >= level.max() * 10 ** (-AUDIBLE_RANGE_DB / 20)
    for classes, target in ((ancestors(source.labels), ANCESTOR_TARGET), (source.labels, 1.0)):
        cells = np.ix_(audible, np.array(columns_of(classes), int))
        scene.track[cells] = np.maximum(scene.track[cells], target)

"""Glances as a live microphone gives them: a sound beginning, going on or ending, in a room."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.signal import lfilter

from act_core.audio.acoustics import RATE_HZ, echo, loud_crop, noise, record
from act_core.audio.stream import Samples
from act_core.live.alerts.kinds import KINDS
from act_core.live.alerts.scorer import WINDOW_S
from act_core.ontology import ClassId, audioset
from act_training.alerts.signals import SOUNDERS
from act_training.builtin.sound.signals import signals
from act_training.data.check import read_wave
from act_training.data.corpus import parse_labels, read_clips, with_ancestors

GLANCE = round(WINDOW_S * RATE_HZ)
ALERT_SHARE = 0.4
SYNTHETIC_WORTH = 60  # a kind's synthetic clips weigh as much as this many recorded ones
# A clip with such a label may hold the kind's sound or not, so it teaches neither.
DOUBTFUL = {"glass": {"Glass"}, "phone": {"Telephone", "Alarm clock"}, "baby": {"Crying, sobbing"}}


class Source(NamedTuple):
    wave: Samples
    targets: NDArray[np.float32]  # for each kind: 1, 0, or NaN where it is in doubt
    group: str  # empty if synthetic


def targets_of(labels: Iterable[ClassId]) -> NDArray[np.float32]:
    names = {audioset().name(label) for label in with_ancestors(labels)}
    return np.array(
        [
            1
            if names & {audioset().name(one) for one in kind.class_ids}
            else np.nan
            if names & DOUBTFUL.get(key, set())
            else 0
            for key, kind in KINDS.items()
        ],
        np.float32,
    )


def onset_of(wave: Samples) -> int:
    """The first hundredth of a second that is within 20 dB of the loudest."""
    levels = np.pad(wave, (0, -len(wave) % 160)).reshape(-1, 160).std(1)
    return 160 * int((levels >= 0.1 * levels.max()).argmax())


def gather(corpus: Path) -> list[Source]:
    random = np.random.default_rng(0)
    made = [*signals(60, random), *signals(300, random, SOUNDERS)]
    return [
        Source(read_wave(clip.path, RATE_HZ, seconds=60), targets_of(clip.labels), clip.group)
        for clip in read_clips(corpus, "train")
        if clip.labels
    ] + [Source(wave, targets_of(parse_labels(labels)), "") for wave, labels in made]


class GlanceComposer:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources, cuts = sources, Counter(source.group for source in sources)
        recorded = np.array([bool(source.group) for source in sources])
        worth = np.array([cuts[source.group] ** -0.4 for source in sources]) * recorded
        alerts = np.stack([source.targets for source in sources]) == 1
        others = (worth + 0.15 * ~recorded) * ~alerts.any(1)
        self._others = others / others.sum()
        self._shares = (1 - ALERT_SHARE) * self._others
        for members in alerts.T:
            synthetic = members & ~recorded
            weights = worth * members + SYNTHETIC_WORTH * synthetic / max(1, synthetic.sum())
            self._shares += ALERT_SHARE / len(KINDS) * weights / weights.sum()

    def compose(self, random: Generator) -> tuple[Samples, int]:
        """A glance, and the index of its source."""
        index = int(random.choice(len(self.sources), p=self._shares))
        sound = _placed(_varied(self.sources[index].wave, random), random)
        room = noise(GLANCE, random.uniform(0.3, 2), random) * 10 ** (random.uniform(-55, -12) / 20)
        if random.random() < 0.25:
            other = self.sources[random.choice(len(self.sources), p=self._others)].wave
            room += _unit(np.resize(loud_crop(other, GLANCE, random), GLANCE)) * 10 ** (
                random.uniform(-30, -6) / 20
            )
        return record(_unit(sound) + room, random), index


def _unit(wave: Samples) -> Samples:
    unit: Samples = wave / max(wave.reshape(8, -1).std(1).max(), 1e-9)
    return unit


def _varied(wave: Samples, random: Generator) -> Samples:
    begins = random.random() < 0.35
    wave = wave[onset_of(wave) :][: 2 * GLANCE] if begins else loud_crop(wave, round(1.2 * GLANCE), random)
    speed = np.exp(random.uniform(-0.16, 0.16)) if random.random() < 0.8 else 1
    wave = soxr.resample(np.pad(wave, (0, GLANCE // 4)), RATE_HZ * speed, RATE_HZ, quality="LQ")
    if random.random() < 0.5:
        wave = lfilter([1, random.uniform(-0.9, 0.6)], [1, random.uniform(-0.8, 0.2)], wave).astype(
            np.float32
        )
    if random.random() < 0.45:
        wave = echo(wave, random.uniform(0.15, 1.5), random.uniform(0.2, 2.5), random)
    return wave


def _placed(wave: Samples, random: Generator) -> Samples:
    """Four in ten begin within the glance, since an alert must come early."""
    if random.random() < 0.4:
        wave = np.pad(wave[onset_of(wave[:GLANCE]) :], (int(random.uniform(0, 0.82) * GLANCE), 0))
    return np.pad(wave[:GLANCE], (0, max(0, GLANCE - len(wave))))

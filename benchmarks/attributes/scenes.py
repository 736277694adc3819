"""Scenes composed from the corpus's clips."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from scipy.ndimage import maximum_filter1d
from scipy.signal import butter, sosfilt

from act_core.attributes import names
from act_core.audio.acoustics import RATE_HZ, add_reverb, noise
from act_core.audio.stream import Samples
from act_core.ontology import audioset
from act_training.data.corpus import read_rows

TABLES = ("clips.csv", "effects.csv", "everyday.csv")
# Each with the longest that one such sound lasts, in seconds.
COUNTED = {"Knock": 0.25, "Bark": 0.45, "Gunshot, gunfire": 1.2}
CONTINUOUS = ("Rain", "Vacuum cleaner", "Idling", "Air conditioning", "Stream", "Cricket", "Helicopter")
BACKGROUNDS = ("Rain", "Music", "Cricket", "Siren", "Vacuum cleaner", "Stream")
FOREGROUNDS = ("Speech", "Bark", "Knock", "Cough", "Meow")
ANIMAL = "/m/0jbk"


class Scene(NamedTuple):
    samples: Samples  # at `RATE_HZ`
    truth: dict[str, float | str | None]  # None where any value would be wrong


@dataclass
class Composer:
    corpus: Path
    split: str
    random: np.random.Generator

    def clips(self, label: str) -> list[Path]:
        """Those with this first label."""
        rows = _rows(self.corpus, self.split)
        return [self.corpus / row["file"] for row in rows if row["labels"].split("|")[0] == label]

    def any_clip(self, *labels: str, min_s: float = 0) -> Samples:
        while True:
            paths = self.clips(str(self.random.choice(labels)))
            wave = read(paths[self.random.integers(len(paths))]) if paths else np.zeros(0, np.float32)
            if len(wave) > min_s * RATE_HZ:
                return wave

    def any_hit(self, label: str) -> Samples:
        while (hit := _loudest_hit(self.any_clip(label), COUNTED[label])) is None:
            pass
        return hit

    def any_continuous(self) -> Samples:
        """Four seconds in which no half second is 3 dB louder than another."""
        while True:
            wave = self.any_clip(*CONTINUOUS, min_s=4)[: 4 * RATE_HZ]
            levels = wave.reshape(8, -1).std(1)
            if levels.max() < 10 ** (3 / 20) * levels.min():
                return wave

    def repeat(self, hit: Samples, gaps_s: list[float]) -> Samples:
        """The hit, and again after each gap, each time at another level and speed."""
        starts = (np.cumsum([self.random.uniform(0, 0.8), *gaps_s]) * RATE_HZ).astype(int)
        wave = np.zeros(
            starts[-1] + 2 * len(hit) + round(self.random.uniform(0.2, 1.5) * RATE_HZ), np.float32
        )
        for start in starts:
            times = np.arange(0, len(hit), self.random.uniform(0.94, 1.06))
            gain = 10 ** (self.random.uniform(-6, 0) / 20)
            wave[start : start + len(times)] += gain * np.interp(times, np.arange(len(hit)), hit)
        return wave

    def record(self, wave: Samples) -> Samples:
        """A third get a room, and two thirds get noise from 25 to 55 dB below the peak."""
        if self.random.random() < 1 / 3:
            wave = add_reverb(wave, self.random.uniform(0.2, 0.8), self.random.uniform(0.2, 1), self.random)
        return self.add_noise(wave, self.random.uniform(25, 55)) if self.random.random() < 2 / 3 else wave

    def add_noise(self, wave: Samples, below_peak_db: float) -> Samples:
        size = np.abs(wave).max() * 10 ** (-below_peak_db / 20)
        noisy: Samples = wave + size * noise(len(wave), self.random.uniform(0, 2), self.random)
        return noisy.astype(np.float32)


def counts(composer: Composer) -> Iterator[Scene]:
    """One to five knocks, barks or shots."""
    for label in COUNTED:
        for count in range(1, 6):
            hit = composer.any_hit(label)
            least_s = max(0.15, min(0.4, len(hit) / RATE_HZ))
            gaps_s = composer.random.uniform(least_s, least_s + 0.6, count - 1).tolist()
            truth = {names.COUNT: count, names.REPETITION: "single" if count == 1 else "repeated"}
            yield Scene(composer.record(composer.repeat(hit, gaps_s)), dict(truth))


def uncountable(composer: Composer) -> Iterator[Scene]:
    """Real clips of speech, music and continuous sounds, as they are."""
    for labels in (["Speech"], ["Music"], CONTINUOUS, CONTINUOUS):
        yield Scene(composer.any_clip(*labels, min_s=3), {names.COUNT: None})


def paces(composer: Composer) -> Iterator[Scene]:
    for pace, gaps_s in (("fast", (0.15, 0.3)), (None, (0.42, 0.62)), ("slow", (0.85, 1.4))):
        hit = composer.any_hit(str(composer.random.choice(["Knock", "Bark"])))
        jitter = composer.random.uniform(0.9, 1.1, composer.random.integers(3, 8))
        wave = composer.repeat(hit, (composer.random.uniform(*gaps_s) * jitter).tolist())
        yield Scene(composer.record(wave), {names.PACE: pace})


def levels(composer: Composer) -> Iterator[Scene]:
    ramp = np.linspace(-1, 0, 4 * RATE_HZ)
    swell = -np.abs(2 * ramp + 1)
    step = np.round(ramp)
    for course, shape in (
        ("rising", ramp),
        ("fading", ramp[::-1]),
        ("steady", 0 * ramp),
        (None, swell),
        (None, step),
    ):
        gain = 10 ** (shape * composer.random.uniform(12, 30) / 20)
        yield Scene((composer.any_continuous() * gain).astype(np.float32), {names.LEVEL: course})


def pitches(composer: Composer) -> Iterator[Scene]:
    """Real sounds, filtered to the bass, the middle or the treble."""
    for pitch, band_hz in (("low", (40, 220)), (None, (500, 1_400)), ("high", (2_800, 7_500))):
        wave = composer.any_clip(*CONTINUOUS, *COUNTED)
        filtered = sosfilt(butter(6, band_hz, "bandpass", fs=RATE_HZ, output="sos"), wave)
        yield Scene(composer.add_noise(filtered / np.abs(filtered).max() / 2, 50), {names.PITCH: pitch})


def spaces(composer: Composer) -> Iterator[Scene]:
    """Knocks, barks and speech as they were recorded, and in a hall."""
    for label in ("Knock", "Bark", "Speech"):
        if label == "Speech":
            wave = composer.any_clip(label, min_s=3)
        else:
            wave = composer.repeat(composer.any_hit(label), composer.random.uniform(0.4, 1.2, 2).tolist())
        yield Scene(composer.add_noise(wave, 60), {names.SPACE: "dry"})
        decay_s, wet = composer.random.uniform(1, 3), composer.random.uniform(0.4, 2)
        in_hall = add_reverb(np.pad(wave, (0, RATE_HZ)), decay_s, wet, composer.random)
        yield Scene(composer.add_noise(in_hall, 60), {names.SPACE: "echoing"})


def movements(composer: Composer) -> Iterator[Scene]:
    """Passes, a sound that stays in one place, and a sound on each side in turn."""
    sweep = np.linspace(-1, 1, 4 * RATE_HZ)
    path = np.tanh(sweep * composer.random.uniform(1, 4)) * composer.random.uniform(0.5, 1)
    still = np.full_like(sweep, composer.random.uniform(-1, 1))
    for direction, pan in (
        ("left to right", path),
        ("right to left", -path),
        (None, still),
        (None, np.sign(sweep)),
    ):
        wave = composer.any_clip(*CONTINUOUS, "Walk, footsteps", "Train", "Speech", min_s=4)[: len(sweep)]
        nearness = 1 / np.hypot(1, composer.random.uniform(0, 4) * sweep)
        angle = (pan + 1) * np.pi / 4
        sides = [
            composer.record((wave * nearness * gain).astype(np.float32))
            for gain in (np.cos(angle), np.sin(angle))
        ]
        yield Scene(np.column_stack(sides), {names.MOVEMENT: direction})


def backgrounds(composer: Composer) -> Iterator[Scene]:
    """A short sound over a long one that is 8 to 18 dB quieter, and each of the two alone."""
    label = str(composer.random.choice([label for label in BACKGROUNDS if composer.clips(label)]))
    behind = np.resize(composer.any_clip(label, min_s=3), 7 * RATE_HZ)
    clip = composer.any_clip(*FOREGROUNDS)
    loudest = int(np.abs(clip).argmax())
    sound = clip[max(0, loudest - RATE_HZ) :][: round(2.5 * RATE_HZ)]
    in_front = np.pad(sound, (2 * RATE_HZ, 5 * RATE_HZ - len(sound)))
    behind = behind * sound.std() / behind.std() * 10 ** (-composer.random.uniform(8, 18) / 20)
    yield Scene((in_front + behind).astype(np.float32), {names.BACKGROUND: label})
    yield Scene(composer.add_noise(in_front, 60), {names.BACKGROUND: None})
    yield Scene(behind.astype(np.float32), {names.BACKGROUND: None})


def are_kin(label: str, other: str) -> bool:
    """Whether one is a kind of the other, or both are kinds of one thing below the top of the ontology."""
    ontology = audioset()
    lineages = [{found.mid, *found.implies} for name in (label, other) if (found := ontology.find(name))]
    return len(lineages) == 2 and bool(lineages[0] & lineages[1] - {ANIMAL})


def read(path: Path) -> Samples:
    wave: Samples = soundfile.read(path, dtype="float32")[0]
    return wave


def _loudest_hit(wave: Samples, longest_s: float) -> Samples | None:
    """The sound around the highest sample, if it falls by 24 dB on each side or the clip ends."""
    envelope = maximum_filter1d(np.abs(np.pad(wave, RATE_HZ // 20)), RATE_HZ // 50)
    peak = int(envelope.argmax())
    quiet = np.flatnonzero(envelope < envelope[peak] / 16)
    first, last = quiet[quiet < peak][-1], quiet[quiet > peak][0]
    if not 0.04 < (last - first) / RATE_HZ < longest_s:
        return None
    hit: Samples = np.pad(wave, RATE_HZ // 20)[first:last] / envelope[peak] / 2
    hit[-160:] *= np.linspace(1, 0, 160)
    return hit


@cache
def _rows(corpus: Path, split: str) -> list[dict[str, str]]:
    rows = [row for table in TABLES for row in read_rows(corpus / table, "file", "labels", "split")]
    return [row for row in rows if row["split"] == split]

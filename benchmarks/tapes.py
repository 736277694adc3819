"""Tapes as an archive holds them: an interview with pauses, music and a place, over the noise of a room."""

from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np

from act_core.audio.acoustics import RATE_HZ, add_reverb, noise
from act_core.audio.stream import Samples
from act_training.data.corpus import read_rows
from benchmarks.attributes.scenes import Composer, read
from benchmarks.speaker_scenes import TEST_READERS, TUNING_READERS

WOMEN = ("367", "1998", "3080")
VOICE_DB = -24
ROOM_DB = (-62, -42)
BEHIND_DB = 12
PAUSES_S = (0.5, 1, 2, 3, 5, 8, 12)
GAP_S = (2, 10)  # between parts
# Each place is a run of different clips with these first labels.
PLACES = {
    "street": ("Traffic noise, roadway noise",),
    "birds": ("Chirp, tweet",),
    "rain": ("Rain",),
}
PLANS = (
    ("interview", "music", "street"),
    ("music", "reading", "birds"),
    ("interview",),
    ("rain", "interview", "music"),
    ("reading", "music"),
    ("street", "reading", "music", "interview"),
)


class Stretch(NamedTuple):
    start: float
    end: float
    kind: str  # "speech", "music" or a place; for a turn, "man" or "woman"


class Tape(NamedTuple):
    wave: Samples
    parts: list[Stretch]
    turns: list[Stretch]
    quiet: list[Stretch]  # where there is only the room


def tapes(shared: Path, split: str, count: int) -> Iterator[Tape]:
    """The dev split has readers and clips that the train split lacks."""
    for seed, plan in zip(range(count), cycle(PLANS)):
        yield _Recorder(shared, split, np.random.default_rng(seed)).record(plan)


def tapes_in_a_place(shared: Path, split: str, count: int) -> Iterator[tuple[str, Tape]]:
    """A reading and then music, with a place heard throughout."""
    for seed, place in zip(range(count), cycle(PLACES)):
        recorder = _Recorder(shared, split, np.random.default_rng(seed))
        tape = recorder.record(("reading", "music"))
        yield place, tape._replace(wave=tape.wave + recorder.behind(place, len(tape.wave)), quiet=[])


class _Recorder:
    def __init__(self, shared: Path, split: str, random: np.random.Generator) -> None:
        self._shared = shared
        self._random = random
        self._composer = Composer(shared / "corpus", split, random)
        self._readers = TEST_READERS if split == "dev" else TUNING_READERS
        self._waves: list[Samples] = []
        self._turns: list[Stretch] = []
        self._quiet: list[Stretch] = []

    def record(self, plan: tuple[str, ...]) -> Tape:
        parts = []
        self._pause(self._random.uniform(*GAP_S))
        for kind in plan:
            start_s = self._now_s
            if is_speech := kind in ("interview", "reading"):
                self._speak(2 if kind == "interview" else 1, seconds=150 if len(plan) == 1 else 60)
            elif kind == "music":
                self._add(self._music(), self._random.uniform(-6, 4))
            else:
                while self._now_s < start_s + 35:
                    self._add(self._composer.any_clip(*PLACES[kind], min_s=3), self._random.uniform(-10, 0))
            parts.append(Stretch(start_s, self._now_s, "speech" if is_speech else kind))
            self._pause(self._random.uniform(*GAP_S))
        wave = np.concatenate(self._waves)
        return Tape((wave + self._room(len(wave))).clip(-1, 1), parts, self._turns, self._quiet)

    def behind(self, place: str, length: int) -> Samples:
        clip = self._composer.any_clip(*PLACES[place], min_s=3)
        return _at_level(np.resize(clip, length), VOICE_DB - BEHIND_DB)

    @property
    def _now_s(self) -> float:
        return sum(map(len, self._waves)) / RATE_HZ

    def _add(self, wave: Samples, gain_db: float) -> None:
        self._waves.append(_at_level(wave, VOICE_DB + gain_db))

    def _speak(self, voices: int, seconds: float) -> None:
        end_s = self._now_s + seconds
        for reader in cycle(self._random.choice(self._readers, voices, replace=False)):
            paths = sorted((self._shared / "speech" / "readers").glob(f"{reader}-*.opus"))
            start_s = self._now_s
            wave = add_reverb(read(paths[self._random.integers(len(paths))]), 0.4, 0.2, self._random)
            self._add(wave, self._random.uniform(-5, 3))
            self._turns.append(Stretch(start_s, self._now_s, "woman" if reader in WOMEN else "man"))
            if self._now_s >= end_s:
                return
            self._pause(self._random.choice(PAUSES_S))

    def _pause(self, seconds: float) -> None:
        """Half of the longer ones have a breath or a movement in them."""
        wave = np.zeros(round(seconds * RATE_HZ), np.float32)
        if seconds >= 3 and self._random.random() < 0.5:
            stir = self._composer.any_clip("Breathing", "Creak", "Walk, footsteps", min_s=1)[: 2 * RATE_HZ]
            wave[RATE_HZ // 2 :][: len(stir)] = stir / max(np.abs(stir).max(), 1e-9) * 10 ** (-32 / 20)
        self._quiet.append(Stretch(self._now_s, self._now_s + seconds, "room"))
        self._waves.append(wave)

    def _music(self) -> Samples:
        """One piece, for half a minute."""
        corpus = self._composer.corpus
        rows = read_rows(corpus / "clips.csv", "file", "split", "group")
        rows = [row for row in rows if row["split"] == self._composer.split and "emotify" in row["file"]]
        group = rows[self._random.integers(len(rows))]["group"]
        piece = np.concatenate([read(corpus / row["file"]) for row in rows if row["group"] == group])
        return np.resize(piece, 30 * RATE_HZ)

    def _room(self, length: int) -> Samples:
        """Hiss or rumble with some hum, or a real air conditioner."""
        if self._random.random() < 0.4:
            clip = self._composer.any_clip("Air conditioning", min_s=3)
            room = np.resize(np.concatenate([clip, clip[::-1]]), length)
        else:
            hum = np.sin(2 * np.pi * 100 * np.arange(length) / RATE_HZ) * self._random.uniform(0, 0.5)
            room = noise(length, self._random.uniform(0, 1.2), self._random) + hum
        return _at_level(room, self._random.uniform(*ROOM_DB))


def _at_level(wave: Samples, level_db: float) -> Samples:
    return (wave * 10 ** (level_db / 20) / max(wave.std(), 1e-9)).astype(np.float32)

"""Recordings for the speaker benchmark, each with who speaks when."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from act_core.audio.stream import Samples
from act_core.speech import RATE_HZ
from act_core.speech.voice import Span, find_voice
from act_training.data.check import read_wave

# Each half has two readers of one sex and one of the other.
TUNING_READERS = ("367", "1998", "1688")
TEST_READERS = ("2033", "2414", "3080")
CONVERSATION_S = 55
TURN_S = (1, 9)
GAP_S = (0.05, 0.6)
SEEDS = (0, 1)


class Turn(NamedTuple):
    start: float
    end: float
    speaker: str


class Scene(NamedTuple):
    name: str
    wave: Samples
    turns: Sequence[Turn]

    def read(self, start_s: float, end_s: float) -> Samples:
        return self.wave[max(0, round(start_s * RATE_HZ)) : round(end_s * RATE_HZ)]

    @property
    def speaker_count(self) -> int:
        return len({turn.speaker for turn in self.turns})


def call(folder: Path) -> list[Scene]:
    return _annotated(folder / "call" / "sample.rttm", "sample")


def meetings(folder: Path, *prefixes: str) -> list[Scene]:
    return _annotated(folder / "meetings" / "speakers.rttm", *prefixes)


def conversations(folder: Path, readers: Sequence[str]) -> list[Scene]:
    """Between each pair of the readers, and among all of them."""
    groups = [*combinations(readers, 2), tuple(readers)]
    return [_conversation(folder, group, seed) for group in groups for seed in SEEDS]


def monologues(folder: Path, readers: Sequence[str]) -> list[Scene]:
    return [_conversation(folder, [reader], 0) for reader in readers]


def _read(path: Path) -> Samples:
    return read_wave(path, RATE_HZ, seconds=60)


def _annotated(rttm: Path, *prefixes: str) -> list[Scene]:
    turns: dict[str, list[Turn]] = {}
    for _, name, _, start, duration, _, _, speaker, *_ in map(
        str.split, rttm.read_text("utf-8").splitlines()
    ):
        if name.startswith(prefixes):
            turns.setdefault(name, []).append(Turn(float(start), float(start) + float(duration), speaker))
    return [Scene(name, _read(rttm.with_name(f"{name}.opus")), turns[name]) for name in turns]


def _conversation(folder: Path, readers: Sequence[str], seed: int) -> Scene:
    """The readers take turns, each of which ends at a breath. No audio is used twice."""
    random = np.random.default_rng([seed, *map(int, readers)])
    remaining = {reader: _turn_waves(folder, reader, random) for reader in readers}
    waves: list[Samples] = []
    turns: list[Turn] = []
    reader = None
    time_s = 0.0
    while time_s < CONVERSATION_S:
        reader = str(random.choice([other for other in readers if other != reader] or readers))
        if (wave := next(remaining[reader], None)) is None:
            break
        gap = np.zeros(round(random.uniform(*GAP_S) * RATE_HZ), np.float32)
        turns.append(Turn(time_s, time_s + len(wave) / RATE_HZ, reader))
        waves += [wave, gap]
        time_s += (len(wave) + len(gap)) / RATE_HZ
    return Scene(f"{'-'.join(readers)} ({seed})", np.concatenate(waves), turns)


def _turn_waves(folder: Path, reader: str, random: np.random.Generator) -> Iterator[Samples]:
    paths = sorted((folder / "readers").glob(f"{reader}-*.opus"))
    for index in random.permutation(len(paths)):
        wave = _read(paths[index])
        voice = find_voice(wave)
        breaths = [Span(before.end, after.start).middle for before, after in pairwise(voice)]
        cuts = [*breaths, voice[-1].end]
        start_s = voice[0].start
        while later := [cut for cut in cuts if cut > start_s + TURN_S[0]]:
            wanted_s = start_s + random.uniform(*TURN_S)
            end_s = later[np.abs(np.subtract(later, wanted_s)).argmin()]
            yield wave[round(start_s * RATE_HZ) : round(end_s * RATE_HZ)]
            start_s = end_s

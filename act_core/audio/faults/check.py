"""What the checks share. Each looks at a recording a second at a time, and gives its notes at the end."""

from collections.abc import Collection, Iterable
from itertools import compress, count
from typing import NamedTuple, Protocol

from act_core.audio.stream import Samples
from act_core.timeline import TechnicalNote

AUDIBLE_POWER = 10 ** (-60 / 10)
MAX_STRETCHES = 50  # of one fault; beyond it the nearest are joined


class Second(NamedTuple):
    samples: Samples  # [channels, frames]; a recording's last second may be short
    sizes: Samples  # their absolute values
    centred: Samples  # without any DC offset
    powers: list[float]  # of each channel, likewise

    @property
    def loudest(self) -> int:
        return self.powers.index(max(self.powers))


class Check(Protocol):
    def add(self, second: Second) -> None: ...

    def notes(self) -> Iterable[TechnicalNote]: ...


def stretches(flags: Collection[object], *, least_s: int = 1, gap_s: int = 0) -> list[tuple[int, int]]:
    """The start and end of each run of flagged seconds, with gaps of up to `gap_s` bridged.

    A run needs `least_s` flagged seconds, unless it is the whole recording.
    """
    runs: list[list[int]] = []
    for second in compress(count(), flags):
        if not runs or second - runs[-1][-1] > 1 + gap_s:
            runs.append([])
        runs[-1].append(second)
    return joined([(run[0], run[-1] + 1) for run in runs if len(run) >= min(least_s, len(flags))])


def joined(runs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """At most `MAX_STRETCHES`, parted by the longest gaps."""
    if len(runs) <= MAX_STRETCHES:
        return runs
    by_gap = sorted(range(1, len(runs)), key=lambda index: runs[index - 1][1] - runs[index][0])
    firsts = sorted([0, *by_gap[: MAX_STRETCHES - 1]])
    return [
        (runs[first][0], runs[after - 1][1]) for first, after in zip(firsts, [*firsts[1:], 0], strict=True)
    ]

"""What a run tells whoever is watching: a terminal, or the window through a pipe."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int = 0
    total: int = 0
    seconds_left: float | None = None
    figures: dict[str, float] = field(default_factory=dict)  # at the end of an epoch


@dataclass(frozen=True)
class Note:
    text: str


Report = Callable[[Progress | Note], object]


class Pace:
    """Progress through a stage, with the time left at the pace so far."""

    def __init__(self, stage: str, total: int, first: int = 0) -> None:
        self._stage, self._total, self._first, self._started = stage, total, first, time.monotonic()

    def at(self, done: int, figures: dict[str, float] | None = None) -> Progress:
        elapsed, made = time.monotonic() - self._started, done - self._first
        left = elapsed / made * (self._total - done) if made else None
        return Progress(self._stage, done, self._total, left, figures or {})


def counted(items: Iterable[Item], total: int, stage: str, report: Report) -> Iterator[Item]:
    pace = Pace(stage, total)
    report(pace.at(0))
    for done, item in enumerate(items, start=1):
        yield item
        report(pace.at(done))

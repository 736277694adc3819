"""The progress and notes that a run reports: to a terminal, or to the window through a pipe."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True)
class Progress:
    stage: str  # for display only
    done: int = 0
    total: int = 0
    seconds_left: float | None = None
    figures: dict[str, float] = field(default_factory=dict)  # an epoch's metrics, at its end


@dataclass(frozen=True)
class Note:
    text: str


Report = Callable[[Progress | Note], object]


class ProgressTimer:
    """Estimates the time left in a stage from its speed so far."""

    def __init__(self, stage: str, total: int, already_done: int = 0) -> None:
        self._stage = stage
        self._total = total
        self._already_done = already_done
        self._started = time.monotonic()

    def at(self, done: int, figures: dict[str, float] | None = None) -> Progress:
        seconds_left = None
        if done > self._already_done:
            seconds_each = (time.monotonic() - self._started) / (done - self._already_done)
            seconds_left = seconds_each * (self._total - done)
        return Progress(self._stage, done, self._total, seconds_left, figures or {})


def with_progress(items: Iterable[Item], total: int, stage: str, report: Report) -> Iterator[Item]:
    timer = ProgressTimer(stage, total)
    report(timer.at(0))
    for done, item in enumerate(items, start=1):
        yield item
        report(timer.at(done))

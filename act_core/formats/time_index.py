"""Find what happens at a time, among things that are in order of their start."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Generic, Protocol, TypeVar


class Timed(Protocol):
    @property
    def start(self) -> float: ...

    @property
    def end(self) -> float: ...


Item = TypeVar("Item", bound=Timed)


class TimeIndex(Generic[Item]):
    def __init__(self, items: Sequence[Item]) -> None:
        self._items = items
        self._starts = [item.start for item in items]
        self._latest_ends = list(accumulate((item.end for item in items), max))

    def between(self, start_s: float, end_s: float) -> list[Item]:
        """Those that overlap the time, and do not only touch it."""
        candidates = self._items[bisect_right(self._latest_ends, start_s) : bisect_left(self._starts, end_s)]
        return [item for item in candidates if item.end > start_s]

    def during(self, other: Timed) -> list[Item]:
        return self.between(other.start, other.end)

    def most_during(self, other: Timed) -> Item | None:
        def overlap_s(item: Item) -> float:
            return min(item.end, other.end) - max(item.start, other.start)

        return max(self.during(other), key=overlap_s, default=None)

    def at(self, time_s: float) -> Item | None:
        """The last to start, of those that are under way."""
        return next(reversed(self.between(time_s, time_s)), None)

"""Join rankings whose scores cannot be compared."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)

DAMPING = 60  # the usual constant of reciprocal rank fusion


def join_by_rank(*rankings: Iterable[Item]) -> list[Item]:
    """Each ranking has its best first, and so has the result. The first ranking decides a tie."""
    scores = defaultdict[Item, float](float)
    for ranking in rankings:
        for rank, item in enumerate(ranking, start=1):
            scores[item] += 1 / (DAMPING + rank)
    return sorted(scores, key=scores.__getitem__, reverse=True)

"""The tagger's scores for training clips, from heads that did not train on those clips' sources.

They show how it errs on new sound, which the confidence is calibrated to and the decoder learns from.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from act_core.atomic import staged
from act_core.tagging.scores import Floats

if TYPE_CHECKING:  # every recipe imports this file, and the synthesisers take seconds and need the extra
    from act_training.builtin.sound.pool import PoolClip

HELD_OUT_SCORES = "held_out.npz"  # in a run's folder


class HeldOutScores(NamedTuple):
    """A row for each training clip. The encoders trained on clips.csv, so its rows are too good."""

    files: Sequence[str]  # as the corpus's tables give them
    scores: Floats  # [clips, AudioSet's classes]
    cat_ids: Sequence[str]
    categories: Floats  # [clips, cat_ids]

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            return cls(
                stored["files"].tolist(), stored["scores"], stored["cat_ids"].tolist(), stored["categories"]
            )

    def save(self, path: Path) -> None:
        with staged(path) as partial, partial.open("wb") as file:
            np.savez(file, **self._asdict())


def folds_by_source(pool: Sequence["PoolClip"], numbers: Sequence[int], count: int) -> list[list[int]]:
    """Divide these clips into folds of about equal size. A pack has a sound of its own, so none is split."""
    by_source = defaultdict[str, list[int]](list)
    for number in numbers:
        by_source[pool[number].source].append(number)
    folds: list[list[int]] = [[] for _ in range(count)]
    for source_numbers in sorted(by_source.values(), key=len, reverse=True):
        min(folds, key=len).extend(source_numbers)
    return folds

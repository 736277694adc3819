"""Shorten an embedding for storage, with a count sketch, which keeps angles nearly as they were."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from act_core.tagging.scores import Floats

SKETCH_WIDTH = 256


def sketch(embedding: Floats) -> Floats:
    bins, signs = _hashing(len(embedding))
    return np.bincount(bins, embedding * signs, SKETCH_WIDTH).astype(np.float32)


@cache
def _hashing(width: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    # Libraries store the result, and NumPy promises that this older generator will never change.
    random = np.random.RandomState(0)
    bins = random.permutation(width) % SKETCH_WIDTH
    signs = random.choice([-1, 1], width)
    return bins, signs

"""Scores for tags, from arrays of [clips, classes]."""

import numpy as np
from numpy.typing import NDArray


def score_tags(scores: NDArray[np.float32], truth: NDArray[np.bool_]) -> dict[str, float]:
    """mAP over the classes that occur, and how often a true label is among the k best."""
    precisions = [average_precision(scores[:, c], truth[:, c]) for c in np.flatnonzero(truth.any(0))]
    # A tie counts against the true label, so that equal scores earn nothing.
    best_true = np.where(truth, scores, -np.inf).max(1, keepdims=True)
    ahead = ((scores >= best_true) & ~truth).sum(1)
    return {"mAP": float(np.mean(precisions)), **{f"top-{k}": float(np.mean(ahead < k)) for k in (1, 3, 5)}}


def average_precision(scores: NDArray[np.float32], truth: NDArray[np.bool_]) -> float:
    """The mean, over the true clips, of the precision among all that score at least as high."""
    everyone, true = np.sort(scores), np.sort(scores[truth])
    return float(
        np.mean((len(true) - np.searchsorted(true, true)) / (len(everyone) - np.searchsorted(everyone, true)))
    )

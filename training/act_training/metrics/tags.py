"""Scores for tags, from arrays of [clips, classes]."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

PRESENT_SCORE = 0.5  # for precision and recall, a class that scores this is taken to be present


@dataclass(frozen=True)
class SoundScores:
    name: str
    clips: int  # that have it as a label
    precision: float | None  # None if the model never gave it
    recall: float
    average_precision: float


def score_tags(scores: NDArray[np.float32], targets: NDArray[np.bool_]) -> dict[str, float]:
    """mAP over the classes that occur, and how often a clip that has labels has one among the k best."""
    occurring = np.flatnonzero(targets.any(0))
    precisions = [average_precision(scores[:, column], targets[:, column]) for column in occurring]
    metrics = {"mAP": float(np.mean(precisions))}
    ranks = true_label_ranks(scores, targets)[targets.any(1)]
    for k in (1, 3, 5):
        metrics[f"top-{k}"] = float(np.mean(ranks <= k))
    return metrics


def true_label_ranks(scores: NDArray[np.float32], targets: NDArray[np.bool_]) -> NDArray[np.int64]:
    """For each clip, the place of its best true label, from 1."""
    best_true_scores = np.where(targets, scores, -np.inf).max(1, keepdims=True)
    # A tie counts against the true label, so that equal scores earn nothing.
    ranks: NDArray[np.int64] = 1 + ((scores >= best_true_scores) & ~targets).sum(1)
    return ranks


def score_sound(name: str, scores: NDArray[np.float32], targets: NDArray[np.bool_]) -> SoundScores:
    """From one class's column."""
    is_given = scores >= PRESENT_SCORE
    precision = float(targets[is_given].mean()) if is_given.any() else None
    recall = float(is_given[targets].mean())
    return SoundScores(name, int(targets.sum()), precision, recall, average_precision(scores, targets))


def average_precision(scores: NDArray[np.float32], targets: NDArray[np.bool_]) -> float:
    """The mean, over the true clips, of the precision among all clips that score at least as high."""
    thresholds = np.sort(scores[targets])
    true_positives = len(thresholds) - np.searchsorted(thresholds, thresholds)
    positives = len(scores) - np.searchsorted(np.sort(scores), thresholds)
    return float(np.mean(true_positives / positives))

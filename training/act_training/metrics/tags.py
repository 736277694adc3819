"""Scores for tags, from arrays of [clips, classes]."""

import numpy as np
from numpy.typing import NDArray


def score_tags(scores: NDArray[np.float32], targets: NDArray[np.bool_]) -> dict[str, float]:
    """mAP over the classes that occur, and how often a true label is among the k best."""
    occurring = np.flatnonzero(targets.any(0))
    precisions = [average_precision(scores[:, column], targets[:, column]) for column in occurring]
    metrics = {"mAP": float(np.mean(precisions))}

    best_true_scores = np.where(targets, scores, -np.inf).max(1, keepdims=True)
    # A tie counts against the true label, so that equal scores earn nothing.
    false_labels_ahead = ((scores >= best_true_scores) & ~targets).sum(1)
    for k in (1, 3, 5):
        metrics[f"top-{k}"] = float(np.mean(false_labels_ahead < k))
    return metrics


def average_precision(scores: NDArray[np.float32], targets: NDArray[np.bool_]) -> float:
    """The mean, over the true clips, of the precision among all clips that score at least as high."""
    thresholds = np.sort(scores[targets])
    true_positives = len(thresholds) - np.searchsorted(thresholds, thresholds)
    positives = len(scores) - np.searchsorted(np.sort(scores), thresholds)
    return float(np.mean(true_positives / positives))

"""Group the voiceprints of phrases by speaker."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage

from act_core.options import SPEAKER_COUNTS

Floats = NDArray[np.floating]
Labels = NDArray[np.intp]

RELIABLE_WEIGHT = 0.5  # lighter phrases are given to a speaker, and never found one
MOST_PHRASES = 2_000  # that are clustered, since the tree takes quadratic memory
# The cosine between two phrases of one speaker, and how many pairs that guess counts for.
USUAL_COHESION = 0.78
USUAL_PAIRS = 2
MOST_COHESION = 0.85  # only a repeated recording or a synthetic voice has more
LEAST_SEPARATION = 0.3  # between two speakers
CHANCE_SEPARATION = 0.2  # that a lone phrase may have from its own speaker; it falls fast with more
# Whoever asks for speakers expects more than one, and can merge two more easily than divide one.
SECOND_SPEAKER_SEPARATION = 0.2
SECOND_SPEAKER_WEIGHT = 4.0
LEAST_WEIGHT = 2.0  # of a speaker
LEAST_SHARE = 0.002
REFINEMENTS = 3


def cluster(
    vectors: Floats,
    weights: Floats,
    change_costs: Floats,
    count: int | None,
    least_weight: float = LEAST_WEIGHT,
) -> Labels:
    """A speaker's index for each phrase. `count` is how many speakers there are, if that is known.

    Ward's method makes groups: without a count, too many, and those that are alike are merged. Then the
    phrases are given to the groups in order, and the groups are estimated again.
    """
    groups = _ward_groups(vectors, weights, count or SPEAKER_COUNTS[-1])
    # At first the groups lack their short phrases, so less is asked of them.
    for least in (least_weight / 2, *REFINEMENTS * [least_weight]):
        if count is None:
            groups = _merged(groups, vectors, least)
        centres, _ = _centres(groups, vectors)
        labels = _likeliest_path(weights[:, None] * (vectors @ centres.T), change_costs)
        groups = _groups(labels, weights)
    return np.unique(labels, return_inverse=True)[1]


def _likeliest_path(scores: Floats, change_costs: Floats) -> Labels:
    """Viterbi's search over scores of shape [phrases, speakers]. A cost is that of changing at a phrase."""
    speakers = np.arange(scores.shape[1])
    came_from = np.zeros(scores.shape, np.intp)
    totals = np.zeros(len(speakers))
    for step, (row, cost) in enumerate(zip(scores, change_costs, strict=True)):
        after_change = totals.max() - cost
        came_from[step] = np.where(totals >= after_change, speakers, totals.argmax())
        totals = np.maximum(totals, after_change) + row
    path = [totals.argmax()]
    for row in came_from[:0:-1]:
        path.append(row[path[-1]])
    return np.array(path[::-1])


def _groups(labels: Labels, weights: Floats) -> Floats:
    """The weight of each phrase in each group, of shape [groups, phrases]."""
    groups: Floats = (np.unique(labels)[:, None] == labels) * weights
    return groups


def _ward_groups(vectors: Floats, weights: Floats, count: int) -> Floats:
    chosen = np.flatnonzero(weights >= RELIABLE_WEIGHT)
    if len(chosen) < 2:
        chosen = np.arange(len(weights))
    chosen = chosen[:: math.ceil(len(chosen) / MOST_PHRASES)]
    labels = np.zeros(len(weights), np.intp)
    labels[chosen] = fcluster(linkage(vectors[chosen], "ward"), count, "maxclust") if len(chosen) > 1 else 1
    return _groups(labels, weights)[np.unique(labels) > 0]


def _centres(groups: Floats, vectors: Floats) -> tuple[Floats, Floats]:
    """Each group's centre, and its cohesion: the mean cosine between two different phrases in it.

    Centres are scaled so that the product of two is the cosine that they would have with endless speech.
    """
    totals = groups @ vectors
    weights = groups.sum(1)
    with_itself = np.square(groups).sum(1)
    cosines = np.square(totals).sum(1) - with_itself + USUAL_PAIRS * USUAL_COHESION
    cohesions = cosines / (np.square(weights) - with_itself + USUAL_PAIRS)
    return totals / (weights * np.sqrt(cohesions))[:, None], cohesions


def _merged(groups: Floats, vectors: Floats, least_weight: float) -> Floats:
    """With those that are alike joined, and without those too slight to be a speaker."""
    while len(groups) > 1:
        centres, cohesions = _centres(groups, vectors)
        # A telephone line makes all voices alike, so distances are judged against the spread within groups.
        cohesion = min(float(np.average(cohesions, weights=groups.sum(1))), MOST_COHESION)
        separations = (1 - centres @ centres.T) * cohesion / (1 - cohesion)
        separations -= CHANCE_SEPARATION / np.minimum.outer(groups.sum(1), groups.sum(1)) ** 2
        separations[np.tril_indices(len(groups))] = np.inf
        separation = separations.min()
        pair = list(np.unravel_index(separations.argmin(), separations.shape))
        are_last_two = np.flatnonzero(groups.sum(1) >= SECOND_SPEAKER_WEIGHT).tolist() == pair
        if separation > (SECOND_SPEAKER_SEPARATION if are_last_two else LEAST_SEPARATION):
            break
        groups = np.vstack([np.delete(groups, pair, 0), groups[pair].sum(0)])
    weights = groups.sum(1)
    kept: Floats = groups[weights >= min(max(least_weight, LEAST_SHARE * weights.sum()), weights.max())]
    return kept

"""Fit the rows that score the new sounds, and set their thresholds by what they must not match.

A row is Rocchio's: the mean of a sound's examples, less the mean of the other sounds that are most like them.
With ten examples it finds more of a sound than logistic regression does, at the same rate of false matches.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from act_core.tagging.taught.background import Background
from act_core.tagging.taught.head import TaughtHead

NEAREST_SHARE = 0.03  # of a set of negatives are subtracted
MIN_NEAREST = 5
NEGATIVE_WEIGHT = 1.25
COUNTER_WEIGHT = 0.7
WHITENING = 0.7  # the power of its spread by which each axis is divided
LEAST_SPREAD = 0.05  # of the widest axis's
ALIKE_COSINE = 0.45  # between two sounds' centres
KNOWN_COSINE = 0.3  # between a centre and the mean of its nearest background sounds
SAME_SOUND_COSINE = 0.66  # a library sound this like the examples is taken for another of them

# The share of each set of negatives that may lie above the threshold. The background holds many near misses.
BACKGROUND_MATCHES = 0.01
SYNTHETIC_MATCHES = 0.003
LIBRARY_MATCHES = 0.002
COUNTER_MATCHES = 0.05
LIBRARY_FENCE = 2  # times the gap from the library's median to its ninth decile, beyond that decile
# Of its typical example's score. A sound whose examples are all alike can afford a high threshold.
THRESHOLD_RANGE = (0.35, 0.82)
LOGITS_PER_COSINE = 50


class SoundEmbeddings(NamedTuple):
    examples: Tensor  # [rows, embedding]
    counter_examples: Tensor


class Negatives(NamedTuple):
    background: Background
    synthetic: Tensor  # [sounds, embedding]: short effects, which the background lacks
    library: Tensor


@torch.no_grad()
def fit_sounds(sounds: Sequence[SoundEmbeddings], negatives: Negatives) -> TaughtHead:
    weight, bias, background = _whitened(negatives.background)
    head = TaughtHead(weight.shape[1], len(sounds)).requires_grad_(False)
    head.project.load_state_dict({"weight": weight, "bias": bias})

    def points(embeddings: Tensor) -> Tensor:
        return functional.normalize(head.project(embeddings), dim=-1)

    examples = [points(sound.examples) for sound in sounds]
    counters = [points(sound.counter_examples) for sound in sounds]
    centres = functional.normalize(torch.stack([one.mean(0) for one in examples]), dim=-1)
    library = points(negatives.library)
    library = library[(library @ centres.T).amax(1) < SAME_SOUND_COSINE]

    rows = torch.stack(
        [
            _row(centre, negative, own)
            for centre, negative, own in zip(
                centres, _negatives_of(centres, background, library), counters, strict=True
            )
        ]
    )
    shared_threshold = max(
        _exceeded_by(BACKGROUND_MATCHES, background, rows),
        _exceeded_by(SYNTHETIC_MATCHES, points(negatives.synthetic), rows),
        _library_threshold(library, rows),
    )
    thresholds = []
    for row, own_examples, own_counters in zip(rows, examples, counters, strict=True):
        lowest, highest = ((own_examples @ row).median() * share for share in THRESHOLD_RANGE)
        nearest_counter = _exceeded_by(COUNTER_MATCHES, own_counters, row[None])
        halfway = (nearest_counter + highest) / 2 if len(own_counters) else lowest
        thresholds.append(min(max(shared_threshold, halfway, lowest), highest))
    head.rows.weight[:] = LOGITS_PER_COSINE * rows
    head.rows.bias[:] = -LOGITS_PER_COSINE * torch.tensor(thresholds)
    return head


def _whitened(background: Background) -> Background:
    """The axes count nearly alike, and the points lie on the unit sphere."""
    spread = background.points.std(0)
    spread = spread.clamp(min=LEAST_SPREAD * spread.max() + 1e-9) ** WHITENING
    points = functional.normalize(background.points / spread, dim=-1)
    return Background(background.weight / spread[:, None], background.bias / spread, points)


def _negatives_of(centres: Tensor, background: Tensor, library: Tensor) -> Tensor:
    """What to subtract from each centre. Sounds that are alike, and that the background holds, share theirs.

    A man's nearest negatives are other men, so subtracting his own would remove what tells him from a woman.
    """
    sets = [points for points in (background, library) if len(points) >= MIN_NEAREST]
    nearest = torch.stack(
        [torch.stack([_mean_of_nearest(one, points) for one in centres]) for points in sets]
    )
    is_known = (centres * nearest[0]).sum(1) > KNOWN_COSINE
    shares = (centres @ centres.T > ALIKE_COSINE) & is_known & is_known[:, None]
    return functional.normalize(shares.float().fill_diagonal_(1), p=1) @ nearest.mean(0)


def _row(centre: Tensor, negative: Tensor, counter_examples: Tensor) -> Tensor:
    row = centre - NEGATIVE_WEIGHT * negative
    if len(counter_examples):
        counter = functional.normalize(_mean_of_nearest(centre, counter_examples), dim=0)
        row -= COUNTER_WEIGHT * (row @ counter).clamp(min=0) * counter
    return functional.normalize(row, dim=0)


def _mean_of_nearest(centre: Tensor, points: Tensor) -> Tensor:
    count = min(len(points), max(MIN_NEAREST, round(NEAREST_SHARE * len(points))))
    return points[(points @ centre).topk(count).indices].mean(0)


def _library_threshold(library: Tensor, rows: Tensor) -> float:
    """Sounds that stand far out from the rest of the library are more likely other takes than near misses."""
    median, decile, top = (_exceeded_by(share, library, rows) for share in (0.5, 0.1, LIBRARY_MATCHES))
    return min(top, decile + LIBRARY_FENCE * (decile - median))


def _exceeded_by(share: float, points: Tensor, rows: Tensor) -> float:
    """The score above which this share of the points would match a row."""
    return float((points @ rows.T).amax(1).quantile(1 - share)) if len(points) else -1.0

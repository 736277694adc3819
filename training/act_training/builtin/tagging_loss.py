"""The loss of both of the tagger's encoders."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from act_core.ontology import audioset
from act_training.data.corpus import ancestors, column_of, columns_of, read_label_sets

MAX_PLAUSIBILITY = 0.7  # a clip labelled "Bird" may well hold a chirp that its labels do not mention
BINARY_WEIGHT = 0.4  # against the ranking loss, for a whole clip


class TaggingLoss(nn.Module):
    """Labels are incomplete, so a false positive costs less if the clip's labels make it plausible."""

    plausibility: Tensor  # [labelled class, other class]

    def __init__(self, corpus: Path) -> None:
        super().__init__()
        co_occurrences = torch.zeros(len(audioset()), len(audioset()))
        for labels, clip_count in read_label_sets(corpus).items():
            columns = torch.tensor(columns_of(labels))
            co_occurrences[columns[:, None], columns] += clip_count
        occurrences = co_occurrences.diag().clamp(min=1)
        plausibility = (co_occurrences / occurrences[:, None]).clamp(max=MAX_PLAUSIBILITY)
        for class_id in audioset().ids:
            plausibility[columns_of(ancestors([class_id])), column_of(class_id)] = MAX_PLAUSIBILITY
        self.register_buffer("plausibility", plausibility, persistent=False)

    def forward(self, logits: Tensor, track: Tensor) -> Tensor:
        """`logits` is [batch, 1 + steps, classes], the class token's first. `track` has the targets."""
        targets = torch.cat([track.amax(1, keepdim=True), track], dim=1)
        is_labelled = targets == 1
        plausibility = (is_labelled.float() @ self.plausibility).clamp(max=MAX_PLAUSIBILITY)
        weights = torch.where(targets > 0, 1, 1 - plausibility)

        # The binary loss keeps the scores probabilities. The ranking loss finds the top class much sooner.
        by_class = functional.binary_cross_entropy_with_logits(logits, targets, weights, reduction="none")
        binary = by_class.sum(-1)
        ranking = ranking_loss(logits, is_labelled, weights)
        clip_loss = BINARY_WEIGHT * binary[:, 0] + ranking[:, 0]
        step_loss = 0.3 * binary[:, 1:] + 0.5 * ranking[:, 1:]
        return clip_loss.mean() + step_loss.mean()


def ranking_loss(logits: Tensor, is_labelled: Tensor, weights: Tensor) -> Tensor:
    """A softmax of each labelled class against only the unlabelled ones, so that two can both be certain."""
    negatives = (logits + weights.log()).masked_fill(is_labelled, -torch.inf).logsumexp(-1, keepdim=True)
    by_class = functional.softplus(negatives - logits) * is_labelled
    return by_class.sum(-1) / is_labelled.sum(-1).clamp(min=1)

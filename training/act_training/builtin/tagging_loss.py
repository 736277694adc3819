"""What both of the tagger's encoders minimise."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from act_core.ontology import audioset
from act_training.data.corpus import ancestors, column_of, columns_of, read_label_sets

DOUBT_OF_KINDS = 0.7  # a clip labelled "Bird" may well hold a chirp, and its labels not say so


class TaggingLoss(nn.Module):
    """Labels are incomplete, so a sound that they make plausible costs less than one that they do not."""

    plausible: Tensor  # [labelled class, other class]

    def __init__(self, corpus: Path) -> None:
        super().__init__()
        classes = len(audioset())
        together = torch.zeros(classes, classes)
        for labels, clips in read_label_sets(corpus).items():
            indices = torch.tensor(columns_of(labels))
            together[indices[:, None], indices] += clips
        plausible = (together / together.diag().clamp(min=1)[:, None]).clamp(max=DOUBT_OF_KINDS)
        for label in audioset().ids:
            plausible[columns_of(ancestors([label])), column_of(label)] = DOUBT_OF_KINDS
        self.register_buffer("plausible", plausible, persistent=False)

    def forward(self, logits: Tensor, track: Tensor) -> Tensor:
        """From logits [batch, 1 + steps, classes], the class token's first, and the true track."""
        targets = torch.cat([track.amax(1, keepdim=True), track], dim=1)
        named = (targets == 1).float()
        weights = torch.where(targets > 0, 1, 1 - (named @ self.plausible).clamp(max=DOUBT_OF_KINDS))
        binary = functional.binary_cross_entropy_with_logits(logits, targets, weights, reduction="none").sum(
            -1
        )
        # Binary losses keep the scores probabilities; a softmax teaches which class leads, in far fewer
        # steps. Each named class competes only with those that are not named, so two can both be sure.
        rivals = (logits + weights.log()).masked_fill(targets == 1, -torch.inf).logsumexp(-1, keepdim=True)
        ranking = (functional.softplus(rivals - logits) * named).sum(-1) / named.sum(-1).clamp(min=1)
        clip, moments = 0.4 * binary[:, 0] + ranking[:, 0], 0.3 * binary[:, 1:] + 0.5 * ranking[:, 1:]
        return clip.mean() + moments.mean()

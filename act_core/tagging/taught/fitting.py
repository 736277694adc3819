"""Fit the new classes' head rows: a logistic regression against the background."""

import torch
from torch import Tensor
from torch.nn import functional

from act_core.tagging.taught.background import Background
from act_core.tagging.taught.head import TaughtHead

PENALTY = 0.03
LEAST_TYPICAL_LOGIT = 1
ROWS_PER_CLASS = 100  # what each class weighs, however many examples it has


def fit_head(embeddings: Tensor, classes: Tensor, background: Background, *, margin: float) -> TaughtHead:
    """`margin` is added to every class's logit: the more, the more readily the new sounds are heard."""
    counts = classes.bincount()
    head = TaughtHead(embeddings.shape[1], len(counts)).requires_grad_(False)
    head.project.load_state_dict({"weight": background.weight, "bias": background.bias})
    points = functional.normalize(torch.cat([head.project(embeddings), background.points]), dim=-1)
    targets = functional.pad(classes, (0, len(background.points)), value=len(counts))
    weights = functional.pad(ROWS_PER_CLASS / counts, (0, 1), value=1)
    for parameter in head.rows.parameters():
        parameter.zero_().requires_grad_()
    optimiser = torch.optim.LBFGS(head.rows.parameters(), max_iter=80, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        logits = functional.pad(head.rows(points), (0, 1))
        total = (
            functional.cross_entropy(logits, targets, weights, reduction="sum")
            + PENALTY * head.rows.weight.square().sum()
        )
        total.backward()
        return total

    optimiser.step(loss)
    head.requires_grad_(False).rows.bias.add_(margin)
    # Whatever the margin, a class must be heard in most of its own examples.
    logits = head.rows(points[: len(classes)])
    typical = torch.stack([logits[classes == index, index].median() for index in range(len(counts))])
    head.rows.bias.add_((LEAST_TYPICAL_LOGIT - typical).clamp(min=0))
    return head

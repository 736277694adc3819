"""Classes that a user taught: a head row each, on the tagger's embedding."""

import torch
from torch import Tensor, nn
from torch.nn import functional

TAUGHT_WIDTH = 320
ABSENT_SCORE = 1e-3  # the lowest that a taught sound scores
NAMED_FROM = 0.5  # a taught sound that scores this is in the caption, and one that scores less is not


class TaughtHead(nn.Module):
    """The classes of one fine-tuning. They compete with each other and with "none of these"."""

    def __init__(self, embedding_width: int, classes: int) -> None:
        super().__init__()
        self.project = nn.Linear(embedding_width, TAUGHT_WIDTH)  # onto what varies most among sounds
        self.rows = nn.Linear(TAUGHT_WIDTH, classes)

    def forward(self, embedding: Tensor) -> Tensor:
        """Logits whose sigmoids are each class's probability."""
        with torch.autocast(embedding.device.type, enabled=False):
            return self.compete(self.rows(functional.normalize(self.project(embedding.float()), dim=-1)))

    @staticmethod
    def compete(evidence: Tensor) -> Tensor:
        return functional.pad(evidence, (0, 1)).softmax(-1)[..., :-1].logit(eps=ABSENT_SCORE)

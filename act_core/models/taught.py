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


def statistics(maps: Tensor, frames_per_step: int) -> Tensor:
    """Each channel's mean and deviation, over the clip and then around each step.

    From [batch, channels, bands, frames] to [batch, 1 + steps, 2 * channels]. A network's inner layers keep
    what tells new sounds apart, which its last has learnt to discard.
    """
    series = maps.float().mean(2)
    powers = torch.cat([series, series**2], dim=1)
    steps = functional.avg_pool1d(powers, frames_per_step, ceil_mode=True)
    nearby = functional.avg_pool1d(steps, 3, stride=1, padding=1, count_include_pad=False)
    mean, square = torch.cat([powers.mean(2, keepdim=True), nearby], dim=2).mT.chunk(2, dim=-1)
    return torch.cat([mean, (square - mean**2).clamp(min=0).sqrt()], dim=-1)

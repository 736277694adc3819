"""The two ways from a tagger to the decoder's memory."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from act_core.models.decoder import Memory


class Sound(NamedTuple):
    """A detected sound. Its times are fractions of the passage, or None where order means nothing."""

    class_index: int
    score: float
    span: tuple[float, float] | None = None


class PaperBridge(nn.Module):
    """A projection of every token's tag logits. It is trained with its encoder, and serves no other."""

    def __init__(self, classes: int, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(classes, width)

    def forward(self, logits: Tensor) -> Memory:
        return Memory(self.project(logits).relu(), logits.new_ones(logits.shape[:2], dtype=torch.bool))


class TagBridge(nn.Module):
    """A token for each detected sound. It learns from text alone, and serves any tagger."""

    def __init__(self, classes: int, width: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(classes, width)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.describe = nn.Sequential(nn.Linear(8, width), nn.GELU(), nn.Linear(width, width))
        self.norm = nn.LayerNorm(width)

    def forward(self, clips: Sequence[Sequence[Sound]]) -> Memory:
        longest = max(map(len, clips))
        rows = [
            [(s.class_index, s.score, s.span is not None, *(s.span or (0, 0))) for s in sounds]
            + [(-1, 0, 0, 0, 0)] * (longest - len(sounds))
            for sounds in clips
        ]
        index, score, timed, onset, offset = self.norm.weight.new_tensor(rows).unbind(-1)
        score = score.clamp(min=1e-3)
        relative = score / score.amax(1, keepdim=True)
        facts = [2 * score, score.log() / 2, 2 * relative, relative.log() / 2, (relative == 1).float()]
        facts += [timed, timed * (4 * onset - 1), timed * (4 * offset - 3)]
        tokens = self.embedding(index.long().clamp(min=0)) + self.describe(torch.stack(facts, dim=-1))
        return Memory(self.norm(tokens), index >= 0)

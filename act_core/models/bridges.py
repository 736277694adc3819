"""The two ways from a tagger to the decoder's memory."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from act_core.models.decoder import Memory
from act_core.ontology import ClassId

PADDING_ROW = -1
LENGTH = "length"  # the one attribute that every span has; its cues are named like "length=short"
FEATURES = 13
ORDER_SLACK = 0.08  # of a span: one sound follows another that overlaps it by less than this


class Cue(NamedTuple):
    """One thing that the tag bridge reads: a tag, a UCS category or an attribute."""

    name: str  # a class's id, or one of the decoder config's `cues`
    score: float = 1.0
    onset: float = 0.0  # as a fraction of the span
    offset: float = 1.0
    is_background: bool = False


def random_other_cues(cue_names: Sequence[str], random: Random) -> list[Cue]:
    """A length, and a few of a decoder's categories and attributes: for replay, while it learns new words."""
    lengths = [name for name in cue_names if name.startswith(f"{LENGTH}=")]
    others = random.sample([name for name in cue_names if name not in lengths], random.randint(0, 3))
    scored = [Cue(name, 1.0 if "=" in name else random.random()) for name in others]
    return [*scored, Cue(random.choice(lengths))]


class PaperBridge(nn.Module):
    """A projection of every token's tag logits. It is trained with its encoder, and serves no other."""

    def __init__(self, classes: int, width: int) -> None:
        super().__init__()
        self.project = nn.Linear(classes, width)

    def forward(self, logits: Tensor) -> Memory:
        return Memory(self.project(logits).relu(), logits.new_ones(logits.shape[:2], dtype=torch.bool))


class TagBridge(nn.Module):
    """A token for each cue, in the light of the other tags. It learns from text, and serves any tagger."""

    def __init__(self, class_ids: Sequence[ClassId], other_cues: Sequence[str], width: int) -> None:
        super().__init__()
        # The classes come last, so that fine-tuning can add more.
        self.rows = {name: row for row, name in enumerate([*other_cues, *class_ids])}
        self._first_class_row = len(other_cues)
        self.embedding = nn.Embedding(len(self.rows), width)
        nn.init.normal_(self.embedding.weight, std=0.5)
        self.describe = nn.Linear(FEATURES, width)
        self.context = nn.Linear(width, width)
        self.weigh = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, width))
        self.norm = nn.LayerNorm(width)

    def known(self, cues: Sequence[Cue]) -> list[Cue]:
        return [cue for cue in cues if cue.name in self.rows]

    def forward(self, clips: Sequence[Sequence[Cue]]) -> Memory:
        row, score, onset, offset, is_background = self._as_tensor(clips).unbind(-1)
        tag_score = score * (row >= self._first_class_row)
        embedded = self.embedding(row.long().clamp(min=0))
        tokens = embedded + self.describe(_features(score, tag_score, onset, offset, is_background))
        # Whether a tag is a second sound or only a second guess depends on what the leading tags are.
        shares = functional.normalize(tag_score.square(), p=1, dim=1)
        leading = self.context(shares[:, None] @ embedded)
        return Memory(self.norm(tokens + self.weigh(tokens + leading)), row != PADDING_ROW)

    def _as_tensor(self, clips: Sequence[Sequence[Cue]]) -> Tensor:
        """[clips, cues, 5]: each cue's row, and then its other fields."""
        most_cues = max(map(len, clips))
        padding = [(PADDING_ROW, 0.0, 0.0, 1.0, False)]
        return self.norm.weight.new_tensor(
            [
                [(self.rows[name], *numbers) for name, *numbers in cues] + padding * (most_cues - len(cues))
                for cues in clips
            ]
        )


def _features(
    score: Tensor, tag_score: Tensor, onset: Tensor, offset: Tensor, is_background: Tensor
) -> Tensor:
    """From [clips, cues] to [clips, cues, FEATURES]. `tag_score` is zero for a cue that is no tag."""
    score = score.clamp(min=0.01)
    best = tag_score.amax(1, keepdim=True).clamp(min=0.01)
    share = (score / best).clamp(max=1)

    # These are [clips, cues, other cues].
    precedes = ((onset[:, None] - offset[..., None] + ORDER_SLACK) * 40).sigmoid()
    follows = precedes.mT
    others = tag_score[:, None] * (1 - torch.eye(score.shape[1], device=score.device))
    best_meanwhile = (others * (1 - precedes) * (1 - follows)).amax(2)
    features = [
        score,
        score.log() / 3 + 1,
        share,
        share.log() / 3 + 1,
        (share == 1).to(score),
        best.expand_as(score),
        score / torch.maximum(score, best_meanwhile),
        (others * precedes).amax(2) / best,
        (others * follows).amax(2) / best,
        onset,
        offset,
        (offset - onset).square(),
        is_background + 0.5,
    ]
    return 4 * torch.stack(features, dim=-1) - 2

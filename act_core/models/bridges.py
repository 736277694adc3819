"""The two ways from a tagger to the decoder's memory."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from act_core.models.decoder import Memory
from act_core.ontology import ClassId

PADDING_ROW = -1


class Sound(NamedTuple):
    """A detected sound. Its times are fractions of the clip, or None if the sounds have no order."""

    class_id: ClassId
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

    def __init__(self, class_ids: Sequence[ClassId], width: int) -> None:
        super().__init__()
        self.rows = {class_id: row for row, class_id in enumerate(class_ids)}
        self.embedding = nn.Embedding(len(class_ids), width)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.describe = nn.Sequential(nn.Linear(8, width), nn.GELU(), nn.Linear(width, width))
        self.norm = nn.LayerNorm(width)

    def forward(self, clips: Sequence[Sequence[Sound]]) -> Memory:
        row, score, is_timed, onset, offset = self._as_tensor(clips).unbind(-1)
        score = score.clamp(min=1e-3)
        relative = score / score.amax(1, keepdim=True)
        score_features = [
            2 * score,
            score.log() / 2,
            2 * relative,
            relative.log() / 2,
            (relative == 1).float(),
        ]
        time_features = [is_timed, is_timed * (4 * onset - 1), is_timed * (4 * offset - 3)]
        features = torch.stack(score_features + time_features, dim=-1)
        tokens = self.embedding(row.long().clamp(min=0)) + self.describe(features)
        return Memory(self.norm(tokens), row != PADDING_ROW)

    def _as_tensor(self, clips: Sequence[Sequence[Sound]]) -> Tensor:
        """[clips, sounds, 5]: each sound's row, its score, whether it has times, its onset and its offset."""
        most_sounds = max(map(len, clips))
        table = []
        for sounds in clips:
            entries: list[tuple[float, ...]] = []
            for sound in sounds:
                onset, offset = sound.span or (0, 0)
                entries.append(
                    (self.rows[sound.class_id], sound.score, sound.span is not None, onset, offset)
                )
            entries += [(PADDING_ROW, 0, 0, 0, 0)] * (most_sounds - len(sounds))
            table.append(entries)
        return self.norm.weight.new_tensor(table)

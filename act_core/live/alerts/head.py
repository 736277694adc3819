"""A small classifier from the built-in tagger's embedding to a logit for each built-in alert sound."""

from pathlib import Path
from typing import Self

import torch
from safetensors import SafetensorError
from torch import Tensor, nn

from act_core.errors import ModelError, cause_of
from act_core.live.alerts.kinds import KINDS
from act_core.models.weights import deserialise, load_weights
from act_core.tagging.taught.head import TAUGHT_WIDTH
from act_resources import ALERT_HEAD

# The encoder whose embeddings the shipped head was trained on.
ENCODER_HASH = "a0c8d96be28a63154397b5b2e5f45370ec878a2842b34e574ae2e3f77a107539"
HIDDEN_WIDTH = 256
BACKGROUND_WINDOWS = 4_000


class AlertHead(nn.Module):
    """Each logit is calibrated so that few windows of other sounds score above zero."""

    background: Tensor  # projected embeddings of other sounds: the negative examples for a taught sound

    def __init__(self, embedding_width: int, *, dropout: float = 0) -> None:
        super().__init__()
        self.standardise = nn.BatchNorm1d(embedding_width, affine=False, momentum=0.02)
        self.hidden = nn.Linear(embedding_width, HIDDEN_WIDTH)
        self.output = nn.Linear(HIDDEN_WIDTH, len(KINDS))
        self.dropout = nn.Dropout(dropout)
        self.register_buffer("background", torch.zeros(BACKGROUND_WINDOWS, TAUGHT_WIDTH))

    def forward(self, embeddings: Tensor) -> Tensor:
        standardised = self.standardise(embeddings).clamp(-5, 5)
        hidden = self.hidden(self.dropout(standardised)).relu()
        logits: Tensor = self.output(self.dropout(hidden))
        return logits

    @classmethod
    def load(cls, embedding_width: int, path: Path = ALERT_HEAD) -> Self:
        head = cls(embedding_width)
        try:
            load_weights(head, deserialise(path.read_bytes()))
        except (OSError, SafetensorError, ValueError) as error:
            raise ModelError(f"{path}: {cause_of(error)}; install the app again") from error
        return head.eval().requires_grad_(False)

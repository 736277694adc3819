"""Small classifiers on the built-in embedding: for the built-in alerts, and for the user's answers."""

from pathlib import Path
from typing import NamedTuple, Self

import torch
from safetensors import SafetensorError
from torch import Tensor, nn

from act_core.errors import ModelError, cause_of
from act_core.models.weights import deserialise, load_weights
from act_core.tagging.alert_kinds import LEARNED_KINDS
from act_core.tagging.taught.head import TAUGHT_WIDTH, TaughtHead
from act_core.timeline import STEP_S
from act_resources import ALERT_HEAD

# The encoder whose embeddings the shipped head was trained on.
ENCODER_HASH = "a0c8d96be28a63154397b5b2e5f45370ec878a2842b34e574ae2e3f77a107539"
WINDOW_S = 4 * STEP_S  # of the sound in each embedding
HIDDEN_WIDTH = 256
BACKGROUND_WINDOWS = 4_000
# The most that answers move a logit. A real alarm is often answered "wrong", as when the toast has burnt.
RIGHT_LOGITS = 3
WRONG_LOGITS = 10
URGENT_WRONG_LOGITS = 2


class AlertHead(nn.Module):
    """Its outputs are in the order of `LEARNED_KINDS`."""

    background: Tensor  # projected embeddings of other sounds: the negative examples for a taught sound

    def __init__(self, embedding_width: int, *, dropout: float = 0) -> None:
        super().__init__()
        self.standardise = nn.BatchNorm1d(embedding_width, affine=False, momentum=0.02)
        self.hidden = nn.Linear(embedding_width, HIDDEN_WIDTH)
        self.output = nn.Linear(HIDDEN_WIDTH, len(LEARNED_KINDS))
        self.dropout = nn.Dropout(dropout)
        self.register_buffer("background", torch.zeros(BACKGROUND_WINDOWS, TAUGHT_WIDTH))

    def features(self, embeddings: Tensor) -> Tensor:
        standardised = self.standardise(embeddings).clamp(-5, 5)
        features: Tensor = self.dropout(self.hidden(self.dropout(standardised)).relu())
        return features

    def forward(self, embeddings: Tensor) -> Tensor:
        logits: Tensor = self.output(self.features(embeddings))
        return logits

    @classmethod
    def load(cls, embedding_width: int, path: Path = ALERT_HEAD) -> Self:
        head = cls(embedding_width)
        try:
            load_weights(head, deserialise(path.read_bytes()))
        except (OSError, SafetensorError, ValueError) as error:
            raise ModelError(f"{path}: {cause_of(error)}; install the app again") from error
        return head.eval().requires_grad_(False)


class AnswerHead(NamedTuple):
    """Knows the sounds for which the user called one alert right, and those for which it was wrong."""

    head: TaughtHead
    verdicts: tuple[bool, ...]  # of each of its classes

    def correction(self, embedding: Tensor, *, is_urgent: bool) -> float:
        """What to add to the alert's logit."""
        most = {True: RIGHT_LOGITS, False: -(URGENT_WRONG_LOGITS if is_urgent else WRONG_LOGITS)}
        chances: list[float] = self.head(embedding)[0].sigmoid().tolist()
        return sum(most[verdict] * chance for verdict, chance in zip(self.verdicts, chances, strict=True))

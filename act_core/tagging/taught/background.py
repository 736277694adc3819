"""Negative examples for taught sounds. Without them, a new class would match every sound."""

from pathlib import Path
from typing import NamedTuple, Self

import torch
from safetensors import SafetensorError
from torch import Tensor

from act_core.errors import ModelError, cause_of
from act_core.models.weights import deserialise, serialise
from act_core.tagging.taught.head import TAUGHT_WIDTH

BACKGROUND = "background.safetensors"  # an optional file of a model folder


class Background(NamedTuple):
    """Embeddings on their principal axes. A model may bring its own, made from its training clips."""

    weight: Tensor  # [TAUGHT_WIDTH, embedding]: with `bias`, it projects an embedding onto the axes
    bias: Tensor
    points: Tensor  # [sounds, TAUGHT_WIDTH]

    @classmethod
    def of(cls, embeddings: Tensor, *, also_spanning: Tensor | None = None) -> Self:
        every = embeddings if also_spanning is None else torch.cat([embeddings, also_spanning])
        spread, mean = torch.std_mean(every, dim=0)
        spread += 0.1 * spread.mean() + 1e-6  # a channel that hardly varies must not be amplified
        standard = (every - mean) / spread
        axes = torch.linalg.svd(standard, full_matrices=False).Vh[:TAUGHT_WIDTH].T
        weight = torch.nn.functional.pad(axes.T / spread, (0, 0, 0, TAUGHT_WIDTH - axes.shape[1]))
        weight = deserialise(serialise({"weight": weight}, compact=True))["weight"].float()  # as it is stored
        return cls(weight, -weight @ mean, (embeddings - mean) @ weight.T)

    @classmethod
    def load(cls, model: Path) -> Self | None:
        if not (model / BACKGROUND).exists():
            return None
        try:
            stored = deserialise((model / BACKGROUND).read_bytes())
            return cls(*(stored[name].float() for name in cls._fields))
        except (OSError, SafetensorError, KeyError, ValueError) as error:
            raise ModelError(f"{model / BACKGROUND}: {cause_of(error)}") from error

    def serialise(self) -> bytes:
        return serialise(self._asdict(), compact=True)

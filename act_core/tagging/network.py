"""The base of the taggers that are PyTorch networks. `NetworkTagger` runs one as a `Tagger`."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from act_core.audio.stream import Samples
from act_core.models.config import TaggerConfig
from act_core.ontology import ClassId


class NetworkOutput(NamedTuple):
    logits: Tensor  # [windows, 1 + tokens, classes]: the whole window's, then each token's
    embedding: Tensor  # [windows, 1 + tokens, width]: what the head reads, then statistics of inner layers
    category_logits: Tensor | None = None  # [windows, cat_ids], from a network that scores UCS categories


class TaggerNetwork(nn.Module, ABC):
    """A subclass sets the attributes below, and implements `pad` and `analyse`."""

    config_type: ClassVar[type[TaggerConfig]]
    front_end: nn.Module  # from waves to features; it runs in float32, as its powers overflow half precision
    rate_hz: int
    normalises_level: bool
    embedding_width: int
    tokens_per_step = 1
    cat_ids: tuple[str, ...] = ()
    mistaken_ids = frozenset[ClassId]()  # classes that it often scores highly when they are absent

    def __init__(self, config: Any, classes: int) -> None:
        """`config` is a `config_type`. `classes` counts its own outputs, without those that a user taught."""
        super().__init__()
        self.class_count = classes
        self.taught = nn.ModuleList()  # a `TaughtHead` for each fine-tuning

    @abstractmethod
    def pad(self, wave: Samples) -> Samples:
        """Extend a window to a length that the network accepts."""

    @abstractmethod
    def analyse(self, features: Tensor) -> NetworkOutput:
        """From the front end's output to the embedding, and the logits of the network's own classes."""

    def forward(self, features: Tensor) -> NetworkOutput:
        output = self.analyse(features)
        taught_logits = [head(output.embedding) for head in self.taught]
        return output._replace(logits=torch.cat([output.logits.float(), *taught_logits], dim=-1))

    def scores(self, logits: Tensor) -> Tensor:
        """From one window's logits to its probabilities, [classes]."""
        return logits[0].sigmoid()

    def track(self, logits: Tensor, scores: Tensor, audible: NDArray[np.bool_]) -> Tensor:
        """One window's probabilities over time, [steps, classes]. A step that is not `audible` scores zero.

        A token's own score is good for timing only, so each class is scaled to peak at the window's score.
        """
        steps = len(audible)
        by_token = logits[1:].sigmoid().T
        by_step = functional.avg_pool1d(by_token, self.tokens_per_step, ceil_mode=True)[:, :steps]
        by_step = functional.pad(by_step, (0, steps - by_step.shape[1]), mode="replicate")
        by_step = by_step * torch.from_numpy(audible)
        return (by_step / by_step.amax(1, keepdim=True).clamp(min=1e-12)).T * scores

"""What the loop needs of a thing to be learnt."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from torch import Tensor, nn

from act_training.trainer.distributed import Team
from act_training.trainer.plan import Indices


class Objective(nn.Module, ABC):
    """Its state is the checkpoint, so the networks that it trains are its attributes."""

    examples: int
    fingerprint = ""  # of the data: a run resumes only on what it began with
    watched: str | None = None  # the validation figure that picks the best epoch; the higher the better

    def load(self, indices: Indices) -> Any:
        """Fetch a micro-batch. It runs a step ahead on another thread, so it must draw no random numbers."""
        return indices

    def weight(self, indices: Indices) -> float:
        """What these examples' loss is a sum over, such as their words."""
        return len(indices)

    @abstractmethod
    def forward(self, batch: Any, random: np.random.Generator) -> Tensor:
        """The summed loss."""

    def validate(self, team: Team) -> dict[str, float]:
        return {}

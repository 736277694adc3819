"""What the training loop needs from a task: its data, its loss and its validation."""

from abc import ABC, abstractmethod
from random import Random
from typing import Any

import numpy as np
from torch import Tensor, nn

from act_training.trainer.distributed import ProcessGroup
from act_training.trainer.plan import Indices

# The `example_count` of an objective that generates its examples. A batch's indices give it only a count.
GENERATED_EXAMPLE_COUNT = 10_000


class Objective(nn.Module, ABC):
    """The networks to train are its attributes. Checkpoints store their names, so do not rename them."""

    example_count: int
    fingerprint = ""  # of the data: a run resumes only on the data that it began with
    monitored_metric: str | None = None  # the validation metric that picks the best epoch; higher is better

    def load(self, indices: Indices) -> Any:
        """Fetch a micro-batch. It runs a step ahead on another thread, so it must draw no random numbers."""
        return indices

    def term_count(self, indices: Indices) -> int:
        """How many terms these examples' loss is a sum of: one for each example, or for each word."""
        return len(indices)

    @abstractmethod
    def forward(self, batch: Any, random: np.random.Generator) -> Tensor:
        """The summed loss."""

    def validate(self, processes: ProcessGroup) -> dict[str, float]:
        return {}


def python_random(random: np.random.Generator) -> Random:
    """A standard-library generator that is seeded from NumPy's."""
    return Random(int(random.integers(2**62)))

"""What each step does. It depends only on the seed and the step's number, so a run resumes exactly."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from act_training.errors import TrainingError
from act_training.schema import Schedule

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Plan:
    schedule: Schedule
    examples: int

    @property
    def batch_size(self) -> int:
        return min(self.schedule.batch_size, self.examples)

    @property
    def steps_per_epoch(self) -> int:
        return self.schedule.steps_per_epoch or self.examples // self.batch_size

    @property
    def steps(self) -> int:
        return self.schedule.epochs * self.steps_per_epoch

    def micro_batches(self, step: int, processes: int) -> list[Indices]:
        """The step's examples, in equally many parts for each process."""
        if processes > self.batch_size:
            raise TrainingError(f"{processes} processes cannot share a batch of {self.batch_size}")
        lap, batch = divmod(step, self.examples // self.batch_size)
        chosen = _order(self.schedule.seed, lap, self.examples)[batch * self.batch_size :][: self.batch_size]
        rounds = math.ceil(self.batch_size / (self.schedule.micro_batch_size or self.batch_size) / processes)
        return np.array_split(chosen, processes * min(rounds, self.batch_size // processes))

    def random(self, step: int, part: int) -> np.random.Generator:
        return np.random.default_rng([self.schedule.seed, step, part])

    def learning_rate(self, step: int) -> float:
        schedule = self.schedule
        warm_up_steps = schedule.warm_up_epochs * self.steps_per_epoch
        if schedule.decay == "cosine":
            decay = (1 + math.cos(math.pi * step / self.steps)) / 2
        else:
            falls = max(0, step - warm_up_steps) // (schedule.decay_every_epochs * self.steps_per_epoch)
            decay = schedule.decay_factor**falls
        return schedule.learning_rate * min(1, (step + 1) / max(1, warm_up_steps)) * decay


@lru_cache(maxsize=2)
def _order(seed: int, lap: int, examples: int) -> Indices:
    return np.random.default_rng([seed, lap, 0, 1]).permutation(examples)

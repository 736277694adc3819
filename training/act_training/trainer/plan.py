"""Each step's examples and learning rate. They depend only on the seed and the step, so runs resume."""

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
    example_count: int

    @property
    def batch_size(self) -> int:
        return min(self.schedule.batch_size, self.example_count)

    @property
    def batches_per_pass(self) -> int:
        return self.example_count // self.batch_size

    @property
    def steps_per_epoch(self) -> int:
        return self.schedule.steps_per_epoch or self.batches_per_pass

    @property
    def steps(self) -> int:
        return self.schedule.epochs * self.steps_per_epoch

    def micro_batches(self, step: int, process_count: int) -> list[Indices]:
        """The step's examples, divided so that every process gets the same number of micro-batches."""
        if process_count > self.batch_size:
            raise TrainingError(f"{process_count} processes cannot share a batch of {self.batch_size}")
        pass_number, batch_number = divmod(step, self.batches_per_pass)
        order = _shuffled_indices(self.schedule.seed, pass_number, self.example_count)
        start = batch_number * self.batch_size
        batch = order[start : start + self.batch_size]

        micro_batch_size = self.schedule.micro_batch_size or self.batch_size
        per_process = math.ceil(self.batch_size / micro_batch_size / process_count)
        per_process = min(per_process, self.batch_size // process_count)  # so that none is empty
        return np.array_split(batch, process_count * per_process)

    def random(self, step: int, micro_batch: int) -> np.random.Generator:
        return np.random.default_rng([self.schedule.seed, step, micro_batch])

    def learning_rate(self, step: int) -> float:
        schedule = self.schedule
        warm_up_steps = schedule.warm_up_epochs * self.steps_per_epoch
        warm_up = min(1, (step + 1) / max(1, warm_up_steps))
        if schedule.decay == "cosine":
            decay = (1 + math.cos(math.pi * step / self.steps)) / 2
        else:
            steps_per_decay = schedule.decay_every_epochs * self.steps_per_epoch
            decay = schedule.decay_factor ** (max(0, step - warm_up_steps) // steps_per_decay)
        return schedule.learning_rate * warm_up * decay


@lru_cache(maxsize=2)
def _shuffled_indices(seed: int, pass_number: int, count: int) -> Indices:
    # The last two numbers keep this stream apart from those of `Plan.random`.
    return np.random.default_rng([seed, pass_number, 0, 1]).permutation(count)

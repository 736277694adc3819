"""The processes that share a run: one, or as many as `torchrun` started."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

import torch
from torch import distributed

from act_core.errors import CaptionerError
from act_core.runtime.placement import choose_placement
from act_training.errors import TrainingError

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Team:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """The leader alone writes to the run's folder."""
        return self.rank == 0

    def lead(self, work: Callable[[], Result]) -> Result:
        """The leader does `work` while the others wait, and all get its result or its error."""
        if self.size == 1:
            return work()
        outcome: list[Any] = [None]
        if self.leads:
            try:
                outcome = [work()]
            except CaptionerError as error:
                outcome = [TrainingError(str(error))]
        distributed.broadcast_object_list(outcome)
        if isinstance(outcome[0], TrainingError):
            raise outcome[0]
        result: Result = outcome[0]
        return result

    def share(self, work: Callable[[Item], list[Result]], items: Sequence[Item]) -> list[Result]:
        """Each process does some of the items, and all get the results, joined in the items' order."""
        parts: list[Any] = [[work(item) for item in items[self.rank :: self.size]]] * self.size
        if self.size > 1:
            distributed.all_gather_object(parts, parts[self.rank])
        return [
            result for index in range(len(items)) for result in parts[index % self.size][index // self.size]
        ]

    def total(self, value: float) -> float:
        return sum(self.share(lambda _: [value], range(self.size)))


@contextmanager
def process_group(device: str) -> Iterator[Team]:
    kind, size = choose_placement(device).device, int(os.environ.get("WORLD_SIZE", 1))
    if kind == "cuda":  # exact resumption needs kernels that give the same result twice
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
    if size == 1:
        yield Team(torch.device(kind))
        return
    if kind == "cuda":
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
    # The others wait while the leader checks the data, which for AudioSet takes hours.
    distributed.init_process_group("nccl" if kind == "cuda" else "gloo", timeout=timedelta(days=2))
    try:
        own = torch.device("cuda", torch.cuda.current_device()) if kind == "cuda" else torch.device("cpu")
        yield Team(own, distributed.get_rank(), size)
        distributed.barrier()  # so that no process tears down its connections under another
    finally:
        distributed.destroy_process_group()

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

# The other processes wait while the main one checks the data, which for AudioSet takes hours.
TIMEOUT = timedelta(days=2)


@dataclass(frozen=True)
class ProcessGroup:
    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def is_main(self) -> bool:
        """Only the main process writes to the run's folder."""
        return self.rank == 0

    def run_on_main(self, work: Callable[[], Result]) -> Result:
        """The main process does `work` while the others wait. All get its result or its error."""
        if self.size == 1:
            return work()
        outcome: list[Any] = [None]
        if self.is_main:
            try:
                outcome = [work()]
            except CaptionerError as error:
                outcome = [TrainingError(str(error))]
        distributed.broadcast_object_list(outcome)
        if isinstance(outcome[0], TrainingError):
            raise outcome[0]
        result: Result = outcome[0]
        return result

    def barrier(self) -> None:
        if self.size > 1:
            distributed.barrier()

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Divide the items among the processes. Each gets all the results, in the items' order."""
        own_results = [work(item) for item in items[self.rank :: self.size]]
        results: list[Any] = [None] * len(items)
        for rank, its_results in enumerate(self._all_gather(own_results)):
            results[rank :: self.size] = its_results
        return results

    def sum(self, value: float) -> float:
        return sum(self._all_gather(value))

    def _all_gather(self, own: Item) -> list[Item]:
        by_rank = [own] * self.size
        if self.size > 1:
            distributed.all_gather_object(by_rank, own)
        return by_rank


@contextmanager
def process_group(device: str) -> Iterator[ProcessGroup]:
    device_type = choose_placement(device).device
    size = int(os.environ.get("WORLD_SIZE", 1))
    if device_type == "cuda":  # exact resumption needs kernels that give the same result twice
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True, warn_only=True)
    if size == 1:
        yield ProcessGroup(torch.device(device_type))
        return

    if device_type == "cuda":
        own_device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(own_device)
    else:
        own_device = torch.device("cpu")
    distributed.init_process_group("nccl" if device_type == "cuda" else "gloo", timeout=TIMEOUT)
    try:
        yield ProcessGroup(own_device, distributed.get_rank(), size)
        distributed.barrier()  # so that no process closes connections that another still uses
    finally:
        distributed.destroy_process_group()

"""Run networks on their device in batches, and carry on when the GPU runs out of memory."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from threading import RLock
from typing import TypeVar

import torch
from torch import nn

from act_core.runtime.placement import Placement, is_out_of_memory, on_cpu

CPU_BATCH_SIZE = 16
GPU_BATCH_SIZE = 64

Item = TypeVar("Item")
Result = TypeVar("Result")


class Executor:
    """Owns the device of `networks`, which it moves there on first use."""

    def __init__(self, networks: nn.Module, placement: Placement) -> None:
        self.placement = placement
        self.batch_size = CPU_BATCH_SIZE if placement.device == "cpu" else GPU_BATCH_SIZE
        self.warnings: list[str] = []  # one for each time that it fell back
        self._networks = networks.eval()
        self._networks_device: str | None = None
        self._lock = RLock()

    def map(self, run: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]) -> list[Result]:
        """Pass `items` to `run` a batch at a time, in inference mode, and join the results.

        When the GPU runs out of memory the batch size is halved, and after a batch of one the CPU takes over.
        """
        results: list[Result] = []
        while len(results) < len(items):
            batch = items[len(results) : len(results) + self.batch_size]
            # Falling back moves the networks, so until they are on the CPU one batch runs at a time.
            with nullcontext() if self._networks_device == "cpu" else self._lock:
                try:
                    self._move_networks()
                    with torch.inference_mode():
                        results += run(batch)
                except RuntimeError as error:
                    if self.placement.device == "cpu" or not is_out_of_memory(error):
                        raise
                    self._fall_back(len(batch))
        return results

    def _move_networks(self) -> None:
        if self._networks_device != self.placement.device:
            self._networks.to(self.placement.device)
            self._networks_device = self.placement.device

    def _fall_back(self, failed_size: int) -> None:
        if failed_size > 1:
            self.batch_size = failed_size // 2
            self.warnings.append(f"the GPU ran out of memory, so the batch size is now {self.batch_size}")
        else:
            self.placement = on_cpu("the GPU ran out of memory")
            self.batch_size = CPU_BATCH_SIZE
            self.warnings.append("the GPU ran out of memory, so the CPU took over")

"""Run networks on their device in batches, and carry on when the GPU fails."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from threading import RLock
from typing import TypeVar

import torch
from torch import Tensor, nn

from act_core.errors import DeviceError
from act_core.runtime.placement import MPS_LOCK, Placement, first_line, is_gpu_error, is_out_of_memory, on_cpu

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
        self._cpu_tensors: dict[str, Tensor] = {}  # a GPU that has failed cannot give the weights back
        self._lock = MPS_LOCK if placement.device == "mps" else RLock()

    def map(self, run: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]) -> list[Result]:
        """Pass `items` to `run` a batch at a time, in inference mode, and join the results.

        When the GPU runs out of memory the batch size is halved, and after a batch of one the CPU takes over.
        It takes over at once after any other error, unless the GPU was asked for.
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
                except (RuntimeError, TypeError) as error:  # MPS refuses some dtypes with a TypeError
                    if self.placement.device == "cpu":
                        raise
                    self._fall_back(error, len(batch))
        return results

    def _move_networks(self) -> None:
        if self._networks_device == self.placement.device:
            return
        if self.placement.device != "cpu":
            self._cpu_tensors = self._cpu_tensors or _tensors_of(self._networks)  # a move can fail halfway
        else:
            for name, tensor in self._cpu_tensors.items():
                owner, _, attribute = name.rpartition(".")
                setattr(self._networks.get_submodule(owner), attribute, tensor)
        self._networks.to(self.placement.device)
        self._networks_device = self.placement.device

    def _fall_back(self, error: Exception, failed_size: int) -> None:
        if is_out_of_memory(error) and failed_size > 1:
            self.batch_size = failed_size // 2
            self.warnings.append(f"the GPU ran out of memory, so the batch size is now {self.batch_size}")
        elif is_out_of_memory(error):
            self._use_cpu("the GPU ran out of memory")
        elif self.placement.is_automatic:  # an error that is not the GPU's will be raised again on the CPU
            self._use_cpu(f"the GPU failed ({first_line(error)})")
        elif is_gpu_error(error):  # every file would meet it
            cause = f"{self.placement.name} failed ({first_line(error)})"
            raise DeviceError(f"{cause}; with the device set to auto, the CPU takes over") from error
        else:
            raise error

    def _use_cpu(self, reason: str) -> None:
        self.placement = on_cpu(reason)
        self.batch_size = CPU_BATCH_SIZE
        self.warnings.append(f"{reason}, so the CPU took over")


def _tensors_of(networks: nn.Module) -> dict[str, Tensor]:
    """Moving a network changes its parameters in place, so these are new ones over the same memory."""
    parameters = networks.named_parameters(remove_duplicate=False)
    return {
        **{name: nn.Parameter(parameter.data, parameter.requires_grad) for name, parameter in parameters},
        **dict(networks.named_buffers(remove_duplicate=False)),
    }

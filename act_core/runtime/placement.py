"""Which processor runs the models, at what precision, and why not the GPU."""

import platform
import shutil
from dataclasses import dataclass

import torch

from act_core.errors import DeviceError
from act_core.options import DEVICES, PRECISIONS
from act_core.runtime import int8


@dataclass(frozen=True)
class Placement:
    device: str
    precision: str
    name: str
    why_not_gpu: str | None = None

    def __str__(self) -> str:
        return f"{self.name}, {self.precision}"


def choose_placement(device: str = "auto", precision: str = "auto") -> Placement:
    """Resolve `auto`, or raise a DeviceError that says why the choice cannot be used."""
    if device not in DEVICES or precision not in PRECISIONS:
        raise DeviceError(
            f"the device must be one of {', '.join(DEVICES)}, "
            f"and the precision one of {', '.join(PRECISIONS)}"
        )
    if precision == "int8" and (device not in ("auto", "cpu") or not int8.is_available()):
        raise DeviceError("int8 needs an x86 CPU, and a PyTorch with oneDNN")
    cpu_precision = "float32" if precision == "auto" else precision
    if device == "cpu" or precision == "int8":
        return on_cpu("the CPU was chosen", cpu_precision)

    usual_gpu = "mps" if platform.system() == "Darwin" else "cuda"
    gpu = usual_gpu if device == "auto" else device
    problem = _why_not(gpu)
    if problem is None:
        name = f"{torch.cuda.get_device_name()} (CUDA)" if gpu == "cuda" else "Apple GPU (MPS)"
        return Placement(gpu, "float16" if precision == "auto" else precision, name)
    if device != "auto":
        raise DeviceError(f"{device} cannot be used: {problem}")
    return on_cpu(problem, cpu_precision)


def on_cpu(why_not_gpu: str, precision: str = "float32") -> Placement:
    return Placement("cpu", precision, "CPU", why_not_gpu)


def is_out_of_memory(error: RuntimeError) -> bool:
    # MPS, cuBLAS and cuDNN raise plain RuntimeErrors.
    return isinstance(error, torch.OutOfMemoryError) or any(
        sign in str(error) for sign in ("out of memory", "ALLOC_FAILED")
    )


def _why_not(gpu: str) -> str | None:
    if gpu == "mps" and not torch.backends.mps.is_available():
        return "MPS needs a Mac with Apple silicon and a recent macOS"
    if gpu == "cuda" and not torch.cuda.is_available():
        if not shutil.which("nvidia-smi"):
            return "no NVIDIA GPU with a driver was found"
        if torch.version.cuda is None:
            return (
                "this PyTorch has no CUDA; install one that has from https://pytorch.org/get-started/locally/"
            )
        return f"the NVIDIA driver offers no GPU to CUDA {torch.version.cuda}; it may need an update"
    try:  # a card that is full, or too old for this PyTorch, is "available" all the same
        torch.ones(1, device=gpu).add(1).item()
    except RuntimeError as error:
        return f"the GPU failed a first test ({str(error).splitlines()[0]})"
    return None

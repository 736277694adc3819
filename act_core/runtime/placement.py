"""Which processor runs the models, at what precision, and why not the GPU."""

import platform
import re
import shutil
from contextlib import nullcontext
from dataclasses import dataclass
from threading import RLock

import torch

from act_core.errors import DeviceError
from act_core.options import DEVICES, PRECISIONS
from act_core.runtime import int8

# Two threads that use MPS at once can kill the process (pytorch issue 197805), whichever models they run.
MPS_LOCK = RLock()
TURING = (7, 5)  # the oldest compute capability that CUDA 13 supports
CUDA_ADVICE = (
    "replace torch, torchvision and torchaudio together with a CUDA build from "
    "https://pytorch.org/get-started/locally/"
)


@dataclass(frozen=True)
class Placement:
    device: str
    precision: str
    name: str
    why_not_gpu: str | None = None
    is_automatic: bool = False  # the GPU was not asked for, so the CPU may take over from it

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
        gpu_precision = "float16" if precision == "auto" else precision
        return Placement(gpu, gpu_precision, name, is_automatic=device == "auto")
    if device != "auto":
        raise DeviceError(f"{device} cannot be used: {problem}")
    return on_cpu(problem, cpu_precision)


def on_cpu(why_not_gpu: str, precision: str = "float32") -> Placement:
    return Placement("cpu", precision, "CPU", why_not_gpu)


def is_out_of_memory(error: Exception) -> bool:
    # MPS, cuBLAS and cuDNN raise plain RuntimeErrors.
    return isinstance(error, torch.OutOfMemoryError) or any(
        sign in str(error) for sign in ("out of memory", "ALLOC_FAILED")
    )


def is_gpu_error(error: Exception) -> bool:
    """Only CUDA's runtime has a type of its own. Its libraries and MPS name themselves in the message."""
    names = r"\b(CUDA|cuBLAS|cuDNN|cuFFT|MPS)"
    return isinstance(error, torch.AcceleratorError) or bool(re.search(names, str(error), re.IGNORECASE))


def first_line(error: Exception) -> str:
    """torch goes on with several lines of advice for debugging."""
    return str(error).strip().partition("\n")[0] or type(error).__name__


def _why_not(gpu: str) -> str | None:
    if gpu == "mps" and not torch.backends.mps.is_available():
        return "MPS needs a Mac with Apple silicon and a recent macOS"
    if gpu == "cuda" and not torch.cuda.is_available():
        if not shutil.which("nvidia-smi"):
            return "no NVIDIA GPU with a driver was found"
        if torch.version.cuda is None:
            return f"this PyTorch has no CUDA; {CUDA_ADVICE}"
        return f"the NVIDIA driver offers no GPU to CUDA {torch.version.cuda}; it may need an update"
    try:  # a card that is full or too old is "available" all the same
        if gpu == "cuda" and _is_too_old():
            return "the card is older than Turing (GTX 16 and RTX 20), the first that CUDA 13 supports"
        with MPS_LOCK if gpu == "mps" else nullcontext():
            torch.ones(1, device=gpu).add(1).item()
    except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
        return f"the GPU failed a first test ({first_line(error)})"
    return None


def _is_too_old() -> bool:
    is_cuda_13 = float(torch.version.cuda or 0) >= 13
    return is_cuda_13 and torch.cuda.get_device_capability() < TURING

"""Settings that affect the whole process. Entry points apply them; importing a module never does."""

import atexit
import gc
import os

from act_core.runtime.memory import keep_freed_memory

# oneDNN and torch each cache 1,024 kernels by default, and every length of window has its own. Over
# hours they come to pin a hundred megabytes of the heap.
KERNEL_CACHE_VARIABLES = ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY")
KERNEL_CACHE_SIZE = 128
OBJECTS_BETWEEN_COLLECTIONS = 50_000


def configure_process() -> None:
    """Call once at the start of a program, before torch is imported."""
    for variable in KERNEL_CACHE_VARIABLES:
        os.environ.setdefault(variable, str(KERNEL_CACHE_SIZE))
    disable_telemetry()
    keep_freed_memory()
    # Importing torch makes a million objects that last. Scanning them as they come, and again at the exit,
    # would take a quarter of a short command's time.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def disable_telemetry() -> None:
    """ONNX Runtime and the model hub's client report to their makers, unless this precedes their import.

    The code that loads either one calls it too, so that a program that uses our API reports nothing either.
    """
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

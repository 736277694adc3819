"""Settings that affect the whole process. Entry points apply them; importing a module never does."""

import atexit
import gc
import os
import sys

from act_core.runtime.memory import keep_freed_memory

# Each length of window has 40 kernels of its own, which take as long to make as 2 s of sound to tag. oneDNN
# keeps them all. torch's cache in front of it is kept small, since over hours it pins much of the heap.
KERNEL_CACHE_SIZES = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": 2_048, "LRU_CACHE_CAPACITY": 128}
OBJECTS_BETWEEN_COLLECTIONS = 50_000


def configure_process() -> None:
    """Call once at the start of a program, before torch is imported."""
    for variable, size in KERNEL_CACHE_SIZES.items():
        os.environ.setdefault(variable, str(size))
    # Or NumPy's threads spin on the tagger's cores for 20 ms after each matrix product.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    if sys.platform == "win32":
        # torch and ctranslate2 each load a copy of Intel's OpenMP, which ends the process if both start.
        os.environ.setdefault("KMP_DUPLICATE_LIB_OK", "TRUE")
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

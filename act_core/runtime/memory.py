"""Settings of the C library's allocator. They take effect with glibc only."""

import ctypes
import sys
from contextlib import suppress


def keep_freed_memory() -> None:
    """glibc gives each large tensor back to the system, and the next must then be faulted in."""
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):
            mallopt, trim_threshold, mmap_threshold = ctypes.CDLL(None).mallopt, -1, -3
            mallopt(mmap_threshold, 32 << 20)
            mallopt(trim_threshold, 128 << 20)


def release_freed_memory() -> None:
    """Now and then in a long job, or the holes in what is kept add up to hundreds of megabytes."""
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):
            ctypes.CDLL(None).malloc_trim(0)

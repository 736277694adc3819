"""Settings of the C library's allocator. They take effect with glibc only."""

import ctypes
import sys
from contextlib import suppress

M_TRIM_THRESHOLD = -1
M_MMAP_THRESHOLD = -3
M_ARENA_MAX = -8
MEGABYTE = 1 << 20


def keep_freed_memory() -> None:
    """By default glibc returns each large tensor to the system, and the next one must be paged in again."""
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):
            libc = ctypes.CDLL(None)
            libc.mallopt(M_MMAP_THRESHOLD, 32 * MEGABYTE)
            libc.mallopt(M_TRIM_THRESHOLD, 128 * MEGABYTE)
            libc.mallopt(M_ARENA_MAX, 1)  # so that one thread can reuse what another has freed


def release_freed_memory() -> None:
    """Call now and then in a long job, or the holes in the heap add up to hundreds of megabytes."""
    if sys.platform == "linux":
        with suppress(AttributeError, OSError):
            ctypes.CDLL(None).malloc_trim(0)

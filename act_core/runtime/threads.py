"""How many cores a thread's torch operations use, and at what priority the thread runs."""

import os
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

_lock = threading.Lock()


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def on_one_core() -> Iterator[None]:
    """Run this thread's torch operations on one core. Small ones waste more on several than they gain."""
    import torch

    usual = torch.get_num_threads()
    set_torch_threads(1)
    try:
        yield
    finally:
        set_torch_threads(usual)


def set_torch_threads(count: int) -> None:
    """Like `torch.set_num_threads`, but for this thread alone.

    torch also makes the count the default of threads yet to start, so a new thread restores that default.
    """
    import torch

    with _lock, ThreadPoolExecutor(1) as new_thread:
        torch.get_num_threads()  # a thread's first call initialises its count, which would undo ours
        default = new_thread.submit(torch.get_num_threads).result()
        torch.set_num_threads(count)
        new_thread.submit(torch.set_num_threads, default).result()


def lower_priority(niceness: int = 10) -> None:
    """Lower the priority of this thread, and of those that it starts. Only Linux has one for each thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), niceness)

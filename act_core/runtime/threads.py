"""How work uses the machine: its cores, its scheduler and its allocator."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_lock = threading.Lock()


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def on_one_core() -> Iterator[None]:
    """For torch's work on this thread. Small work on several wastes more in spinning than it saves."""
    import torch

    usual = torch.get_num_threads()
    _use_cores(1)
    try:
        yield
    finally:
        _use_cores(usual)


def _use_cores(count: int) -> None:
    """torch also takes a thread's count for all threads yet to start, so a new thread sets theirs back."""
    import torch

    with _lock, ThreadPoolExecutor(1) as newcomer:
        torch.get_num_threads()  # a thread's first call sets it up, and would undo what came before
        default = newcomer.submit(torch.get_num_threads).result()
        torch.set_num_threads(count)
        newcomer.submit(torch.set_num_threads, default).result()


def in_lanes(jobs: Iterable[tuple[Callable[[], Result], bool]], lanes: int) -> Generator[Result, None, None]:
    """Results in order. Jobs marked as small each get a core; any other runs here, with all of them."""
    running = deque[Future[Result]]()
    try:
        for job, is_small in jobs:
            if shared := is_small and lanes > 1:
                running.append(_pool(lanes).submit(job))
            while len(running) > (lanes if shared else 0):
                yield running.popleft().result()
            if not shared:
                yield job()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()


def share_out(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """An item to each of this thread's cores, if there are enough to go round."""
    import torch

    count = torch.get_num_threads()
    return list(_pool(count).map(work, items) if 1 < count < 2 * len(items) else map(work, items))


@cache
def _pool(count: int) -> ThreadPoolExecutor:
    """Threads that each keep to one core, and leave it to a window or a live microphone."""

    def settle() -> None:
        lower_priority(5)
        _use_cores(1)

    return ThreadPoolExecutor(count, "core", initializer=settle)


def lower_priority(niceness: int = 10) -> None:
    """Lower the priority of this thread, and of those that it starts. Only Linux has one for each thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), niceness)

"""A pool of threads that each use one core. Small jobs finish sooner side by side than sharing each core."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Generic, TypeVar

import torch

from act_core.runtime.threads import lower_priority, set_torch_threads

WORKER_NICENESS = 5  # so that the window and a live microphone come first

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Work(Generic[Result]):
    run: Callable[[], Result]
    fits_one_core: bool


def run_in_order(works: Iterable[Work[Result]], workers: int) -> Generator[Result, None, None]:
    """Each result, in order. Work that fits one core goes to a worker; the rest runs here, on all cores."""
    running = deque[Future[Result]]()
    try:
        for work in works:
            if work.fits_one_core and workers > 1:
                running.append(_pool(workers).submit(work.run))
                if len(running) > workers:
                    yield running.popleft().result()
            else:
                while running:
                    yield running.popleft().result()
                yield work.run()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()


def parallel_map(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`function` of each item, using a worker for each of this thread's cores if there are enough items."""
    cores = torch.get_num_threads()
    if cores > 1 and len(items) > cores / 2:
        return list(_pool(cores).map(function, items))
    return [function(item) for item in items]


@cache
def _pool(workers: int) -> ThreadPoolExecutor:
    def start_worker() -> None:
        lower_priority(WORKER_NICENESS)
        with suppress(RuntimeError):  # Python is exiting, and starts no more threads
            set_torch_threads(1)

    return ThreadPoolExecutor(workers, "core", initializer=start_worker)

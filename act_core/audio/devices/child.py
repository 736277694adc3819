"""Run a sound library in a child process, where its crash or its hang cannot end listening."""

import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Thread, Timer
from typing import IO, Any

from act_core.errors import DeviceError, cause_of
from act_core.runtime.children import start_child, take_pipes

ANSWER_TIMEOUT_S = 15  # for the first item


@contextmanager
def in_child(job: Callable[..., Iterator[Any]], *arguments: object) -> Iterator[Iterator[Any]]:
    """What `job(*arguments)` yields. Asking for more than that raises `DeviceError`, as any failure does."""
    try:
        child = start_child(__name__)
    except OSError as error:
        raise DeviceError(f"The sound device cannot be used: {cause_of(error)}.") from error
    assert child.stdin
    assert child.stdout
    with child:
        with suppress(OSError):  # if it has died already, reading reports that
            os.write(child.stdin.fileno(), pickle.dumps((job, arguments)))
        try:
            yield _receive(child.stdout, child.kill)
        finally:
            child.kill()


def _receive(pipe: IO[bytes], kill: Callable[[], None]) -> Iterator[Any]:
    deadline = Timer(ANSWER_TIMEOUT_S, kill)
    deadline.daemon = True
    deadline.start()
    while True:
        try:
            item = pickle.load(pipe)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError) as error:
            raise DeviceError("The computer's sound system has stopped answering.") from error
        finally:
            deadline.cancel()
        if isinstance(item, DeviceError):
            raise item
        yield item


def _serve() -> None:
    incoming, pipe = take_pipes()
    job, arguments = pickle.load(incoming)
    Thread(target=_exit_with_parent, args=[incoming.fileno()], daemon=True).start()

    def send(item: object) -> None:
        pickle.dump(item, pipe)
        pipe.flush()

    try:
        for item in job(*arguments):
            send(item)
    except DeviceError as error:
        send(error)


def _exit_with_parent(descriptor: int) -> None:
    os.read(descriptor, 1)
    os._exit(0)


if __name__ == "__main__":
    _serve()

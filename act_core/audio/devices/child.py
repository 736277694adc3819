"""Run a sound library in a child process, where its crash or its hang cannot end listening."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Thread, Timer
from typing import IO, Any

from act_core.errors import DeviceError, cause_of

ANSWER_TIMEOUT_S = 15  # for the first item


@contextmanager
def in_child(job: Callable[..., Iterator[Any]], *arguments: object) -> Iterator[Iterator[Any]]:
    """What `job(*arguments)` yields. Asking for more than that raises `DeviceError`, as any failure does."""
    try:
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            process_group=0 if os.name == "posix" else None,  # so that Ctrl-C does not reach it
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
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
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not get into the pipe
    job, arguments = pickle.load(sys.stdin.buffer)
    Thread(target=_exit_with_parent, daemon=True).start()

    def send(item: object) -> None:
        pickle.dump(item, pipe)
        pipe.flush()

    try:
        for item in job(*arguments):
            send(item)
    except DeviceError as error:
        send(error)


def _exit_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    _serve()

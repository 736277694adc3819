"""Decoding in child processes, so that a file that crashes or hangs a decoder costs only itself.

A job is a function that emits items. The child keeps at most one item ahead, so memory stays flat.
"""

import atexit
import os
import pickle
import sys
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from enum import StrEnum, auto
from importlib import import_module
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import IO, Any

from act_core.errors import AudioError, CaptionerError, cause_of
from act_core.runtime.children import start_child, take_pipes
from act_core.runtime.memory import keep_freed_memory
from act_core.runtime.threads import lower_priority

TIMEOUT_S = 30  # for each item
STOP_TIMEOUT_S = 0.5
MEMORY_BYTES = 2 << 30
PIPE_BYTES = 1 << 20  # the parent has to take the interpreter's lock from the model for each pipeful
MAX_IDLE_CHILDREN = 3

Emit = Callable[[Any], None]


class _Message(StrEnum):
    # From the parent:
    JOB = auto()
    MORE = auto()
    STOP = auto()
    # From the child:
    ITEM = auto()
    END = auto()
    ERROR = auto()
    # From the channel itself:
    TIMED_OUT = auto()
    CLOSED = auto()


class _Channel:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes], on_close: Callable[[], object]) -> None:
        self._outgoing = outgoing
        self._inbox = SimpleQueue[tuple[_Message, Any]]()
        Thread(target=self._read, args=[incoming, on_close], name="decoder", daemon=True).start()

    def send(self, message: _Message, content: object = None) -> None:
        with suppress(OSError):  # if the other end has died, `receive` reports it
            # By value, since this module is `__main__` in the child.
            self._outgoing.write(pickle.dumps((message.value, content), pickle.HIGHEST_PROTOCOL))
            self._outgoing.flush()

    def receive(self, timeout_s: float | None = None) -> tuple[_Message, Any]:
        try:
            return self._inbox.get(timeout=timeout_s)
        except Empty:
            return _Message.TIMED_OUT, None

    def _read(self, incoming: IO[bytes], on_close: Callable[[], object]) -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError), incoming:
            while True:
                message, content = pickle.load(incoming)
                self._inbox.put((_Message(message), content))
        self._inbox.put((_Message.CLOSED, None))
        on_close()


class _Child:
    def __init__(self) -> None:
        self.process = start_child(__name__, OPENBLAS_NUM_THREADS="1")
        assert self.process.stdin
        assert self.process.stdout
        self.channel = _Channel(self.process.stdout, self.process.stdin, self.process.wait)
        _children.add(self)

    def kill(self) -> None:
        _children.discard(self)
        self.process.kill()
        with suppress(OSError):
            assert self.process.stdin
            self.process.stdin.close()


_children: set[_Child] = set()
_idle: list[_Child] = []
_lock = Lock()


def warm_up(count: int = 1) -> None:
    """Start children now, since each takes a moment to load."""
    with _lock, suppress(OSError):
        _idle.extend(_Child() for _ in range(count - len(_idle)))


def isolated(job: Callable[..., None], path: str, *arguments: object) -> Generator[Any, None, None]:
    """The items that `job(emit, path, *arguments)` emits in a child. Closing the generator stops it."""
    child = _acquire(path)
    message = _Message.ITEM
    try:
        child.channel.send(_Message.JOB, (job, Path.cwd(), (path, *arguments)))
        message, content = child.channel.receive(TIMEOUT_S)
        while message is _Message.ITEM:
            child.channel.send(_Message.MORE)
            yield content
            message, content = child.channel.receive(TIMEOUT_S)
    finally:
        _release(child, message)
    if message is _Message.ERROR:
        raise AudioError(content)
    if message is _Message.TIMED_OUT:
        raise AudioError(
            f"{path}: reading it stalled for {TIMEOUT_S} s; the file or its drive may be damaged"
        )
    if message is _Message.CLOSED:
        raise AudioError(f"{path}: it crashed the decoder; the file may be damaged")


def heartbeat(emit: Emit, interval_s: float) -> Callable[[], None]:
    """A function for a job to call while it works. It emits None at intervals, to show that it is alive."""
    due = time.monotonic() + interval_s

    def beat() -> None:
        nonlocal due
        if time.monotonic() > due:
            emit(None)
            due = time.monotonic() + interval_s

    return beat


def _acquire(path: str) -> _Child:
    with _lock:
        while _idle:
            child = _idle.pop(0)
            if child.process.poll() is None:
                return child
            child.kill()
    try:
        return _Child()
    except OSError as error:
        raise CaptionerError(f"{path}: no process could be started to read it: {cause_of(error)}") from error


def _release(child: _Child, last_message: _Message) -> None:
    while last_message is _Message.ITEM:
        child.channel.send(_Message.STOP)
        last_message, _ = child.channel.receive(STOP_TIMEOUT_S)
    with _lock:
        if last_message in (_Message.END, _Message.ERROR) and len(_idle) < MAX_IDLE_CHILDREN:
            _idle.insert(0, child)
        else:
            child.kill()


@atexit.register
def _kill_all() -> None:
    for child in list(_children):
        child.kill()


class _Stopped(Exception):
    pass


def _serve() -> None:
    incoming, outgoing = take_pipes()
    channel = _Channel(incoming, outgoing, lambda: os._exit(0))
    keep_freed_memory()
    lower_priority()  # the model's threads wait for each other, so delaying one delays all
    if sys.platform == "linux":
        import fcntl
        import resource

        with suppress(OSError):  # the user's pipes have reached their limit
            fcntl.fcntl(outgoing, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
        with suppress(ValueError):  # a lower limit is in force
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    for module in ("opening", "prefetch", "overview"):  # now, so that the first job need not wait for them
        import_module(f"act_core.audio.files.{module}")

    while True:
        message, content = channel.receive()
        if message is _Message.JOB:  # anything else is a late reply to the previous job
            channel.send(*_run_job(channel, *content))


def _run_job(
    channel: _Channel, job: Callable[..., None], folder: Path, arguments: tuple[Any, ...]
) -> tuple[_Message, str]:
    path = arguments[0]
    is_first = True

    def emit(item: object) -> None:
        nonlocal is_first
        if not is_first:
            reply, _ = channel.receive()
            if reply is not _Message.MORE:
                raise _Stopped
        is_first = False
        channel.send(_Message.ITEM, item)

    try:
        os.chdir(folder)
        job(emit, *arguments)
    except _Stopped:
        pass
    except CaptionerError as error:
        return _Message.ERROR, str(error)
    except MemoryError:
        limit_gb = MEMORY_BYTES >> 30
        return _Message.ERROR, f"{path}: decoding it needs over {limit_gb} GB; the file may be damaged"
    except Exception as error:
        return _Message.ERROR, f"{path}: the decoder failed on it ({type(error).__name__}: {error})"
    return _Message.END, ""


if __name__ == "__main__":
    _serve()

"""Decoding in child processes, so that a file that crashes or hangs a decoder costs only itself.

A job is a function that emits items. The child keeps at most one item ahead, so memory stays flat.
"""

import atexit
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Generator
from contextlib import suppress
from importlib import import_module
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import IO, Any

from act_core.errors import AudioError, CaptionerError, cause_of
from act_core.runtime.memory import keep_freed_memory
from act_core.runtime.threads import lower_priority

PATIENCE_S = 30  # for each item
WINDING_DOWN_S = 0.5
MEMORY_BYTES = 2 << 30
MOST_IDLE = 3

Emit = Callable[[Any], None]


class _Channel:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes], at_end: Callable[[], object]) -> None:
        self._outgoing, self._inbox = outgoing, SimpleQueue[tuple[str, Any]]()
        Thread(target=self._read, args=[incoming, at_end], name="decoder", daemon=True).start()

    def send(self, kind: str, content: object = None) -> None:
        with suppress(OSError):  # if the other end has died, the reader tells of it
            self._outgoing.write(pickle.dumps((kind, content), pickle.HIGHEST_PROTOCOL))
            self._outgoing.flush()

    def receive(self, timeout_s: float | None = None) -> tuple[str, Any]:
        try:
            return self._inbox.get(timeout=timeout_s)
        except Empty:
            return "hung", None

    def _read(self, incoming: IO[bytes], at_end: Callable[[], object]) -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError), incoming:
            while True:
                self._inbox.put(pickle.load(incoming))
        self._inbox.put(("died", None))
        at_end()


class _Child:
    def __init__(self) -> None:
        paths = os.pathsep.join(filter(None, sys.path))
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"},
            # Out of reach of Ctrl-C, which would pass for a crash.
            process_group=0 if os.name == "posix" else None,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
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


_children, _idle, _lock = set[_Child](), list[_Child](), Lock()


def warm_up(count: int = 1) -> None:
    """Start children now, since each takes a moment to load."""
    with _lock, suppress(OSError):
        _idle.extend(_Child() for _ in range(count - len(_idle)))


def isolated(job: Callable[..., None], path: str, *arguments: object) -> Generator[Any, None, None]:
    """What `job(emit, path, *arguments)` emits. Closing the generator stops it."""
    child, kind = _take(path), "item"
    try:
        child.channel.send("job", (job, os.path.abspath(os.curdir), (path, *arguments)))  # noqa: PTH100
        kind, content = child.channel.receive(PATIENCE_S)
        while kind == "item":
            child.channel.send("more")
            yield content
            kind, content = child.channel.receive(PATIENCE_S)
    finally:
        _give_back(child, kind)
    if kind == "error":
        raise AudioError(content)
    if kind == "hung":
        raise AudioError(
            f"{path}: reading it stalled for {PATIENCE_S} s; the file or its drive may be damaged"
        )
    if kind == "died":
        raise AudioError(f"{path}: it crashed the decoder; the file may be damaged")


def _take(path: str) -> _Child:
    with _lock:
        while _idle:
            if (child := _idle.pop(0)).process.poll() is None:
                return child
            child.kill()
    try:
        return _Child()
    except OSError as error:
        raise CaptionerError(f"{path}: no process could be started to read it: {cause_of(error)}") from error


def _give_back(child: _Child, kind: str) -> None:
    while kind == "item":
        child.channel.send("stop")
        kind, _ = child.channel.receive(WINDING_DOWN_S)
    with _lock:
        if kind in ("end", "error") and len(_idle) < MOST_IDLE:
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
    outgoing = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a decoder prints must not get into the channel
    channel = _Channel(os.fdopen(os.dup(0), "rb"), outgoing, lambda: os._exit(0))
    keep_freed_memory()
    lower_priority()  # to the model, whose threads wait for each other
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is in force
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    for module in ("opening", "prefetch", "overview"):  # before there is a job to keep waiting
        import_module(f"act_core.audio.files.{module}")

    while True:
        kind, content = channel.receive()
        if kind == "job":  # and not an answer to the last one's last item
            channel.send(*_perform(channel, *content))


def _perform(
    channel: _Channel, job: Callable[..., None], folder: str, arguments: tuple[Any, ...]
) -> tuple[str, str]:
    first = True

    def emit(item: object) -> None:
        nonlocal first
        if not first and channel.receive()[0] != "more":
            raise _Stopped
        first = False
        channel.send("item", item)

    try:
        os.chdir(folder)
        job(emit, *arguments)
    except _Stopped:
        pass
    except CaptionerError as error:
        return "error", str(error)
    except MemoryError:
        return (
            "error",
            f"{arguments[0]}: decoding it needs over {MEMORY_BYTES >> 30} GB; the file may be damaged",
        )
    except Exception as error:
        return "error", f"{arguments[0]}: the decoder failed on it ({type(error).__name__}: {error})"
    return "end", ""


if __name__ == "__main__":
    _serve()

"""Keep other processes aware that a library is open, whatever else this process does with its files.

SQLite's POSIX locks all end when the process closes any descriptor of the file, as a file dialog does when it
looks for a file's type. The next process to leave the library then deletes the log that is still in use,
which corrupts it. Linux and macOS have locks that belong to one descriptor, which double SQLite's.
"""

import os
import struct
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

# The first byte and the length of what an open connection locks in each file: see SQLite's os_unix.c.
_RANGES = {"": (0x4000_0002, 510), "-shm": (128, 1)}

_mutex = threading.RLock()  # a finaliser may run while its own thread holds it
_users: dict[tuple[int, int], int] = {}  # by device and inode
_held: dict[tuple[int, int], ExitStack] = {}


def hold(path: Path) -> Callable[[], None]:
    """Call once a connection has read the library, and call the result before that is closed.

    A process shares one set of locks, since closing a second set would end SQLite's own.
    """
    name, status = os.path.realpath(path), path.stat()
    key = status.st_dev, status.st_ino
    with _mutex:
        if key not in _users:
            _held[key] = ExitStack()
            with suppress(OSError):  # a library that is not in WAL mode has no -shm file
                for suffix, (start, length) in _RANGES.items():
                    _held[key].enter_context(_read_lock(name + suffix, start, length))
        _users[key] = _users.get(key, 0) + 1

    def release() -> None:
        with _mutex:
            _users[key] -= 1
            if not _users[key]:
                del _users[key]
                _held.pop(key).close()

    return release


@contextmanager
def _read_lock(name: str, start: int, length: int) -> Iterator[None]:
    if sys.platform == "linux" or sys.platform == "darwin":
        import fcntl

        with Path(name).open("rb", buffering=0) as file:
            if sys.platform == "linux":
                command = fcntl.F_OFD_SETLK
                request = struct.pack("hhqqi0q", fcntl.F_RDLCK, 0, start, length, 0)
            else:
                command = 90  # F_OFD_SETLK in xnu's fcntl.h, which Pythons built with older SDKs lack
                request = struct.pack("qqihh", start, length, 0, fcntl.F_RDLCK, 0)
            with suppress(OSError):  # without such locks it stays open too, or SQLite's would end
                fcntl.fcntl(file, command, request)
            yield
    else:
        yield

"""How the library identifies a file, and whether the file is still there."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from act_core.library.record import Presence

StrPath = str | os.PathLike[str]
_BLOCK_BYTES = 4 << 20


class Stamp(NamedTuple):
    """A file's size and time, which change whenever it does."""

    size: int
    modified_ns: int


def canonical(path: StrPath) -> str:
    """The absolute path with its folders' links resolved. A link to a file keeps its own name."""
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where it may not look)
        return os.path.realpath(path)
    return str(Path(os.path.realpath(Path(path).parent), Path(path).name))


def absolute_if_folder(model: StrPath) -> str:
    """A model's name as it is, or its folder in full, so that a stored job can run from anywhere."""
    name = os.fspath(model)
    return os.path.realpath(name) if os.path.isdir(name) else name  # noqa: PTH112


def stamp_of(path: str | bytes) -> Stamp | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return Stamp(status.st_size, status.st_mtime_ns)


def digest_of(path: str, checkpoint: Callable[[], object] = lambda: None) -> bytes | None:
    """A file's SHA-256, or None if it cannot be read. Raising from `checkpoint` stops the reading."""
    if not os.path.isfile(path):  # noqa: PTH113 (a pipe would never end)
        return None
    digest = hashlib.sha256()
    try:
        with Path(path).open("rb") as file:
            while block := file.read(_BLOCK_BYTES):
                checkpoint()
                digest.update(block)
    except OSError:
        return None
    return digest.digest()


def presence_of(path: str) -> Presence:
    if os.path.lexists(path):
        return Presence.HERE
    return Presence.MISSING if is_mounted(os.path.dirname(path)) else Presence.OFFLINE  # noqa: PTH120


def is_mounted(folder: str) -> bool:
    """Whether a folder has anything in it. An unplugged drive leaves no folder, or an empty one."""
    try:
        with os.scandir(folder) as entries:
            return next(entries, None) is not None
    except OSError:
        return False


def under(folder: str) -> tuple[bytes, bytes]:
    """The range of stored paths that lie in a folder."""
    prefix = os.fsencode(folder.rstrip(os.sep))
    return prefix + os.sep.encode(), prefix + bytes([ord(os.sep) + 1])

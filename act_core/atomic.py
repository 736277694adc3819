"""Write a file or a folder so that a crash leaves the old version whole."""

import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PRIVATE_FILE = 0o600


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def staged(target: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a path at which to build a file or a folder. It replaces `target` if no error is raised.

    A durable file is flushed to the disk first, so that a power cut cannot leave `target` empty.
    """
    partial = _hidden_beside(target, "partial")
    try:
        if target.is_file():  # the old file may be private, so the new one is too while it is written
            partial.touch(PRIVATE_FILE)
        yield partial
        if partial.is_dir():
            _replace_folder(partial, target)
        else:
            replace_file(partial, target, durable=durable)
    finally:
        if partial.is_dir():
            shutil.rmtree(partial, ignore_errors=True)
        elif partial.exists():
            partial.unlink()


def replace_file(new: Path, target: Path, *, durable: bool = True) -> None:
    """Rename `new` to `target`. If that replaces a file, it takes on the file's permissions."""
    if durable:
        flush(new)
    if target.is_file():
        _copy_permissions(target, new)
    new.replace(target)


def _copy_permissions(old: Path, new: Path) -> None:
    old_status = old.stat()
    new_status = new.stat()
    with suppress(OSError):  # FAT drives and some shares have no permissions
        shutil.copystat(old, new)  # unlike copymode, it also copies Linux's access lists
        os.utime(new, ns=(new_status.st_atime_ns, new_status.st_mtime_ns))
        if (new_status.st_uid, new_status.st_gid) != (old_status.st_uid, old_status.st_gid):
            _copy_owner(old_status, new)


def _copy_owner(old_status: os.stat_result, new: Path) -> None:
    try:
        shutil.chown(new, group=old_status.st_gid)
    except PermissionError:  # the old group's rights must not pass to another group
        new.chmod(stat.S_IMODE(old_status.st_mode) & ~stat.S_IRWXG)
    else:
        shutil.chown(new, user=old_status.st_uid)  # only root may


def _replace_folder(new: Path, target: Path) -> None:
    if not target.is_dir():
        new.replace(target)
        return
    old = _hidden_beside(target, "old")
    target.rename(old)  # a folder cannot be renamed over another
    try:
        new.rename(target)
    except OSError:
        old.rename(target)
        raise
    shutil.rmtree(old, ignore_errors=True)


def _hidden_beside(path: Path, suffix: str) -> Path:
    return path.with_name(f".{secrets.token_hex(4)}.{suffix}")

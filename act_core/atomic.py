"""Write a file or a folder so that a crash leaves the old version whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def staged(target: Path, *, durable: bool = True) -> Iterator[Path]:
    """A path at which to build a file or a folder, which takes `target`'s place if all goes well.

    A durable file is on the disk before it does, so that a power cut cannot leave it empty.
    """
    token = secrets.token_hex(4)
    partial, old = (target.with_name(f".{token}.{suffix}") for suffix in ("partial", "old"))
    try:
        yield partial
        if partial.is_dir() and target.is_dir():  # a folder cannot be renamed over another
            target.rename(old)
            try:
                partial.rename(target)
            except OSError:
                old.rename(target)
                raise
            shutil.rmtree(old, ignore_errors=True)
        else:
            if durable and partial.is_file():
                flush(partial)
            partial.replace(target)
    finally:
        if partial.is_dir():
            shutil.rmtree(partial, ignore_errors=True)
        elif partial.exists():
            partial.unlink()

"""Change a file's text: in a copy, which takes its place only once it is proved to hold the same audio."""

import glob
import hashlib
import os
import secrets
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from act_core.atomic import flush
from act_core.errors import MetadataError, cause_of
from act_core.metadata.fields import Changes, Container
from act_core.metadata.riff import is_wave
from act_core.metadata.tagged import TaggedFile
from act_core.metadata.wave import WaveFile


def read_metadata(path: str) -> Container:
    with _explained(path):
        return _open(Path(path))


def obstacle(path: str) -> str | None:
    """Why the file should not be replaced, if there is a reason."""
    with _explained(path):
        status = Path(path).stat()
    if not status.st_mode & stat.S_IWUSR or not os.access(path, os.W_OK):
        return "the file is read-only"
    return "it has hard links, which would keep the old text" if status.st_nlink > 1 else None


def rewrite(path: str, changes: Changes, *, expected: Changes, before_replacing: Callable[[], None]) -> None:
    """`expected` is what those fields held at the preview. After any error the file is as it was."""
    target = Path(path).resolve()
    prefix = f".{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:12]}."
    copy = target.with_name(f"{prefix}{secrets.token_hex(4)}.act-partial")
    with _explained(path):
        if reason := obstacle(path):
            raise ValueError(reason)
        before, old = target.stat(), _open(target)
        if any(old.fields.get(name) != text for name, text in expected.items()):
            raise ValueError("its text has changed since the preview")
        for abandoned in target.parent.glob(f"{glob.escape(prefix)}*.act-partial"):  # a killed writer's
            abandoned.unlink(missing_ok=True)
        try:
            old.write(copy, changes)
            flush(copy)
            _verify(old, _open(copy, like=target), changes)
            _dress(copy, target, before)
            before_replacing()
            if _identity(target.stat()) != _identity(before):
                raise ValueError("another program changed it meanwhile")
            copy.replace(target)
        finally:
            copy.unlink(missing_ok=True)
        with suppress(OSError):  # not every system can flush a folder
            flush(target.parent)


def _identity(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def _verify(old: Container, new: Container, changes: Changes) -> None:
    if new.checksum() != old.checksum():
        raise ValueError("the copy's audio did not match, so the file was left as it was")
    if new.fields != {name: text for name, text in {**old.fields, **changes}.items() if text}:
        raise ValueError("the copy's text did not read back as written, so the file was left as it was")


def _dress(copy: Path, original: Path, status: os.stat_result) -> None:
    """The original's owner, permissions and attributes. Its time is now, so that backups notice it."""
    if hasattr(os, "chown"):
        for owner in (status.st_uid, -1):  # only root can give a file away, but its group may still be kept
            with suppress(OSError):
                os.chown(copy, owner, status.st_gid)
                break
    shutil.copystat(original, copy)
    os.utime(copy)


def _open(path: Path, *, like: Path | None = None) -> Container:
    if not path.is_file():
        path.stat()
        raise ValueError("it is not a file")
    with path.open("rb") as file:
        return WaveFile(path) if is_wave(file.read(12)) else TaggedFile(path, (like or path).suffix)


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise MetadataError(f"{path}: {cause_of(error)}") from error

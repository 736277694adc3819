"""Write a file that the user named, without ever replacing a recording or a library."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from act_core.atomic import PRIVATE_FILE, replace_file, staged
from act_core.audio.files.discovery import is_recording
from act_core.errors import CaptionerError, cause_of

LIBRARY_APPLICATION_ID = int.from_bytes(b"ACTL")  # in the header of a library's SQLite file
MAX_NAME_BYTES = 255
_APPLICATION_ID_BYTES = slice(68, 72)
_DEFAULT_FILE_MODE = 0o666  # before the umask


class OutputError(CaptionerError):
    """A file that cannot be written, or must not be."""


def save_text(
    texts: Iterable[str], path: Path, *, encoding: str, make_folder: bool = False, private: bool = False
) -> None:
    """Write all of the texts to a file, or leave it as it was. With `private`, a new file is owner-only."""
    with _naming_errors(path):
        _check_writable(path)
        if make_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        if _is_stream(path):
            _write(texts, path, encoding)
        else:
            with staged(path.resolve()) as partial:
                if private:
                    partial.touch(PRIVATE_FILE)
                _write(texts, partial, encoding)


def save_rows(rows: Iterable[str], path: Path, *, encoding: str) -> None:
    """Like `save_text`, for rows that take long to make.

    They go to NAME.incomplete.EXT, which replaces the file at the end. If the work stops before that, the
    finished rows stay there, and the error (or a note on it) says so.
    """
    with _naming_errors(path):
        _check_writable(path)
        if _is_stream(path):
            _write(rows, path, encoding)
            return
        target = path.resolve()
        incomplete = _create_incomplete(target)
    try:
        _write(rows, incomplete, encoding)
        replace_file(incomplete, target)
    except BaseException as error:
        has_rows = incomplete.exists() and incomplete.stat().st_size > 0
        if not has_rows:
            incomplete.unlink(missing_ok=True)
        kept = f". The finished part is in {incomplete}" if has_rows else ""
        if isinstance(error, OSError):
            raise OutputError(f"{path}: could not be written: {cause_of(error)}{kept}") from error
        if isinstance(error, CaptionerError) and has_rows:
            raise type(error)(f"{error}{kept}") from error
        error.add_note(f"{path} was not written{kept}")
        raise


def fitted_name(stem: str, ending: str) -> str:
    """Join a file name, shortening the stem if file systems would refuse the whole."""
    while stem and len(os.fsencode(stem + ending)) > MAX_NAME_BYTES:
        stem = stem[:-1]
    return stem + ending


def refuse_to_overwrite(path: Path) -> None:
    """Call before writing to any path that the user names."""
    if path.is_file() and is_recording(path):
        raise OutputError(f"{path}: this is a recording, and will not be overwritten")
    if is_library(path):
        raise OutputError(f"{path}: this is a library, and will not be overwritten")


def is_library(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return int.from_bytes(file.read(100)[_APPLICATION_ID_BYTES]) == LIBRARY_APPLICATION_ID
    return False


def _check_writable(path: Path) -> None:
    """Fail before the work is done, and not after it."""
    refuse_to_overwrite(path)
    if path.is_dir():
        raise OutputError(f"{path}: this is a folder; name a file to write")
    if path.is_file():
        try:
            path.open("r+b").close()  # Windows refuses this while Excel has the file open
        except PermissionError as error:
            raise OutputError(f"{path}: it is read-only, or open in another program") from error


def _is_stream(path: Path) -> bool:
    """Whether it is a pipe or a terminal, which cannot be replaced."""
    return path.exists() and not path.is_file()


def _create_incomplete(target: Path) -> Path:
    mode = PRIVATE_FILE if target.exists() else _DEFAULT_FILE_MODE
    number = 1
    while True:
        mark = ".incomplete" if number == 1 else f".incomplete-{number}"
        incomplete = target.with_name(fitted_name(target.stem, mark + target.suffix))
        try:
            incomplete.touch(mode, exist_ok=False)
        except FileExistsError:
            number += 1
        else:
            return incomplete


def _write(texts: Iterable[str], path: Path, encoding: str) -> None:
    # Line buffering keeps the finished rows even if the process is killed.
    with path.open("w", buffering=1, encoding=encoding, errors="backslashreplace", newline="") as file:
        file.writelines(texts)


@contextmanager
def _naming_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(f"{path}: could not be written: {cause_of(error)}") from error

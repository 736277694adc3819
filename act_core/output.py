"""Write a file that the user named, without ever replacing a recording or a library."""

from collections.abc import Iterable
from contextlib import nullcontext, suppress
from pathlib import Path

from act_core.atomic import staged
from act_core.audio.files.discovery import is_recording
from act_core.errors import CaptionerError, cause_of

LIBRARY_APPLICATION_ID = int.from_bytes(b"ACTL")  # in the header of a library's SQLite file
_APPLICATION_ID_BYTES = slice(68, 72)


def save_text(texts: Iterable[str], path: Path, *, encoding: str, make_folder: bool = False) -> None:
    """The file is replaced only once they are all written, and never if it is audio or a library."""
    refuse_to_overwrite(path)
    try:
        if make_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_dir():
            raise CaptionerError(f"{path}: this is a folder; name a file to write")
        in_place = path.exists() and not path.is_file()  # a pipe or a terminal
        with (
            nullcontext(path) if in_place else staged(path.resolve()) as target,
            target.open("w", encoding=encoding, errors="backslashreplace", newline="") as file,
        ):
            file.writelines(texts)
    except OSError as error:
        raise CaptionerError(f"{path}: could not be written: {cause_of(error)}") from error


def refuse_to_overwrite(path: Path) -> None:
    """Call before writing to any path that the user names."""
    if path.is_file() and is_recording(path):
        raise CaptionerError(f"{path}: this is a recording, and will not be overwritten")
    if is_library(path):
        raise CaptionerError(f"{path}: this is a library, and will not be overwritten")


def is_library(path: Path) -> bool:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return int.from_bytes(file.read(100)[_APPLICATION_ID_BYTES]) == LIBRARY_APPLICATION_ID
    return False

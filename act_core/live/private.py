"""Folders and files that only their owner can read, for what a microphone picked up."""

import os
from contextlib import suppress
from pathlib import Path

from act_core.atomic import PRIVATE_FILE

PRIVATE_FOLDER = 0o700


def make_private_folder(folder: Path) -> None:
    """Create the folder, or restrict it if it exists."""
    folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    with suppress(OSError):  # FAT drives and some shares have no permissions
        folder.chmod(PRIVATE_FOLDER)


def private_opener(path: str, flags: int) -> int:
    """An `opener` for `open`. A file that it creates is private from the start."""
    return os.open(path, flags, PRIVATE_FILE)

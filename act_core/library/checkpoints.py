"""The checkpoints of a library's interrupted jobs. Each lasts only while its job waits."""

import hashlib
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from act_core.library.database import Database
from act_core.paths import home
from act_core.runtime.checkpoint import Checkpoint

ABANDONED_S = 90 * 24 * 3_600  # after so long, one of another library is removed: that library may be gone


class Checkpoints:
    """They hold spoken words, so they are in the app's private folder, wherever the library is."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._library = hashlib.sha256(os.fsencode(database.path.resolve())).hexdigest()[:16]
        self._folder = home() / "unfinished"

    def of(self, sound: int) -> Checkpoint:
        return Checkpoint(self._folder / f"{self._library}-{sound}")

    def discard(self, sound: int) -> None:
        shutil.rmtree(self.of(sound).folder, ignore_errors=True)

    def discard_unwanted(self) -> None:
        with suppress(OSError):
            for folder in self._folder.iterdir():
                if not self._is_wanted(folder):
                    shutil.rmtree(folder, ignore_errors=True)

    def _is_wanted(self, folder: Path) -> bool:
        library, _, sound = folder.name.partition("-")
        if library != self._library:
            return time.time() - folder.stat().st_mtime < ABANDONED_S
        query = "SELECT 1 FROM sounds WHERE id = ? AND state = 'waiting' AND NOT removed"
        return bool(self._database.value(query, sound))

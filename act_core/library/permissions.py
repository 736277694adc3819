"""Which folders' recordings may be changed. A folder is writable, protected, or not yet chosen."""

import os
from pathlib import Path

from act_core.library.database import Database
from act_core.library.files import StrPath, canonical

CHECKSUM_WARNING = (
    "Writing into a file leaves its audio as it is, but changes the checksum of the whole file, "
    "so a fixity record of it will no longer match."
)
RENAMING_WARNING = "Renaming a file breaks the links to it in DAW projects, and in other programs' libraries."
READ_ONLY = "the library keeps its folder read-only, until you allow changes"


class Permissions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def set(self, folder: StrPath, writable: bool) -> None:
        """Allow or refuse changes to everything under a folder, except subfolders with their own setting."""
        with self._database.transaction():
            self._database.rows(
                "INSERT INTO folders (path, writable) VALUES (?1, ?2) "
                "ON CONFLICT DO UPDATE SET writable = ?2",
                os.fsencode(canonical(folder)),
                writable,
            )

    def of(self, path: StrPath) -> bool | None:
        """Whether a path may be changed, or None if the user has not chosen. Links are followed."""
        real = Path(os.path.realpath(path))
        for folder in (real, *real.parents):
            writable = self._database.value(
                "SELECT writable FROM folders WHERE path = ?", os.fsencode(folder)
            )
            if writable is not None:
                return bool(writable)
        return None

    def allows(self, path: StrPath, *, this_once: bool = False) -> bool:
        """`this_once` permits a change unless the user has protected the folder."""
        writable = self.of(path)
        return this_once if writable is None else writable

    def paths(self) -> list[str]:
        """The folders that were added, allowed or protected."""
        return [
            os.fsdecode(path) for (path,) in self._database.rows("SELECT path FROM folders ORDER BY path")
        ]

    def folders(self) -> dict[str, bool | None]:
        return {path: self.of(path) for path in self.paths()}

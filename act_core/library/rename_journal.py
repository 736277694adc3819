"""The record of the files that were renamed or copied, by which that is recognised and undone."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

from act_core.formats.ucs import UcsName, parse_name
from act_core.library.database import Database


class Renaming(NamedTuple):
    sound: int
    copied: bool
    old: str
    new: str
    is_sidecar: bool


class RenameJournal:
    def __init__(self, database: Database) -> None:
        self._database = database

    def next_job(self) -> int:
        return 1 + int(self._database.value("SELECT max(job) FROM namings") or 0)

    def add(self, job: int, sound: int, old: Path, new: Path, *, copied: bool) -> None:
        """Add a recording first, and then its sidecars."""
        with self._database.transaction():
            self._database.rows(
                "INSERT INTO namings (job, sound, copied, old, new) VALUES (?, ?, ?, ?, ?)",
                job,
                sound,
                copied,
                os.fsencode(old),
                os.fsencode(new),
            )

    def mark_undone(self, sound: int, new: Path) -> None:
        with self._database.transaction():
            self._database.rows(
                "UPDATE namings SET undone = 1 WHERE rowid = "
                "(SELECT rowid FROM namings WHERE sound = ? AND new = ? AND NOT undone ORDER BY rowid DESC)",
                sound,
                os.fsencode(new),
            )

    def source_of(self, sound: int, copy: Path) -> Path:
        query = "SELECT old FROM namings WHERE sound = ? AND new = ? ORDER BY rowid DESC"
        return Path(os.fsdecode(self._database.value(query, sound, os.fsencode(copy))))

    def last_job(self) -> list[list[Renaming]]:
        """What is left to undo of the last job: a list for each sound, the last sound first."""
        rows = self._database.rows(
            "SELECT sound, copied, old, new, undone FROM namings "
            "WHERE job = (SELECT max(job) FROM namings WHERE NOT undone) ORDER BY rowid"
        )
        by_sound: dict[int, list[Renaming]] = {}
        for sound, copied, old, new, undone in rows:
            is_sidecar = sound in by_sound
            left = by_sound.setdefault(sound, [])
            if not undone:
                left.append(Renaming(sound, bool(copied), os.fsdecode(old), os.fsdecode(new), is_sidecar))
        return [left for left in reversed(by_sound.values()) if left]

    def given_path(self, path: str) -> str:
        """The path that a file had before the app renamed or copied it."""
        query = (
            "SELECT old, rowid FROM namings WHERE new = ? AND rowid < ? AND NOT undone ORDER BY rowid DESC"
        )
        step = (os.fsencode(path), sys.maxsize)
        while earlier := self._database.rows(query, *step):
            step = tuple(earlier[0])
        return os.fsdecode(step[0])

    def users_name(self, path: str) -> UcsName | None:
        """The parts of a UCS name that someone else gave, even if the app has since completed it."""
        return parse_name(path) if parse_name(self.given_path(path)) else None

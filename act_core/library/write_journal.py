"""The record of what was written into each recording, by which a write is recognised and undone."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from act_core.library.database import Database


class FieldWrite(NamedTuple):
    job: int
    field: str
    old: str | None  # in the form that encodes to the file's own bytes
    new: str | None


@dataclass(frozen=True)
class WriteHistory:
    """A recording's writes that have not been undone, the earliest first."""

    writes: list[FieldWrite]

    def wrote(self, field: str, text: str) -> bool:
        return any(write.field == field and write.new == text for write in self.writes)

    def original(self, field: str) -> str | None:
        """What a field held before the first write to it."""
        return next(write.old for write in self.writes if write.field == field)

    def last_job(self, stored: Mapping[str, str]) -> list[FieldWrite]:
        """The last job that the file shows. A job is recorded first, so a crash may have prevented it."""
        for _, group in groupby(reversed(self.writes), key=lambda write: write.job):
            writes = list(group)[::-1]
            if any(stored.get(write.field) == write.new for write in writes):
                return writes
        return []


class WriteJournal:
    def __init__(self, database: Database) -> None:
        self._database = database

    def history(self, sound: int) -> WriteHistory:
        query = "SELECT job, field, old, new FROM writes WHERE sound = ? AND NOT undone ORDER BY job, rowid"
        rows = self._database.rows(query, sound)
        return WriteHistory(
            [FieldWrite(job, field, json.loads(old), json.loads(new)) for job, field, old, new in rows]
        )

    def add(self, sound: int, stored: Mapping[str, str], changes: Mapping[str, str | None]) -> None:
        with self._database.transaction():
            job = 1 + (self._database.value("SELECT max(job) FROM writes WHERE sound = ?", sound) or 0)
            for field, new in changes.items():
                self._database.rows(
                    "INSERT INTO writes (job, sound, field, old, new) VALUES (?, ?, ?, ?, ?)",
                    job,
                    sound,
                    field,
                    json.dumps(stored.get(field)),
                    json.dumps(new),
                )

    def mark_undone(self, sound: int, first_job: int) -> None:
        with self._database.transaction():
            self._database.rows("UPDATE writes SET undone = 1 WHERE sound = ? AND job >= ?", sound, first_job)

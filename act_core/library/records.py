"""Read records and store results, keeping the search index in step."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from itertools import islice
from pathlib import PurePath
from typing import Any

from act_core.errors import LibraryError
from act_core.library import timelines
from act_core.library.database import Database
from act_core.library.record import Presence, Record, State, UserEdits
from act_core.text import one_line, printable
from act_core.timeline import Timeline

PAGE = 200
AMONG = "id IN (SELECT value FROM json_each(?))"  # its value is a JSON list, which may be of any length
_SELECT = """
    SELECT id, path, state, presence, error, size, own, duration, confidence, uncertain,
        model, results.caption, tags, warned, settings, captioned_at
    FROM sounds LEFT JOIN results ON sound = id
"""


class Records:
    def __init__(self, database: Database) -> None:
        self.database = database

    def __getitem__(self, sound: int) -> Record:
        if not (rows := self.database.rows(f"{_SELECT} WHERE id = ?", sound)):
            raise LibraryError(f"{self.database.path}: it has no sound with the id {sound}")
        return _record(rows[0])

    def each(self, ids: Iterable[int]) -> Iterator[Record]:
        """In their order, a page at a time, so that any number fit in memory."""
        remaining = iter(ids)
        while page := list(islice(remaining, PAGE)):
            rows = self.database.rows(f"{_SELECT} WHERE {AMONG}", json.dumps(page))
            found = {row["id"]: row for row in rows}
            yield from (_record(found[sound]) for sound in page if sound in found)

    def timeline(self, record: Record) -> Timeline | None:
        """With the person's edits."""
        stored = self.database.value("SELECT timeline FROM results WHERE sound = ?", record.id)
        return record.corrected(timelines.from_json(stored)) if stored else None

    def store(self, sound: int, timeline: Timeline, settings: Mapping[str, Any]) -> None:
        model, tags = printable(timeline.model), json.dumps(timelines.tags_of(timeline))
        when = datetime.now(UTC).isoformat(timespec="seconds")
        with self.database.transaction():
            self.database.rows(
                "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                *(sound, model, timeline.caption, tags, bool(timeline.warnings)),
                *(json.dumps(settings), when, timelines.to_json(timeline)),
            )
            self.database.rows("DELETE FROM embeddings WHERE sound = ?", sound)
            if timeline.embedding is not None:
                vector = timeline.embedding.astype("<f2").tobytes()
                self.database.rows("INSERT INTO embeddings VALUES (?, ?, ?)", sound, model, vector)
            confidence = timeline.tags[0].score if timeline.tags else None
            self.update(sound, state=State.DONE, error="", duration=timeline.duration, confidence=confidence)
            self.index(sound)

    def update(self, sound: int, **columns: object) -> None:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        with self.database.transaction():
            self.database.rows(f"UPDATE sounds SET {assignments} WHERE id = ?", *columns.values(), sound)

    def index(self, sound: int) -> None:
        """After any change to its name, its result or its edits."""
        record = self[sound]
        stored = json.loads(
            self.database.value("SELECT timeline FROM results WHERE sound = ?", sound) or "{}"
        )
        parts = [segment["caption"] for segment in stored.get("segments", ())]
        if record.edits.segments is not None:
            parts = [segment.caption for segment in record.edits.segments]
        elif len(parts) == 1:  # it only repeats the model's caption, which a person may have corrected
            parts = []
        self.update(
            sound,
            name=record.name,
            caption=record.caption,
            uncertain=bool(stored.get("uncertain")) and not record.reviewed,
            reviewed=record.reviewed,
            edited=record.edits.edited,
        )
        self.database.rows(
            "INSERT OR REPLACE INTO words (rowid, caption, tags, speech, name) VALUES (?, ?, ?, ?, ?)",
            sound,
            timelines.APART.join(dict.fromkeys([record.caption, *parts])),
            timelines.with_ancestors(record.tags),
            " ".join(spoken["text"] for spoken in stored.get("speech", ())),
            name_words(record.path),
        )


def name_words(path: str) -> str:
    """The name, and again parted at capitals and digits, so that "bark" finds DogBark01.wav."""
    name = one_line(PurePath(path).name)
    pairs = zip(name, f"{name[1:]} ", strict=False)
    parted = "".join(
        a + " " * ((a.islower() and b.isupper()) or a.isdigit() != b.isdigit()) for a, b in pairs
    )
    return name if parted.split() == name.split() else name + timelines.APART + parted


def _record(row: sqlite3.Row) -> Record:
    return Record(
        id=row["id"],
        path=os.fsdecode(row["path"]),
        state=State(row["state"]),
        presence=Presence(row["presence"]),
        error=row["error"],
        size=row["size"],
        edits=UserEdits.from_json(row["own"]),
        duration=row["duration"],
        confidence=row["confidence"],
        uncertain=bool(row["uncertain"]),
        warned=bool(row["warned"]),
        model=row["model"] or "",
        model_caption=row["caption"] or "",
        model_tags=tuple(json.loads(row["tags"] or "[]")),
        settings=json.loads(row["settings"] or "{}"),
        captioned_at=row["captioned_at"] or "",
    )

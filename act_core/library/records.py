"""Read records and store results, keeping the search index in step."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice

from act_core.errors import LibraryError
from act_core.library.authors import segment_authors
from act_core.library.categories.clues import clues_of
from act_core.library.categories.suggestion import Suggestion, suggest
from act_core.library.database import Database
from act_core.library.fields import FieldIndex
from act_core.library.file_info import FileInfo
from act_core.library.keywords import keywords_of
from act_core.library.record import Presence, Record, State, UserEdits
from act_core.library.search.indexing import index_sound
from act_core.library.search.sql import COPY_OF
from act_core.library.stages import Stages, settings_of
from act_core.library.versions import FileVersions
from act_core.text import printable
from act_core.timeline import Stage, Timeline

PAGE = 200
AMONG = "id IN (SELECT value FROM json_each(?))"  # its value is a JSON list, which may be of any length
_SELECT = f"""
    SELECT id, path, state, presence, error, size, own, duration, confidence, uncertain,
        model, results.caption, tags, warned, settings, captioned_at, audio_changed_at,
        suggestion, attributes, file_info, {COPY_OF} AS copy_of
    FROM sounds LEFT JOIN results ON sound = id
"""


class Records:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.stages = Stages(database)
        self.versions = FileVersions(database)
        self.fields = FieldIndex(database)

    def __getitem__(self, sound: int) -> Record:
        if not (rows := self.database.rows(f"{_SELECT} WHERE id = ?", sound)):
            raise LibraryError(f"{self.database.path}: it has no sound with the id {sound}")
        return self._record(rows[0])

    def each(self, ids: Iterable[int]) -> Iterator[Record]:
        """In their order, a page at a time, so that any number fit in memory."""
        remaining = iter(ids)
        while page := list(islice(remaining, PAGE)):
            rows = self.database.rows(f"{_SELECT} WHERE {AMONG}", json.dumps(page))
            found = {row["id"]: row for row in rows}
            yield from (self._record(found[sound]) for sound in page if sound in found)

    def timeline(self, record: Record) -> Timeline | None:
        """With the person's edits."""
        stored = self.stages.timeline(record.id)
        return record.corrected(stored) if stored else None

    def store(self, sound: int, timeline: Timeline, digest: bytes | None) -> None:
        """Store the stages that ran. The others stay, unless the audio has changed.

        `digest` is that of the file from which the timeline was made, or None if the file was still changing.
        """
        now = datetime.now(UTC).isoformat(timespec="seconds")
        with self.database.transaction():
            is_outdated = self.is_outdated_by(sound, timeline, digest)
            self.versions.reconcile(sound, timeline, digest)
            self._record_authors(sound)
            if is_outdated:
                self.stages.clear(sound)
            self.stages.store(sound, timeline, now)
            self.database.rows(
                "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?)",
                sound,
                printable(timeline.model),
                timeline.caption,
                json.dumps(keywords_of(timeline)),
                bool(timeline.warnings or timeline.technical_notes),
                json.dumps(settings_of(self.stages.provenance(sound))),
                now,
            )
            self.update(
                sound,
                digest=digest,
                audio_checksum=None if timeline.audio_checksum is None else str(timeline.audio_checksum),
                duration=timeline.duration,
                confidence=timeline.confidence,
                uncompared=True,
            )
            self.index(sound)

    def is_outdated_by(self, sound: int, timeline: Timeline, digest: bytes | None) -> bool:
        """Whether the stored stages came from other audio, or from another of the file's sound tracks."""
        if self.versions.is_other_audio(sound, timeline, digest):
            return True
        tags = timeline.provenance.get(Stage.TAGS)
        if tags is None or tags.settings.get("track") == self[sound].track:
            return False
        checksum = self.database.value("SELECT audio_checksum FROM sounds WHERE id = ?", sound)
        return bool(checksum != str(timeline.audio_checksum))  # it may be the track that was the default

    def update(self, sound: int, **columns: object) -> None:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        with self.database.transaction():
            self.database.rows(f"UPDATE sounds SET {assignments} WHERE id = ?", *columns.values(), sound)

    def set_edits(self, sound: int, edits: str) -> None:
        """`edits` is a `UserEdits` as JSON."""
        with self.database.transaction():
            self.update(sound, own=edits)
            self.index(sound)

    def index(self, sound: int) -> None:
        """Update its category and the search index, after any change to the sound's name, result or edits."""
        [row] = self.database.rows(f"{_SELECT} WHERE id = ?", sound)
        before = _record(row)
        stored = self.stages.fields(sound)
        suggestion = suggest(clues_of(self.database, before, stored))
        record = replace(before, suggestion=suggestion)
        self.update(
            sound,
            name=record.name,
            caption=record.caption,
            uncertain=bool(stored.get("uncertain")) and not record.reviewed,
            reviewed=record.reviewed,
            edited=record.edits.edited,
            favourite=record.edits.favourite,
            attributes=json.dumps(stored.get("attributes", {})),
            suggestion=suggestion.to_json(),
            category=suggestion.category.cat_id if suggestion.category else "",
            guessed=suggestion.is_guess,
            filed=suggestion.is_filed,
        )
        if suggestion.filed_as != before.suggestion.filed_as:
            self.database.rows("INSERT OR IGNORE INTO refiled VALUES (?)", sound)
        self.database.rows("DELETE FROM collected WHERE sound = ?", sound)
        if collections := record.edits.collections:
            insert = f"INSERT INTO collected SELECT id, ? FROM shelves WHERE {AMONG}"
            self.database.rows(insert, sound, json.dumps(collections))
        self.fields.store(sound, record.fields)
        index_sound(self.database, record, stored)

    def other_paths(self, sound: int) -> list[str]:
        """Where else the same file has been found."""
        rows = self.database.rows(
            "SELECT path FROM copies WHERE sound = ?1 UNION SELECT path FROM sounds "
            "WHERE digest = (SELECT digest FROM sounds WHERE id = ?1) AND removed = 0 AND id != ?1",
            sound,
        )
        return [os.fsdecode(path) for (path,) in rows]

    def _record_authors(self, sound: int) -> None:
        """Segments that version 0.1.0 edited have none, and only the result of that time can tell them."""
        edits = UserEdits.from_json(self.database.value("SELECT own FROM sounds WHERE id = ?", sound))
        if edits.segments and edits.segments_by is None:
            authors = segment_authors(self[sound], self.stages.timeline(sound))
            self.update(sound, own=replace(edits, segments_by=authors).to_json())

    def _record(self, row: sqlite3.Row) -> Record:
        record = _record(row)
        if row["suggestion"] is None:  # version 1 stored none, and it has not been indexed since
            clues = clues_of(self.database, record, self.stages.fields(record.id))
            return replace(record, suggestion=suggest(clues))
        return record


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
        audio_changed_at=row["audio_changed_at"],
        suggestion=Suggestion.from_json(row["suggestion"]) if row["suggestion"] else Suggestion(),
        attributes=json.loads(row["attributes"]),
        file_info=FileInfo.from_json(row["file_info"]) if row["file_info"] else None,
        copy_of=row["copy_of"],
    )

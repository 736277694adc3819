"""Merge one library into another. The first is only read."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from act_core.errors import LibraryError
from act_core.library.database import Database, restore
from act_core.library.edits import Edits
from act_core.library.record import Record, UserEdits
from act_core.library.records import Records
from act_core.library.shelves import Shelves

_RESULT_TABLES = ("results", "stages", "embeddings")
_HISTORY_TABLES = ("former_versions", "former_paths", "copies", "fixity", "sidecars", "writes")
_FROM_RESULT = ("digest", "audio_checksum", "duration", "confidence", "state", "error")
# The fields of `UserEdits` that go together. The first of each is what a person decided.
_GROUPS = (
    ("caption", "caption_by"),
    ("tags", "tags_by"),
    ("segments", "segments_by"),
    ("parts", "parts_by"),
    ("reviewed", "reviewed_by", "reviewed_at", "accepted_category"),
)
_JOINED = ("fields", "collections")


@dataclass
class Merge:
    backup: Path  # of the library as it was before
    added: int = 0
    shared: int = 0  # sounds that both libraries had
    conflicts: list[str] = field(default_factory=list)  # a message for each sound of which something was left


def merged_edits(ours: UserEdits, theirs: UserEdits) -> tuple[UserEdits, list[str]]:
    """Ours, with the gaps filled from theirs, and the names of whatever differs in the two."""
    grouped = {name for group in _GROUPS for name in group} | set(_JOINED)
    taken: dict[str, Any] = {}
    conflicts: list[str] = []
    for group in (*_GROUPS, *((name,) for name in vars(ours) if name not in grouped)):
        name = group[0]
        mine, other = getattr(ours, name), getattr(theirs, name)
        if other in (None, False, mine):
            continue
        # A person's own words outrank a model's that were only accepted.
        is_outranked = (
            name in ("caption", "tags") and getattr(ours, group[1]) and not getattr(theirs, group[1])
        )
        if mine in (None, False) or is_outranked:
            if name != "reviewed" or not conflicts:  # their review was of their words
                taken |= {part: getattr(theirs, part) for part in group}
        elif name not in ("caption", "tags") or not getattr(theirs, group[1]):
            conflicts.append(name)
    my_fields, other_fields = ours.fields or {}, theirs.fields or {}
    conflicts += [name for name, text in other_fields.items() if my_fields.get(name, text) != text]
    collections = tuple(sorted({*(ours.collections or ()), *(theirs.collections or ())}))
    joined = replace(ours, fields={**other_fields, **my_fields} or None, collections=collections or None)
    return replace(joined, **taken), conflicts


def merge(records: Records, edits: Edits, other: Path, checkpoint: Callable[[], object]) -> Merge:
    """All of it is merged, or none. A sound in both is known by its path, or else by its SHA-256."""
    database = records.database
    if other.exists() and other.samefile(database.path):
        raise LibraryError(f"{other}: a library cannot be merged into itself")
    with TemporaryDirectory(prefix="act-captioner-") as scratch:
        copy = Path(scratch, "library.db")
        restore(copy, other)  # an older library is upgraded in the copy
        with closing(Database(copy)) as source:
            result = Merge(database.back_up_beside("before-merge"))
            with database.transaction():
                _Merger(Records(source), records, result).run(edits, checkpoint)
    return result


class _Merger:
    def __init__(self, source: Records, target: Records, result: Merge) -> None:
        self._source = source
        self._target = target
        self._result = result
        self._last_id = target.database.value("SELECT max(id) FROM sounds") or 0
        self._last_write = target.database.value("SELECT max(job) FROM writes") or 0
        self._collections = self._copy_shelves()

    def run(self, edits: Edits, checkpoint: Callable[[], object]) -> None:
        shared: dict[int, UserEdits] = {}
        for (sound,) in self._source.database.rows("SELECT id FROM sounds WHERE NOT removed ORDER BY id"):
            checkpoint()
            [row] = self._source.database.rows("SELECT * FROM sounds WHERE id = ?", sound)
            theirs = self._in_our_terms(UserEdits.from_json(row["own"]))
            twin = self._twin_of(row, shared)
            if twin is None:
                self._add(row, theirs)
            elif None not in (twin["digest"], row["digest"]) and twin["digest"] != row["digest"]:
                self._report(row, "this library has another file at this path, so the sound was left out")
            else:
                shared[twin["id"]] = self._share(self._target[twin["id"]], row, theirs)
        edits.apply(shared, lambda record: shared[record.id], sign=False)
        for folder in self._source.database.rows("SELECT path, added, writable FROM folders"):
            self._target.database.rows(
                "INSERT INTO folders VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET "
                "added = max(added, excluded.added), writable = iif(excluded.writable = 0, 0, writable)",
                *folder,
            )

    def _twin_of(self, row: sqlite3.Row, taken: dict[int, UserEdits]) -> sqlite3.Row | None:
        """By checksum, only a sound that the other library does not list at its own path."""
        select = "SELECT id, path, digest FROM sounds WHERE"
        database = self._target.database
        twins: list[sqlite3.Row] = database.rows(f"{select} path = ?", row["path"]) or [
            twin
            for twin in database.rows(
                f"{select} digest = ? AND id <= ? AND NOT removed", row["digest"], self._last_id
            )
            if twin["id"] not in taken and not self._source.database.value(f"{select} path = ?", twin["path"])
        ]
        return twins[0] if twins else None

    def _add(self, row: sqlite3.Row, edits: UserEdits) -> None:
        self._result.added += 1
        sound = self._insert("sounds", {**row, "id": None, "own": edits.to_json(), "uncompared": True})
        self._copy_rows((*_RESULT_TABLES, *_HISTORY_TABLES), row["id"], sound)
        self._target.index(sound)

    def _share(self, ours: Record, row: sqlite3.Row, theirs: UserEdits) -> UserEdits:
        """Results that only the other library has are taken, such as a transcript."""
        self._result.shared += 1
        self._copy_rows((*_RESULT_TABLES, "fixity"), row["id"], ours.id)
        if not ours.model:
            self._target.update(ours.id, uncompared=True, **{name: row[name] for name in _FROM_RESULT})
            self._target.database.rows("DELETE FROM jobs WHERE sound = ? AND ?", ours.id, row["duration"])
        self._target.update(ours.id, removed=False)
        self._target.index(ours.id)
        merged, conflicts = merged_edits(ours.edits, theirs)
        if conflicts:
            self._report(row, f"the libraries differ in {', '.join(conflicts)}; this library's was kept")
        return merged

    def _copy_rows(self, tables: tuple[str, ...], old: int, new: int) -> None:
        for table in tables:
            for row in self._source.database.rows(f"SELECT * FROM {table} WHERE sound = ?", old):
                job = {"job": row["job"] + self._last_write} if table == "writes" else {}
                self._insert(table, {**row, "sound": new, **job})

    def _insert(self, table: str, row: dict[str, object]) -> int:
        """Only the columns of our own schema are named, since the other file could have any."""
        database = self._target.database
        known = [name for (name,) in database.rows("SELECT name FROM pragma_table_info(?)", table)]
        places = ", ".join("?" * len(known))
        insert = f"INSERT OR IGNORE INTO {table} VALUES ({places}) RETURNING rowid"
        return int(database.value(insert, *(row[name] for name in known)) or 0)

    def _copy_shelves(self) -> dict[int, int]:
        """Gives the id that each of their collections has here."""
        theirs, ours = Shelves(self._source.database), Shelves(self._target.database)
        saved = {search.name.casefold() for search in ours.searches()}
        for search in theirs.searches():
            if search.name.casefold() not in saved:
                ours.save_search(search.name, search.query)
        return {shelf.id: ours.collection(shelf.name).id for shelf in theirs.collections()}

    def _in_our_terms(self, edits: UserEdits) -> UserEdits:
        ids = sorted(self._collections[one] for one in edits.collections or () if one in self._collections)
        names = self._target.fields.spellings(edits.fields or ())
        fields = {names[name]: text for name, text in (edits.fields or {}).items()}
        return replace(edits, collections=tuple(ids) or None, fields=fields or None)

    def _report(self, row: sqlite3.Row, message: str) -> None:
        self._result.conflicts.append(f"{os.fsdecode(row['path'])}: {message}")

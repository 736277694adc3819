"""Update the library from the disk: files that are new, changed, moved or gone."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePath

from act_core.audio.files.discovery import find_recordings
from act_core.library.change_time import change_time_ns
from act_core.library.files import Stamp, StrPath, canonical, digest_of, presence_of, under
from act_core.library.record import Presence, State, UserEdits
from act_core.library.records import Records
from act_core.library.tree import Tree

# Files are added in chunks, each in one short transaction, so that an edit never waits long.
CHUNK = 200
CHUNK_S = 0.2
_SELECT = "SELECT id, path, size, modified_ns, touched_ns, digest FROM sounds"


@dataclass
class Scan:
    """What a scan found."""

    ids: list[int] = field(default_factory=list)
    new: int = 0
    changed: int = 0
    moved: int = 0
    copies: int = 0  # files that are back where a sound used to be
    problems: list[str] = field(default_factory=list)


class _File:
    """A file as it is on the disk now."""

    def __init__(self, path: str, checkpoint: Callable[[], object]) -> None:
        self.path = path
        self._checkpoint = checkpoint
        try:
            status = Path(path).stat()
        except OSError:
            self.stamp = Stamp(0, 0)
            self.touched_ns = None
        else:
            self.stamp = Stamp(status.st_size, status.st_mtime_ns)
            self.touched_ns = change_time_ns(path, status)

    @cached_property
    def digest(self) -> bytes | None:
        """Computed only if it is needed, since it reads the whole file."""
        return digest_of(self.path, self._checkpoint)

    def matches(self, sound: sqlite3.Row) -> bool:
        """Whether it has the content that the library recorded for this sound."""
        digest = sound["digest"]
        if self.stamp != Stamp(sound["size"], sound["modified_ns"]):
            return digest is not None and digest == self.digest
        if digest is None or sound["touched_ns"] in (None, self.touched_ns):
            return True
        # Takes of one length can share their size and date, and some editors keep a file's date.
        return self.digest in (digest, None)


class Scanner:
    def __init__(
        self,
        records: Records,
        report: Callable[[Scan], object] = lambda _: None,
        on_found: Callable[[list[int]], object] = lambda _: None,
    ) -> None:
        """`report` is called as the scan grows. Raising from it cancels, and keeps what was found.

        `on_found` gets each chunk's ids, inside the transaction that stores them.
        """
        self.scan = Scan()
        self._records = records
        self._database = records.database
        self._report = partial(report, self.scan)
        self._on_found = on_found
        self._departed: dict[int, dict[bytes | int, list[int]]] = {}  # a cache for `_departed_of_size`

    def add(self, paths: Iterable[StrPath]) -> Scan:
        """Sounds that were removed from the library come back."""
        for path in map(canonical, paths):
            if not os.path.lexists(path):
                self.scan.problems.append(f"{path}: no such file or folder")
            elif not self._scan_path(path, restore_removed=True):
                self.scan.problems.append(f"{path}: there are no sounds in this folder")
            elif os.path.isdir(path):  # noqa: PTH112
                with self._database.transaction():
                    self._database.rows(
                        "INSERT INTO folders (path, added) VALUES (?, 1) ON CONFLICT DO UPDATE SET added = 1",
                        os.fsencode(path),
                    )
            self.check_presence(path)
        return self.scan

    def refresh(self) -> Scan:
        """Scan every folder that was added before. Sounds that were removed from the library stay out."""
        for (folder,) in self._database.rows("SELECT path FROM folders WHERE added ORDER BY path"):
            self._scan_path(os.fsdecode(folder), restore_removed=False)
        self.check_presence()
        return self.scan

    def check_presence(self, folder: str | None = None) -> bool:
        """Record which files are present, in a folder or anywhere. Gives whether any has come or gone."""
        after, end = under(folder) if folder else (b"", b"\xff")
        any_change = False
        query = "SELECT id, path, presence FROM sounds WHERE path > ? AND path < ? ORDER BY path LIMIT ?"
        while rows := self._database.rows(query, after, end, CHUNK):
            changes = []
            for sound, path, recorded in rows:
                presence = presence_of(os.fsdecode(path))
                if presence != recorded:
                    changes.append((sound, presence))
            if changes:
                any_change = True
                with self._database.transaction(durable=False):
                    for sound, presence in changes:
                        self._records.update(sound, presence=presence)
            after = rows[-1]["path"]
            self._report()
        return any_change

    def _scan_path(self, path: str, *, restore_removed: bool) -> bool:
        """Gives whether it holds any recording."""
        found = False
        for chunk in _chunks(find_recordings([path]) if os.path.lexists(path) else ()):
            # Files are read before the transaction begins, since hashing one may take minutes.
            updates = [self._examine(file, restore_removed) for file in chunk]
            with self._database.transaction(durable=False):
                ids = [update() for update in updates]
                self._on_found(ids)
            self.scan.ids += ids
            found = True
            self._report()
        return found

    def _examine(self, path: str, restore_removed: bool) -> Callable[[], int]:
        """Gives a function that records the file in the database, and returns its id."""
        file = _File(path, self._report)
        if sound := self._unchanged_sound(file):
            return partial(self._mark_present, sound, file, restore_removed)
        if sound := self._moved_sound(file):
            return partial(self._mark_moved, sound, file, restore_removed)
        if sound := self._copied_sound(file):
            return partial(self._mark_copy, sound, file)
        return partial(self._mark_new_or_changed, file, self._former_edits(file), restore_removed)

    def _unchanged_sound(self, file: _File) -> int | None:
        for sound in self._database.rows(f"{_SELECT} WHERE path = ?", os.fsencode(file.path)):
            if file.matches(sound):
                return int(sound["id"])
        return None

    def _moved_sound(self, file: _File) -> int | None:
        """A sound that has left its own path, and is this file. Each is matched only once."""
        departed = self._departed_of_size(file.stamp.size)
        if not departed:
            return None
        candidates = departed.get(file.digest or b"") or departed.get(file.stamp.modified_ns)
        if not candidates:
            return None
        sound = self._with_same_name(candidates, file.path) or candidates[0]
        candidates.remove(sound)
        return sound

    def _copied_sound(self, file: _File) -> int | None:
        """The sound that moved from this path to another of the added folders, if this is still its file."""
        path = os.fsencode(file.path)
        for sound, current, digest, touched_ns in self._database.rows(
            "SELECT id, sounds.path, digest, (SELECT touched_ns FROM copies WHERE path = ?1 AND sound = id) "
            "FROM former_paths JOIN sounds ON sound = id WHERE former_paths.path = ?1 AND NOT removed "
            "AND NOT EXISTS (SELECT 1 FROM sounds WHERE path = ?1) "
            "AND NOT EXISTS (SELECT 1 FROM namings WHERE new = ?1 AND copied)",  # a copy that was asked for
            path,
        ):
            if self._tree.is_elsewhere(file.path, os.fsdecode(current)) and digest:
                is_unchanged = touched_ns is not None and touched_ns == file.touched_ns
                return int(sound) if is_unchanged or digest == file.digest else None
        return None

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self._database)

    def _mark_copy(self, sound: int, file: _File) -> int:
        self.scan.copies += 1
        insert = "INSERT OR REPLACE INTO copies VALUES (?, ?, ?)"
        self._database.rows(insert, os.fsencode(file.path), sound, file.touched_ns)
        return sound

    def _former_edits(self, file: _File) -> str:
        """If a sound that seemed to have moved is back, it was only copied. Both then have its edits."""
        query = "SELECT own, digest FROM former_paths JOIN sounds ON sound = id WHERE former_paths.path = ?"
        for edits, digest in self._database.rows(query, os.fsencode(file.path)):
            if digest is None or digest == file.digest:
                return str(edits)
        return UserEdits().to_json()

    def _departed_of_size(self, size: int) -> dict[bytes | int, list[int]]:
        """Sounds that are no longer at their paths, by digest or, if they have none, by modification time."""
        if size not in self._departed:
            departed = self._departed.setdefault(size, {})
            for sound in self._database.rows(f"{_SELECT} WHERE size = ?", size):
                file = _File(os.fsdecode(sound["path"]), self._report)
                if file.stamp.size != size or not file.matches(sound):
                    departed.setdefault(sound["digest"] or sound["modified_ns"], []).append(sound["id"])
        return self._departed[size]

    def _with_same_name(self, candidates: list[int], path: str) -> int | None:
        name = PurePath(path).name
        for record in self._records.each(candidates[:CHUNK]):
            if PurePath(record.path).name == name:
                return record.id
        return None

    def _mark_present(self, sound: int, file: _File, restore_removed: bool) -> int:
        self._database.rows(
            "UPDATE sounds SET (size, modified_ns, touched_ns, presence) = (?1, ?2, ?3, ?4), "
            "removed = removed AND NOT ?5 WHERE id = ?6 "
            "AND ((size, modified_ns, touched_ns, presence) IS NOT (?1, ?2, ?3, ?4) OR (removed AND ?5))",
            file.stamp.size,
            file.stamp.modified_ns,
            file.touched_ns,
            Presence.HERE,
            restore_removed,
            sound,
        )
        return sound

    def _mark_moved(self, sound: int, file: _File, restore_removed: bool) -> int:
        self.scan.moved += 1
        move(self._records, sound, file.path)
        # It may have failed only because it was moved while it waited.
        self._database.rows(
            "UPDATE sounds SET state = ? WHERE id = ? AND state = ?", State.WAITING, sound, State.FAILED
        )
        return self._mark_present(sound, file, restore_removed)

    def _mark_new_or_changed(self, file: _File, edits: str, restore_removed: bool) -> int:
        path = os.fsencode(file.path)
        sound: int | None = self._database.value("SELECT id FROM sounds WHERE path = ?", path)
        if sound is None:
            self.scan.new += 1
            self._database.rows("DELETE FROM copies WHERE path = ?", path)
            sound = self._database.value(
                "INSERT INTO sounds (path, name, size, modified_ns, own) "
                "VALUES (?, '', ?, ?, ?) RETURNING id",
                path,
                file.stamp.size,
                file.stamp.modified_ns,
                edits,
            )
            self._records.index(sound)
        else:
            self.scan.changed += 1
            self._records.versions.note_change(sound)
            self._records.update(sound, state=State.WAITING, error="", file_info=None)
            self._records.index(sound)
        return self._mark_present(sound, file, restore_removed)


def move(records: Records, sound: int, path: str) -> None:
    """If another sound is listed at `path`, the two change places: takes are often renumbered."""
    database = records.database
    old = os.fsencode(records[sound].path)
    new = os.fsencode(path)
    with database.transaction():
        other = database.value("SELECT id FROM sounds WHERE path = ? AND id != ?", new, sound)
        records.update(sound, path=b"")
        if other:
            records.update(other, path=old)
            records.index(other)
        records.update(sound, path=new)
        records.index(sound)
        database.rows("INSERT OR REPLACE INTO former_paths VALUES (?, ?)", old, sound)
        database.rows("DELETE FROM copies WHERE path = ?", new)


def _chunks(paths: Iterable[str]) -> Iterator[list[str]]:
    chunk = []
    started = time.monotonic()
    for path in paths:
        chunk.append(path)
        if len(chunk) >= CHUNK or time.monotonic() - started > CHUNK_S:
            yield chunk
            chunk = []
            started = time.monotonic()
    if chunk:
        yield chunk

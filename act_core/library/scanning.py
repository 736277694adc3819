"""Update the library from the disk: files that are new, changed, moved or gone."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import PurePath

from act_core.audio.files.discovery import find_recordings
from act_core.library.files import Stamp, StrPath, canonical, digest_of, presence_of, stamp_of, under
from act_core.library.record import Presence, State, UserEdits
from act_core.library.records import Records

# Files are added in chunks, each in one short transaction, so that an edit never waits long.
CHUNK = 200
CHUNK_S = 0.2


@dataclass
class Scan:
    """What a scan found."""

    ids: list[int] = field(default_factory=list)
    new: int = 0
    changed: int = 0
    moved: int = 0
    problems: list[str] = field(default_factory=list)


@dataclass
class _File:
    path: str
    stamp: Stamp
    checkpoint: Callable[[], object]

    @cached_property
    def digest(self) -> bytes | None:
        """Computed only if it is needed, since it reads the whole file."""
        return digest_of(self.path, self.checkpoint)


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
        file = _File(path, stamp_of(path) or Stamp(0, 0), self._report)
        if sound := self._unchanged_sound(file):
            return partial(self._mark_present, sound, file.stamp, restore_removed)
        if sound := self._moved_sound(file):
            return partial(self._mark_moved, sound, path, file.stamp, restore_removed)
        return partial(self._mark_new_or_changed, path, file.stamp, self._former_edits(file), restore_removed)

    def _unchanged_sound(self, file: _File) -> int | None:
        query = "SELECT id, size, modified_ns, digest FROM sounds WHERE path = ?"
        for sound, size, modified_ns, digest in self._database.rows(query, os.fsencode(file.path)):
            if file.stamp == Stamp(size, modified_ns) or (digest and digest == file.digest):
                return int(sound)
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
            query = "SELECT id, path, modified_ns, digest FROM sounds WHERE size = ?"
            for sound, path, modified_ns, digest in self._database.rows(query, size):
                if not _is_still_at(os.fsdecode(path), Stamp(size, modified_ns), digest):
                    departed.setdefault(digest or modified_ns, []).append(sound)
        return self._departed[size]

    def _with_same_name(self, candidates: list[int], path: str) -> int | None:
        name = PurePath(path).name
        for record in self._records.each(candidates[:CHUNK]):
            if PurePath(record.path).name == name:
                return record.id
        return None

    def _mark_present(self, sound: int, stamp: Stamp, restore_removed: bool) -> int:
        self._database.rows(
            "UPDATE sounds SET size = ?1, modified_ns = ?2, presence = ?3, removed = removed AND NOT ?4 "
            "WHERE id = ?5 AND (size != ?1 OR modified_ns != ?2 OR presence != ?3 OR (removed AND ?4))",
            stamp.size,
            stamp.modified_ns,
            Presence.HERE,
            restore_removed,
            sound,
        )
        return sound

    def _mark_moved(self, sound: int, path: str, stamp: Stamp, restore_removed: bool) -> int:
        self.scan.moved += 1
        move(self._records, sound, path)
        # It may have failed only because it was moved while it waited.
        self._database.rows(
            "UPDATE sounds SET state = ? WHERE id = ? AND state = ?", State.WAITING, sound, State.FAILED
        )
        return self._mark_present(sound, stamp, restore_removed)

    def _mark_new_or_changed(self, path: str, stamp: Stamp, edits: str, restore_removed: bool) -> int:
        sound: int | None = self._database.value("SELECT id FROM sounds WHERE path = ?", os.fsencode(path))
        if sound is None:
            self.scan.new += 1
            sound = self._database.value(
                "INSERT INTO sounds (path, name, size, modified_ns, own) "
                "VALUES (?, '', ?, ?, ?) RETURNING id",
                os.fsencode(path),
                stamp.size,
                stamp.modified_ns,
                edits,
            )
            self._records.index(sound)
        else:
            self.scan.changed += 1
            self._records.versions.note_change(sound)
            self._records.update(sound, state=State.WAITING, error="")
            self._records.index(sound)
        return self._mark_present(sound, stamp, restore_removed)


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


def _is_still_at(path: str, stamp: Stamp, digest: bytes | None) -> bool:
    current = stamp_of(path)
    if current is None or current.size != stamp.size:
        return False
    return current == stamp or (digest is not None and digest_of(path) == digest)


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

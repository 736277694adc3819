"""Update the library from the disk: files that are new, changed, moved or gone."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial

from act_core.audio.files.discovery import find_recordings
from act_core.library.files import Stamp, StrPath, canonical, digest_of, presence_of, stamp_of, under
from act_core.library.record import Presence, State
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
        self._displaced: dict[int, dict[bytes | int, list[int]]] = {}  # by size, then by digest or time

    def add(self, paths: Iterable[StrPath]) -> Scan:
        for path in map(canonical, paths):
            if not self._scan_path(path, revive=True):
                cause = (
                    "there are no sounds in this folder"
                    if os.path.lexists(path)
                    else "no such file or folder"
                )
                self.scan.problems.append(f"{path}: {cause}")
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
            self._scan_path(os.fsdecode(folder), revive=False)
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

    def _scan_path(self, path: str, *, revive: bool) -> bool:
        found = False
        for chunk in _chunks(find_recordings([path]) if os.path.lexists(path) else ()):
            # Files are read before the transaction begins, since hashing one may take minutes.
            steps = [self._examine(file, revive) for file in chunk]
            with self._database.transaction(durable=False):
                ids = [step() for step in steps]
                self._on_found(ids)
            self.scan.ids += ids
            found = True
            self._report()
        return found

    def _examine(self, path: str, revive: bool) -> Callable[[], int]:
        """Gives a function that records the file in the database, and returns its id."""
        stamp = stamp_of(path) or Stamp(0, 0)
        digest = cache(partial(digest_of, path, self._report))
        query = "SELECT id, size, modified_ns, digest FROM sounds WHERE path = ?"
        row = next(iter(self._database.rows(query, os.fsencode(path))), None)
        if row and (
            stamp == (row["size"], row["modified_ns"]) or (row["digest"] and row["digest"] == digest())
        ):
            return partial(self._mark_present, row["id"], stamp, revive)
        if displaced := self._displaced_of(stamp.size):
            for key in (digest(), stamp.modified_ns):
                if key is not None and displaced.get(key):
                    return partial(
                        self._mark_moved, self._likeliest(displaced[key], path), path, stamp, revive
                    )
        former = self._database.rows(
            "SELECT own, digest FROM former_paths JOIN sounds ON sound = id WHERE former_paths.path = ?",
            os.fsencode(path),
        )
        # A sound that seemed to have moved was only copied, if it is back: both then have the edits.
        edits = former[0]["own"] if former and former[0]["digest"] in (None, digest()) else "{}"
        return partial(self._mark_new_or_changed, path, stamp, edits, revive)

    def _displaced_of(self, size: int) -> dict[bytes | int, list[int]]:
        """Sounds of this size that are no longer at their paths. One with no digest is known by its time."""
        if size not in self._displaced:
            displaced = self._displaced.setdefault(size, {})
            query = "SELECT id, path, modified_ns, digest FROM sounds WHERE size = ?"
            for sound, path, modified_ns, digest in self._database.rows(query, size):
                now = stamp_of(path)
                touched = now and digest and now.size == size and now.modified_ns != modified_ns
                if now != (size, modified_ns) and not (touched and digest_of(os.fsdecode(path)) == digest):
                    displaced.setdefault(digest or modified_ns, []).append(sound)
        return self._displaced[size]

    def _likeliest(self, displaced: list[int], path: str) -> int:
        """Of identical files, one with the same name. It is taken from `displaced`."""
        name = os.path.basename(path)  # noqa: PTH119
        alike = (
            record.id
            for record in self._records.each(displaced[:CHUNK])
            if record.path.endswith(os.sep + name)
        )
        sound = next(alike, displaced[0])
        displaced.remove(sound)
        return sound

    def _mark_present(self, sound: int, stamp: Stamp, revive: bool) -> int:
        self._database.rows(
            "UPDATE sounds SET size = ?1, modified_ns = ?2, presence = ?3, removed = removed AND NOT ?4 "
            "WHERE id = ?5 AND (size != ?1 OR modified_ns != ?2 OR presence != ?3 OR (removed AND ?4))",
            stamp.size,
            stamp.modified_ns,
            Presence.HERE,
            revive,
            sound,
        )
        return sound

    def _mark_moved(self, sound: int, path: str, stamp: Stamp, revive: bool) -> int:
        self.scan.moved += 1
        move(self._records, sound, path)
        # It may have failed only because it was moved while it waited.
        self._database.rows(
            "UPDATE sounds SET state = ? WHERE id = ? AND state = ?", State.WAITING, sound, State.FAILED
        )
        return self._mark_present(sound, stamp, revive)

    def _mark_new_or_changed(self, path: str, stamp: Stamp, edits: str, revive: bool) -> int:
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
        return self._mark_present(sound, stamp, revive)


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

"""The folders that were added, when their drives come and go."""

import os
from collections.abc import Callable
from pathlib import Path, PurePath

from act_core.errors import LibraryError
from act_core.library.edits import Edits
from act_core.library.files import StrPath, canonical, is_mounted, stamp_of, under
from act_core.library.merging import merged_edits
from act_core.library.permissions import Permissions
from act_core.library.records import Records
from act_core.library.scanning import Scan, Scanner

_UNDER = "path > ? AND path < ? AND NOT removed"


class Folders:
    def __init__(self, records: Records, edits: Edits, permissions: Permissions) -> None:
        self._records = records
        self._database = records.database
        self._edits = edits
        self._permissions = permissions

    def added(self) -> list[str]:
        rows = self._database.rows("SELECT path FROM folders WHERE added ORDER BY path")
        return [os.fsdecode(path) for (path,) in rows]

    def gone_with(self, path: str) -> str:
        """The folder to look for when a file is not there: the outermost added one that has gone too."""
        gone = (one for one in self.added() if PurePath(path).is_relative_to(one) and not is_mounted(one))
        return next(gone, str(PurePath(path).parent))

    def listed_copy(self, path: StrPath) -> str | None:
        """The library's path for a copy that has no row, or for one of those in a folder."""
        path = canonical(path)
        listed = self._database.value(
            "SELECT sounds.path FROM copies JOIN sounds ON id = sound "
            "WHERE copies.path = ? OR (copies.path > ? AND copies.path < ?)",
            os.fsencode(path),
            *under(path),
        )
        return os.fsdecode(listed) if listed else None

    def count(self, folder: StrPath) -> int:
        return len(self._ids(canonical(folder)))

    def locate(self, old: StrPath, new: StrPath, report: Callable[[Scan], object] = lambda _: None) -> int:
        """Find a folder's sounds in another, by their checksums. Returns how many were found."""
        old, new = canonical(old), canonical(new)
        before = self._known_ids(old)
        self._check_fit(old, new)
        for folder, writable in self._database.rows("SELECT path, writable FROM folders WHERE writable = 0"):
            if (protected := PurePath(os.fsdecode(folder))).is_relative_to(old):
                self._permissions.set(new / protected.relative_to(old), writable)
        if self._permissions.of(old) is False:
            self._permissions.set(new, False)
        Scanner(self._records, report).add([new])
        self._join_twins(old, new)
        left = self._ids(old)
        if not left:
            self._stop_scanning(old)
        return len(before) - len(left)

    def forget(self, folder: StrPath) -> list[int]:
        """Remove a folder's sounds from the library, and scan it no more. Their edits are kept."""
        folder = canonical(folder)
        ids = self._ids(folder) if folder in self.added() else self._known_ids(folder)
        with self._database.transaction():
            self._stop_scanning(folder)
            return self._edits.remove(ids)

    def _check_fit(self, old: str, new: str) -> None:
        """A wrong choice must not add a whole other folder to the library."""
        rows = self._database.rows(f"SELECT path, size FROM sounds WHERE {_UNDER}", *under(old))
        if any(Path(os.fsdecode(path)).exists() for path, _ in rows) and is_mounted(old):
            raise LibraryError(f"{old}: this folder has not gone, so there is nothing to locate")
        for path, size in rows:
            stamp = stamp_of(str(new / PurePath(os.fsdecode(path)).relative_to(old)))
            if stamp and stamp.size == size:
                return
        raise LibraryError(f"{new}: it has none of the recordings of {old}. Choose the folder that has them")

    def _join_twins(self, old: str, new: str) -> None:
        """If both folders were in the library, each sound that has gone gives its edits to its copy."""
        twins = {}
        for record in self._records.each(self._ids(old)):
            path = os.fsencode(new / PurePath(record.path).relative_to(old))
            query = (
                "SELECT id FROM sounds WHERE path = ? AND digest = (SELECT digest FROM sounds WHERE id = ?)"
            )
            if twin := self._database.value(query, path, record.id):
                _, conflicts = merged_edits(self._records[twin].edits, record.edits)
                if not conflicts:  # else both stay, for the user to choose
                    twins[twin] = record
        with self._database.transaction():
            self._edits.apply(twins, lambda one: merged_edits(one.edits, twins[one.id].edits)[0], sign=False)
            self._edits.remove(record.id for record in twins.values())

    def _stop_scanning(self, folder: str) -> None:
        """A folder that was protected stays so."""
        with self._database.transaction():
            update = "UPDATE folders SET added = 0 WHERE path = ? OR (path > ? AND path < ?)"
            self._database.rows(update, os.fsencode(folder), *under(folder))
            self._database.rows("DELETE FROM folders WHERE NOT added AND writable IS NULL")
            self._database.rows("DELETE FROM copies WHERE path > ? AND path < ?", *under(folder))

    def _known_ids(self, folder: str) -> list[int]:
        if not (ids := self._ids(folder)):
            raise LibraryError(f"{folder}: the library has no sounds in this folder")
        return ids

    def _ids(self, folder: str) -> list[int]:
        return [
            one for (one,) in self._database.rows(f"SELECT id FROM sounds WHERE {_UNDER}", *under(folder))
        ]

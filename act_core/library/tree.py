"""Where a recording lies in its collection. A whole path would name the user's own folders."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePath, PurePosixPath

from act_core.library.database import Database


class Tree:
    def __init__(self, database: Database, paths: Iterable[str] = ()) -> None:
        """`paths` are exported together. Those that were added alone are told apart by their folders."""
        rows = database.rows("SELECT path FROM folders WHERE added")
        added = {PurePath(os.fsdecode(path)) for (path,) in rows}
        self._roots = {folder for folder in added if added.isdisjoint(folder.parents)}
        loose = {path for path in map(PurePath, paths) if not self._root_of(path)}
        have_namesakes = len({path.stem.casefold() for path in loose}) < len(loose)
        self._names = _distinct_endings(self._roots)
        if have_namesakes:
            self._names = _distinct_endings(self._roots | {path.parent for path in loose})

    def below_root(self, path: str) -> PurePosixPath:
        """The path below the folder that was added, or the name of a file that was added alone."""
        file = PurePath(path)
        return PurePosixPath(*file.relative_to(self._root_of(file) or file.parent).parts)

    def distinct(self, path: str) -> PurePosixPath:
        """Likewise, but it begins with that folder's name if the library has several."""
        file = PurePath(path)
        return PurePosixPath(*self._names.get(self._root_of(file) or file.parent, ()), self.below_root(path))

    def is_elsewhere(self, path: str, other: str) -> bool:
        """Whether two files belong to different collections, as copies on two drives do."""
        first, second = (self._root_of(file) or file.parent for file in (PurePath(path), PurePath(other)))
        return first != second

    def _root_of(self, file: PurePath) -> PurePath | None:
        return next((folder for folder in file.parents if folder in self._roots), None)


def _distinct_endings(folders: set[PurePath]) -> dict[PurePath, tuple[str, ...]]:
    """The shortest end of each folder's path that no other has. A lone folder needs none."""
    parts = {folder: (folder.drive.strip("\\:").replace("\\", "-"), *folder.parts[1:]) for folder in folders}
    endings: dict[PurePath, tuple[str, ...]] = {}
    longest = max(map(len, parts.values())) if len(folders) > 1 else 0
    for length in range(1, longest + 1):
        keys = {folder: "/".join(parts[folder][-length:]).casefold() for folder in folders}
        uses = Counter(keys.values())
        for folder, key in keys.items():
            if uses[key] == 1 or length == longest:
                endings.setdefault(folder, parts[folder][-length:])
    return endings

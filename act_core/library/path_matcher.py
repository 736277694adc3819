"""Find the recording that a path in someone's table means."""

import os
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from act_core.errors import LibraryError
from act_core.library.database import Database
from act_core.library.files import canonical

# A name's invalid bytes are exported as escapes such as \udce9, whose backslash is no separator.
_SEPARATOR = re.compile(r"[/\\](?!udc[0-9a-f]{2})")
_FILE_URL = re.compile(r"file://(?:localhost)?(?:/(?=[A-Za-z]:))?", re.IGNORECASE)
_ROOT = re.compile(r"[/\\]|[A-Za-z]:[/\\]")

Parts = tuple[str, ...]


class NoMatchError(LibraryError):
    """A path that fits no recording, or fits several equally well."""


class _Fit(IntEnum):
    NONE = 0
    END = 1  # the path is only the end of the stored one, or is its copy on another computer
    WHOLE_IGNORING_CASE = 2
    WHOLE = 3


@dataclass(frozen=True)
class _StoredPath:
    sound: int
    text: str
    parts: Parts
    is_current: bool  # False for where the recording used to be


class PathMatcher:
    """A folder in the path is never ignored: the same name in another folder is another recording."""

    def __init__(self, database: Database, table_folder: Path) -> None:
        self._database = database
        self._table_folder = table_folder

    def find(self, path: str, exported_id: int | None = None) -> int:
        """The sound's id. `exported_id` only decides between sounds that the path fits equally well."""
        beside_table = self._table_folder / path.replace("\\", "/")
        if not _ROOT.match(path) and os.path.isfile(beside_table):  # noqa: PTH113 (a name may be too long)
            # If that file is not in the library, the row does not mean a namesake of it that is.
            sound = self._best_fit(canonical(beside_table), exported_id)
            if path.startswith(("./", ".\\")):
                return sound
        return self._best_fit(self._resolved(path), exported_id)

    def _best_fit(self, path: str, exported_id: int | None) -> int:
        parts = _parts_of(path)
        if not parts:
            raise NoMatchError("this row names no file")
        sounds_by_rank = defaultdict(set)
        for stored in self._by_name.get(parts[-1], ()):
            if fit := self._fit(path, parts, stored):
                sounds_by_rank[fit, stored.sound == exported_id, stored.is_current].add(stored.sound)
        if not sounds_by_rank:
            hint = ", though another folder has a sound of this name" if parts[-1] in self._by_name else ""
            raise NoMatchError(f"it is not in the library{hint}")
        best = sounds_by_rank[max(sounds_by_rank)]
        if len(best) > 1:
            raise NoMatchError(f"{len(best)} sounds have this name; give more of its path")
        return best.pop()

    def _resolved(self, path: str) -> str:
        """Spell a path on this computer as the library does."""
        if path.startswith('"') and path.endswith('"'):  # as from Windows' "Copy as path"
            path = path[1:-1]
        if url := _FILE_URL.match(path):  # as Linux file managers copy it
            path = unquote(path[url.end() :])
        if path.startswith(("~/", "~\\")):
            path = str(Path.home() / path[2:])
        if path.startswith(("../", "..\\")):
            path = str(self._table_folder / path.replace("\\", "/"))
        return canonical(path) if Path(path).is_absolute() and not _is_network(path) else path

    def _fit(self, path: str, parts: Parts, stored: _StoredPath) -> _Fit:
        folders = parts[:-1]
        stored_folders = stored.parts[:-1]
        if not _ROOT.match(path):
            return _Fit.END if _ends_with(stored_folders, folders) else _Fit.NONE
        if path.split() == stored.text.split():  # a table's cells have their spacing tidied
            return _Fit.WHOLE
        if folders == stored_folders:
            return _Fit.WHOLE_IGNORING_CASE
        return _Fit.END if self._is_copy_elsewhere(path, folders, stored_folders) else _Fit.NONE

    def _is_copy_elsewhere(self, path: str, folders: Parts, stored_folders: Parts) -> bool:
        """Whether a whole path is where another computer, or another drive letter, has the same folder."""
        if folders[:1] == stored_folders[:1] or (not _is_network(path) and os.path.lexists(path)):
            return False
        on_its_drive = folders[1:] if folders and folders[0].endswith(":") else folders
        if on_its_drive and _ends_with(stored_folders, on_its_drive):
            return True
        # The added folder's own name must agree, and so must everything below it.
        for length in range(len(stored_folders), 0, -1):
            if stored_folders[:length] in self._added_folders:
                return _ends_with(folders, stored_folders[length - 1 :])
        return False

    @cached_property
    def _added_folders(self) -> set[Parts]:
        rows = self._database.rows("SELECT path FROM folders WHERE added")
        return {_parts_of(_as_exported(path)) for (path,) in rows}

    @cached_property
    def _by_name(self) -> dict[str, list[_StoredPath]]:
        """Each stored path under its file's name, with and without the extension."""
        index = defaultdict(list)
        for sound, path, is_current in self._database.rows(
            "SELECT id, path, TRUE FROM sounds WHERE NOT removed UNION ALL "
            "SELECT sound, former_paths.path, FALSE FROM former_paths JOIN sounds ON sound = id "
            "WHERE NOT removed"
        ):
            text = _as_exported(path)
            stored = _StoredPath(sound, text, _parts_of(text), bool(is_current))
            name = stored.parts[-1]
            for key in {name, name.rpartition(".")[0]}:
                index[key].append(stored)
        return index


def _is_network(path: str) -> bool:
    """Such a path is never looked up: that could take long, and would contact its host."""
    return path.startswith(("//", "\\\\"))


def _as_exported(stored_path: bytes) -> str:
    return os.fsdecode(stored_path).encode(errors="backslashreplace").decode()


def _parts_of(path: str) -> Parts:
    """Its folders and name, without differences of case, spacing or Unicode form."""
    plain = " ".join(unicodedata.normalize("NFC", path).casefold().split())
    return tuple(part for part in _SEPARATOR.split(plain) if part not in ("", "."))


def _ends_with(parts: Parts, end: Parts) -> bool:
    return not end or parts[-len(end) :] == end

"""Match a name in a table to a file, whatever its slashes, case or extension."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

from act_core.audio.files.discovery import AUDIO_EXTENSIONS, find_recordings


class NameIndex:
    """Finds the file name that a table's name refers to."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for name in names:
            self._by_stem[_stem(name).casefold()].append(name)

    def with_same_stem(self, name: str) -> list[str]:
        return self._by_stem.get(_stem(name).casefold(), [])

    def find(self, names: Sequence[str]) -> str | None:
        """The match of the first of `names` that has one. A tie between matches is a LookupError."""
        for name in names:
            candidates = self.with_same_stem(name)
            ranks = [_match_rank(name, candidate) for candidate in candidates]
            top = max(ranks, default=None)
            best = [candidate for candidate, rank in zip(candidates, ranks, strict=True) if rank == top]
            if len(best) > 1:
                raise LookupError(f"{name} could be {best[0]} or {best[1]}")
            if best:
                return best[0]
        return None


class AudioFinder:
    def __init__(self, root: Path) -> None:
        self._root = root

    def find(self, names: Sequence[str]) -> Path:
        direct = self._root / names[0].replace("\\", "/")
        if os.path.isfile(direct):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
            return direct
        if found := self._index.find(names):
            return Path(found)
        raise LookupError(f"{' or '.join(names[:2])} was not found under {self._root}")

    @cached_property
    def _index(self) -> NameIndex:
        return NameIndex(find_recordings([self._root]))


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(unicodedata.normalize("NFC", " ".join(name.split())).replace("\\", "/"))


def _stem(name: str) -> str:
    path = _path(name)
    return path.stem if path.suffix[1:].lower() in AUDIO_EXTENSIONS else path.name


def _match_rank(wanted: str, candidate: str) -> tuple[int, bool, bool]:
    """Folders in common count first, then the same case, then the same extension."""
    shared_folders = 0
    for one, other in zip(_folders_upwards(wanted), _folders_upwards(candidate), strict=False):
        if one != other:
            break
        shared_folders += 1
    same_case = _stem(wanted) == _stem(candidate)
    same_extension = _path(wanted).suffix.lower() == _path(candidate).suffix.lower()
    return shared_folders, same_case, same_extension


def _folders_upwards(name: str) -> list[str]:
    return str(_path(name).parent).casefold().split("/")[::-1]

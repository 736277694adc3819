"""Find the checksum manifest that lists a file. Writing to the file, or renaming it, would fail its check."""

import csv
import html
import json
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePath, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from act_core.text import decode_text

_ALGORITHMS = r"md5 | sha-?(1|224|256|384|512|3)? | b2 | b3 | blake[23]b? | xxh(32|64|128|3)? | crc(32)?"
_MANIFEST_NAME = re.compile(
    rf"""
    .*\.(({_ALGORITHMS})(sums?)? | sfv | ffp | exf | mhl | hash | cksum | checksums?)(\.(txt|asc))?
    | (.*[^a-z])?({_ALGORITHMS} | checksum | hash(es|deep)? | fixity | manifest)(s | sums?)?
      ([^a-z.][^.]*)? (\.\d+)* (\.(txt|asc|csv|tsv|xml|json))?
    | inventory\.json  # OCFL
    | .*_files\.xml  # the Internet Archive
    """,
    re.VERBOSE | re.IGNORECASE,
)
# The manifests in these list the files of the folder above.
_MANIFEST_FOLDER = re.compile(
    rf"ascmhl | metadata | fixity | (checksum|manifest)s? | {_ALGORITHMS}", re.VERBOSE | re.IGNORECASE
)
_MAX_DEPTH = 64
_MAX_LINE_LENGTH = 5_000  # more than the longest path and digest
_DIGEST = r"[0-9a-fA-F]{8,}"
_LINE_FORMATS = [
    re.compile(rf"\\?(?:XXH3_)?{_DIGEST}[ \t]+\*?(.+)"),  # md5sum, sha256sum and BagIt
    re.compile(rf"\\?[\w-]+ ?\((.+)\) ?= ?{_DIGEST}"),  # BSD and OpenSSL
    re.compile(rf"(.+?)[ \t:]+{_DIGEST}"),  # SFV and FLAC fingerprints
    re.compile(rf"{_DIGEST} \?\w+\*(.+)"),  # ExactFile
    re.compile(rf"\w+[ \t]+{_DIGEST}[ \t]+(.+)"),  # PowerShell's Get-FileHash
]
_XML_PATH = re.compile(r"<(?:file|path|filename)\b[^<>]*>([^<]+)<", re.IGNORECASE)
_CERTUTIL_HEADING = re.compile(r"\w+ hash of (?:file )?(.+):")  # the digest is on the next line
_QUOTED = re.compile(r'''"(?:[^"\\\n]|\\.)*"''')
_LONG_DIGEST = re.compile(r"[0-9a-fA-F]{32}")


class _Entry(NamedTuple):
    manifest: Path
    path: PurePosixPath  # as the manifest gives it


_Index = dict[tuple[str, ...], list[_Entry]]


class Manifests:
    """It reads each folder's manifests once, so use one for one preview."""

    def __init__(self) -> None:
        self._index_of = cache(_index)

    def listing(self, path: str) -> Path | None:
        """A manifest that lists the file, in its folder or in any folder above."""
        for file in dict.fromkeys([Path(path), Path(os.path.realpath(path))]):
            for folder in file.parents:
                if entry := _find(self._index_of(folder), file, folder):
                    return entry.manifest
        return None


def _find(index: _Index, file: Path, folder: Path) -> _Entry | None:
    if not index:
        return None
    relative = file.relative_to(folder)
    for spelling in (relative, relative.with_suffix("")):  # take.md5 may hold only the digest of take.wav
        parts = _comparable(spelling)
        for entry in index.get(parts) or index.get(_ascii_only(parts), []):
            listed = folder / entry.path
            is_another_file = os.path.isfile(listed) and not os.path.samefile(listed, file)  # noqa: PTH113, PTH121
            if entry.path.is_absolute() or not is_another_file:
                return entry
    return None


def _index(folder: Path) -> _Index:
    """The entries of a folder's manifests, under every ending of their paths.

    A manifest may have been made from another folder, or before the files were moved.
    """
    index = defaultdict(list)
    for place in (folder, *_named_in(folder, _MANIFEST_FOLDER)):
        for manifest in filter(os.path.isfile, _named_in(place, _MANIFEST_NAME)):
            for parts, entry in _entries_of(manifest, folder):
                for start in range(len(parts)):
                    index[parts[start:]].append(entry)
    return index


def _entries_of(manifest: Path, folder: Path) -> Iterator[tuple[tuple[str, ...], _Entry]]:
    try:
        data = manifest.read_bytes()
    except OSError:
        return
    text = decode_text(data)
    is_legacy_encoding = not data.endswith(text.encode()) and b"\0" not in data
    for listed in _listed_paths(text, manifest):
        for spelling in {listed, unquote(listed)}:  # BagIt encodes some characters
            path = PurePosixPath(spelling.strip().replace("\\", "/"))
            parts = _comparable(path)[-_MAX_DEPTH:]
            yield parts, _Entry(manifest, path)
            # A few file names are too little text for the encoding to be detected with certainty.
            if is_legacy_encoding and not os.path.lexists(folder / path):
                yield _ascii_only(parts), _Entry(manifest, path)


def _named_in(folder: Path, pattern: re.Pattern[str]) -> list[Path]:
    try:
        with os.scandir(folder) as found:
            return sorted(Path(one) for one in found if pattern.fullmatch(one.name))
    except OSError:
        return []


def _listed_paths(text: str, manifest: Path) -> Iterator[str]:
    if text.lstrip().startswith("<"):
        attributes = [quoted.strip('"') for quoted in _quoted_if_checksummed(text)]
        yield from map(html.unescape, _XML_PATH.findall(text) + attributes)
    elif manifest.suffix.lower() == ".json":
        for quoted in _quoted_if_checksummed(text):
            with suppress(ValueError):
                yield json.loads(quoted)
    else:
        yield from _paths_in_lines(text, manifest)


def _quoted_if_checksummed(text: str) -> list[str]:
    """Many files called "manifest" list recordings without any checksums."""
    return _QUOTED.findall(text) if _LONG_DIGEST.search(text) else []


def _paths_in_lines(text: str, manifest: Path) -> Iterator[str]:
    for line in map(str.strip, text.splitlines()):
        if len(line) > _MAX_LINE_LENGTH:
            continue
        if heading := _CERTUTIL_HEADING.fullmatch(line):
            yield heading[1]
        if not re.search(_DIGEST, line):
            continue
        if re.fullmatch(_DIGEST, line):  # it is for the file that the manifest is named after
            yield manifest.stem
        yield from (match[1] for pattern in _LINE_FORMATS if (match := pattern.fullmatch(line)))
        for delimiter in ",;\t":  # a table, such as hashdeep's
            if delimiter in line:
                yield from next(csv.reader([line], delimiter=delimiter))


def _comparable(path: PurePath) -> tuple[str, ...]:
    return tuple(unicodedata.normalize("NFC", part).casefold() for part in path.parts)


def _ascii_only(parts: tuple[str, ...]) -> tuple[str, ...]:
    """Each run of other characters becomes a slash, which no name can contain."""
    return tuple(re.sub(r"[^\0-\x7f]+", "/", part) for part in parts)

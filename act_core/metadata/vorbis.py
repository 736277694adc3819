"""A block of Vorbis comments, as FLAC and Ogg files hold it. Unchanged comments keep their bytes."""

import io
import struct
from collections.abc import Iterator

from act_core.metadata import entries
from act_core.metadata.binary import MAX_ENTRIES
from act_core.metadata.entries import Entry
from act_core.metadata.fields import Changes, Description, changes_under, decode, encode, prefixed

EMPTY = bytes(8)  # no vendor and no comments
_PICTURES = ("METADATA_BLOCK_PICTURE", "COVERART")


def fit(description: Description) -> dict[str, str]:
    texts = {
        "DESCRIPTION": description.caption,
        "KEYWORDS": description.keywords,
        "MACHINE_MADE": description.provenance,
    }
    return prefixed("Vorbis", texts)


class VorbisComments:
    def __init__(self, raw: bytes) -> None:
        stream = io.BytesIO(raw)
        self._vendor = _read_counted(stream)
        count = int.from_bytes(stream.read(4), "little")
        if count > MAX_ENTRIES:
            raise ValueError("its Vorbis comments are damaged")
        self._entries = [_entry(_read_counted(stream)) for _ in range(count)]
        self._after = stream.read()  # a framing bit, padding, or Opus's binary data

    def fields(self) -> dict[str, str]:
        return prefixed("Vorbis", entries.texts_of(self._entries))

    def with_changes(self, changes: Changes) -> bytes:
        comments = entries.with_changes(self._entries, changes_under("Vorbis", changes), _render)
        count = struct.pack("<I", len(comments))
        return b"".join([_counted(self._vendor), count, *map(_counted, comments), self._after])

    def unchanged_bytes(self, changes: Changes) -> Iterator[bytes]:
        yield self._vendor
        yield from entries.unchanged(self._entries, changes_under("Vorbis", changes))
        yield self._after


def _entry(comment: bytes) -> Entry:
    key, _, value = comment.partition(b"=")
    name = key.decode("ascii", "replace").upper()
    return Entry(name, "" if name in _PICTURES else decode(value), comment)


def _render(name: str, values: list[str]) -> list[bytes]:
    return [encode(f"{name}={value}") for value in values]


def _counted(raw: bytes) -> bytes:
    return struct.pack("<I", len(raw)) + raw


def _read_counted(stream: io.BytesIO) -> bytes:
    prefix = stream.read(4)
    length = int.from_bytes(prefix, "little")
    raw = stream.read(length)
    if len(prefix) < 4 or len(raw) < length:
        raise ValueError("its Vorbis comments are damaged")
    return raw

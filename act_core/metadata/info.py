"""The `LIST` chunk of type `INFO` in a WAV file."""

import struct
from collections.abc import Iterator

from act_core.metadata import entries, riff
from act_core.metadata.entries import Entry
from act_core.metadata.fields import Changes, decode, encode

EMPTY = b"INFO"


class InfoChunk:
    def __init__(self, body: bytes) -> None:
        self._entries = list(_entries_of(body))

    def texts(self) -> dict[str, str]:
        return entries.texts_of(self._entries)

    def with_changes(self, changes: Changes) -> bytes:
        return EMPTY + b"".join(entries.with_changes(self._entries, changes, _render))

    def unchanged_bytes(self, changes: Changes) -> Iterator[bytes]:
        return entries.unchanged(self._entries, changes)


def _entries_of(body: bytes) -> Iterator[Entry]:
    position = len(EMPTY)
    content_end = len(body.rstrip(b"\0"))
    while position < content_end:
        name, length = struct.unpack("<4sI", body[position : position + 8].ljust(8, b"\xff"))
        end = position + 8 + length
        if end > len(body) or not name.strip().isalnum():
            raise ValueError("its INFO chunk is damaged")
        text = decode(body[position + 8 : end].partition(b"\0")[0])
        if length % 2 and not body[end : end + 1].isalnum():  # the pad may be any byte, or absent
            end += 1
        raw = body[position:end]
        yield Entry(name.decode(), text, raw + b"\0" * (len(raw) % 2))
        position = end


def _render(name: str, values: list[str]) -> list[bytes]:
    return [riff.pack(name.encode(), encode(value) + b"\0") for value in values]

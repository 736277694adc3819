"""The text of an AIFF file, which is written to its ID3 chunk."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from act_core.metadata import id3, other_chunks, xmp
from act_core.metadata.binary import MAX_ENTRIES, blocks, read_at, size_of
from act_core.metadata.container import Container
from act_core.metadata.entries import Entry, texts_of
from act_core.metadata.fields import Changes, Description, changes_under, decode, prefixed
from act_core.metadata.outer_tags import read_outer_tags
from act_core.metadata.riff import FORM_HEADER_BYTES, Chunk, body_of, is_chunk_header, is_id3v1_at

_TEXT_CHUNKS = (b"NAME", b"AUTH", b"(c) ", b"ANNO")
_XMP_APPLICATION = b"XMP "
_MAX_FORM_BYTES = 0xFFFFFFFF


def is_aiff(start: bytes) -> bool:
    return start[:4] == b"FORM" and start[8:12] in (b"AIFF", b"AIFC")


class AiffFile(Container):
    def __init__(self, path: Path, file: BinaryIO) -> None:
        super().__init__(path)
        self._size = size_of(file)
        chunks = _chunks_of(file)
        self._form_end = chunks[-1].end if chunks else FORM_HEADER_BYTES
        tagged = [chunk for chunk in chunks if chunk.name.upper() == b"ID3 "]
        self._chunk = tagged[0] if tagged else Chunk(b"ID3 ", self._form_end, 0, self._form_end)
        self._tag = id3.Id3Tag(body_of(file, self._chunk) or id3.EMPTY)
        self.stored = prefixed("AIFF", texts_of(_own_entries(file, chunks)))
        self.stored |= _xml_texts(file, chunks) | read_outer_tags(file, [])
        self.stored |= prefixed("ID3", self._tag.texts())
        if len(tagged) > 1:
            self.refusal = f"it has {len(tagged)} ID3 chunks"
        elif is_id3v1_at(file, self._form_end):
            self.refusal_of_new_text = "it ends with an ID3v1 tag, which new text would hide"
        elif self._form_end != self._size:
            self.refusal = "its chunks do not add up to its length, so its header may be unfinished"

    def fit(self, description: Description, *, replace: bool = False) -> dict[str, str]:
        return prefixed("ID3", id3.fit(description))

    def write(self, copy: BinaryIO, changes: Changes) -> None:
        tag = self._tag.with_changes(changes_under("ID3", changes))
        with self.path.open("rb") as file:
            copy.writelines(blocks(file, 0, self._chunk.start))
            copy.write(b"\0" * (self._chunk.start % 2))  # a last chunk often lacks its pad byte
            if tag:
                copy.write(self._chunk.name + struct.pack(">I", len(tag)) + tag + b"\0" * (len(tag) % 2))
            copy.writelines(blocks(file, self._chunk.end, self._size))
        form_size = copy.tell() - (self._size - self._form_end) - 8
        if form_size > _MAX_FORM_BYTES:
            raise ValueError("it would pass the 4 GiB that an AIFF file can hold")
        copy.seek(4)
        copy.write(struct.pack(">I", form_size))

    def unchanged_bytes(self, changes: Changes) -> Iterator[bytes]:
        yield from self._tag.unchanged_bytes(changes_under("ID3", changes))
        with self.path.open("rb") as file:
            yield from blocks(file, 8, self._chunk.start)
            yield b"\0" * (self._chunk.start % 2)
            yield from blocks(file, self._chunk.end, self._size)


def _chunks_of(file: BinaryIO) -> list[Chunk]:
    size = size_of(file)
    chunks: list[Chunk] = []
    position = FORM_HEADER_BYTES
    while len(chunks) < MAX_ENTRIES and is_chunk_header(header := read_at(file, position, 8)):
        name, length = struct.unpack(">4sI", header)
        if position + 8 + length > size or is_id3v1_at(file, position):
            break
        end = min(position + 8 + length + length % 2, size)
        chunks.append(Chunk(name, position, length, end))
        position = end
    return chunks


def _own_entries(file: BinaryIO, chunks: list[Chunk]) -> Iterator[Entry]:
    """The text in AIFF's own chunks, which is only read."""
    for chunk in chunks:
        if chunk.name in _TEXT_CHUNKS:
            body = body_of(file, chunk)
            yield Entry(chunk.name.decode().strip(), decode(body.rstrip(b"\0")), body)
        elif chunk.name == b"COMT":
            yield from _comments(body_of(file, chunk))


def _xml_texts(file: BinaryIO, chunks: list[Chunk]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for chunk in chunks:
        if chunk.name == b"iXML":
            texts |= other_chunks.texts_of(chunk.name, body_of(file, chunk))
        elif chunk.name == b"APPL" and read_at(file, chunk.start + 8, 4) == _XMP_APPLICATION:
            texts |= prefixed("XMP", xmp.texts_of(body_of(file, chunk).removeprefix(_XMP_APPLICATION)))
    return texts


def _comments(body: bytes) -> Iterator[Entry]:
    position = 2  # after their count
    while position + 8 <= len(body):
        _time, marker, length = struct.unpack_from(">IhH", body, position)
        raw = body[position + 8 : position + 8 + length]
        text = decode(raw.rstrip(b"\0"))
        # Logic signs every file with a comment, which describes no sound.
        is_description = not marker and not text.startswith("Creator:")
        yield Entry("COMT" if is_description else "COMT (other)", text, raw)
        position += 8 + length + length % 2

"""The text of a FLAC file, which is written to its block of Vorbis comments."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from act_core.metadata import id3, other_chunks, vorbis
from act_core.metadata.binary import MAX_ENTRIES, blocks, read_at, size_of
from act_core.metadata.container import Container
from act_core.metadata.fields import Changes, Description
from act_core.metadata.outer_tags import read_outer_tags

SIGNATURE = b"fLaC"
BLOCK_HEADER_BYTES = 4
# The types of blocks.
_APPLICATION = 2
_COMMENTS = 4
_IS_LAST = 0x80
_MAX_BLOCK_BYTES = 0xFFFFFF


class _Block(NamedTuple):
    kind: int
    start: int  # of its body
    end: int


def block_header(first_byte: int, length: int) -> bytes:
    if length > _MAX_BLOCK_BYTES:
        raise ValueError("its comments would pass the 16 MiB that FLAC allows")
    return bytes([first_byte]) + length.to_bytes(3, "big")


class FlacFile(Container):
    def __init__(self, path: Path, file: BinaryIO) -> None:
        super().__init__(path)
        id3_tags = id3.read_leading_tags(file)
        self._size = size_of(file)
        self._blocks_start = sum(map(len, id3_tags)) + len(SIGNATURE)
        self._blocks = _blocks_of(file, self._blocks_start)
        found = [block for block in self._blocks if block.kind == _COMMENTS]
        self._comment_block = found[0] if found else None
        raw = read_at(file, found[0].start, found[0].end - found[0].start) if found else vorbis.EMPTY
        self._comments = vorbis.VorbisComments(raw)
        self.stored = self._comments.fields() | read_outer_tags(file, id3_tags)
        self.stored |= _kept_wave_texts(file, self._blocks)
        if len(found) > 1:
            self.refusal = f"it has {len(found)} blocks of Vorbis comments"

    def fit(self, description: Description, *, replace: bool = False) -> dict[str, str]:
        return vorbis.fit(description)

    def write(self, copy: BinaryIO, changes: Changes) -> None:
        comments = self._comments.with_changes(changes)
        comment_block = self._comment_block or _Block(_COMMENTS, 0, 0)
        layout = self._blocks if self._comment_block else [self._blocks[0], comment_block, *self._blocks[1:]]
        with self.path.open("rb") as file:
            copy.writelines(blocks(file, 0, self._blocks_start))
            for block in layout:
                is_comments = block is comment_block
                body = comments if is_comments else read_at(file, block.start, block.end - block.start)
                last = _IS_LAST if block is layout[-1] else 0
                copy.write(block_header(block.kind | last, len(body)) + body)
            copy.writelines(blocks(file, self._blocks[-1].end, self._size))

    def unchanged_bytes(self, changes: Changes) -> Iterator[bytes]:
        yield from self._comments.unchanged_bytes(changes)
        with self.path.open("rb") as file:
            yield from blocks(file, 0, self._blocks_start)
            for block in self._blocks:
                if block is not self._comment_block:
                    yield bytes([block.kind])
                    yield from blocks(file, block.start, block.end)
            yield from blocks(file, self._blocks[-1].end, self._size)


def _kept_wave_texts(file: BinaryIO, found: list[_Block]) -> dict[str, str]:
    """`flac --keep-foreign-metadata` keeps each chunk of the WAV file in a block of its own."""
    texts: dict[str, str] = {}
    for block in found:
        if block.kind == _APPLICATION and read_at(file, block.start, 4) == b"riff":
            chunk = read_at(file, block.start, block.end - block.start).removeprefix(b"riff")
            texts |= other_chunks.texts_of(chunk[:4], chunk[8:])
    return texts


def _blocks_of(file: BinaryIO, position: int) -> list[_Block]:
    size = size_of(file)
    found: list[_Block] = []
    while len(found) < MAX_ENTRIES:
        header = read_at(file, position, BLOCK_HEADER_BYTES)
        start = position + BLOCK_HEADER_BYTES
        position = start + int.from_bytes(header[1:], "big")
        if position > size:
            break
        found.append(_Block(header[0] & ~_IS_LAST, start, position))
        if header[0] & _IS_LAST:
            return found
    raise ValueError("its FLAC metadata is damaged")

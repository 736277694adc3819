"""Read parts of a file, a block at a time where they may be large."""

import io
from collections.abc import Iterator
from typing import BinaryIO

MAX_TAG_BYTES = 64 << 20
MAX_ENTRIES = 100_000  # chunks, frames or boxes
_BLOCK_BYTES = 1 << 20


def size_of(file: BinaryIO) -> int:
    return file.seek(0, io.SEEK_END)


def read_at(file: BinaryIO, position: int, count: int) -> bytes:
    if count > MAX_TAG_BYTES:
        raise ValueError(f"it has a block of metadata over {MAX_TAG_BYTES >> 20} MiB")
    file.seek(position)
    return file.read(count)


def blocks(file: BinaryIO, start: int, end: int) -> Iterator[bytes]:
    for position in range(start, end, _BLOCK_BYTES):
        count = min(_BLOCK_BYTES, end - position)
        block = read_at(file, position, count)
        if len(block) < count:
            raise ValueError("it shrank while it was being read")
        yield block

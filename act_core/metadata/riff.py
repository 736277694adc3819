"""The chunks of a WAV or RF64 file: where they lie, and a copy with some of them exchanged."""

import io
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import BinaryIO

MAX_CHUNKS = 100_000
MAX_TEXT_BYTES = 64 << 20
IN_DS64 = 0xFFFFFFFF
_BLOCK = 1 << 20


@dataclass(frozen=True)
class Chunk:
    name: bytes
    start: int  # of its header
    size: int
    end: int  # after its pad byte, if it has one


@dataclass(frozen=True)
class Layout:
    chunks: tuple[Chunk, ...]
    size: int  # of the file, which may go on after its last chunk
    is_rf64: bool

    def named(self, name: bytes) -> list[Chunk]:
        return [chunk for chunk in self.chunks if chunk.name == name]


def is_wave(start: bytes) -> bool:
    return start[:4] in (b"RIFF", b"RF64", b"BW64") and start[8:12] == b"WAVE"


def parse(file: BinaryIO) -> Layout:
    """Raises ValueError unless every byte is accounted for, since a guess could bury audio."""
    size = file.seek(0, io.SEEK_END)
    if not is_wave(start := _read(file, 0, 12)):
        raise ValueError("it is not a WAV file")
    declared, large = 8 + int.from_bytes(start[4:8], "little"), dict[bytes, int]()
    if is_rf64 := start[:4] != b"RIFF":
        declared, large = _read_ds64(file)

    chunks: list[Chunk] = []
    position = 12
    while _is_header(header := _read(file, position, 8)) and len(chunks) < MAX_CHUNKS:
        name, length = struct.unpack("<4sI", header)
        length = large.get(name, length) if length == IN_DS64 else length
        if (end := position + 8 + length) > size:
            if position >= declared and name != b"data":
                break  # not a chunk: something that was appended, such as an ID3v1 tag
            raise ValueError(f"its {name.decode().strip()!r} chunk is cut short, or larger than the file")
        unpadded = end == size or (
            _is_header(_read(file, end, 8)) and not _is_header(_read(file, end + 1, 8))
        )
        chunks.append(Chunk(name, position, length, position := end + (length % 2 and not unpadded)))

    layout = Layout(tuple(chunks), size, is_rf64)
    if len(layout.named(b"data")) != 1 or not layout.named(b"fmt "):
        raise ValueError("its header is damaged: it needs a 'fmt' chunk and one 'data' chunk")
    unfinished = chunks[-1].name == b"data" and not chunks[-1].size and position < size
    if unfinished or min(declared, size) - position >= 8 or size - position >= 1 << 31:
        raise ValueError("its chunks do not add up to its length, so its header may be unfinished")
    return layout


def body_of(file: BinaryIO, chunk: Chunk, most: int | None = None) -> bytes:
    if most is None and chunk.size > MAX_TEXT_BYTES:
        raise ValueError(f"its {chunk.name.decode()!r} chunk is too large to be text")
    return _read(file, chunk.start + 8, min(chunk.size, most or chunk.size))


def blocks(file: BinaryIO, start: int, end: int) -> Iterator[bytes]:
    for position in range(start, end, _BLOCK):
        if len(block := _read(file, position, min(_BLOCK, end - position))) < min(_BLOCK, end - position):
            raise ValueError("it shrank while it was being read")
        yield block


def pack(name: bytes, body: bytes) -> bytes:
    return struct.pack("<4sI", name, len(body)) + body + b"\0" * (len(body) % 2)


def copy(
    source: BinaryIO,
    layout: Layout,
    target: BinaryIO,
    replaced: Mapping[Chunk, bytes],
    added: Sequence[bytes],
) -> None:
    """`replaced` and `added` hold packed chunks. New ones go before the audio, where every reader looks."""
    grown = sum(map(len, added)) + sum(len(new) - (old.end - old.start) for old, new in replaced.items())
    riff_size = layout.chunks[-1].end + grown - 8
    if riff_size >= IN_DS64 and not layout.is_rf64:
        raise ValueError("it would pass the 4 GiB that a WAV file can hold")
    target.write(_read(source, 0, 12))
    for chunk in layout.chunks:
        target.writelines(added if chunk.name == b"data" else ())
        target.writelines([replaced[chunk]] if chunk in replaced else blocks(source, chunk.start, chunk.end))
    target.writelines(blocks(source, layout.chunks[-1].end, layout.size))
    target.seek(20 if layout.is_rf64 else 4)
    target.write(riff_size.to_bytes(8 if layout.is_rf64 else 4, "little"))
    if layout.is_rf64:
        target.seek(4)
        target.write(IN_DS64.to_bytes(4, "little"))


def _read_ds64(file: BinaryIO) -> tuple[int, dict[bytes, int]]:
    """RF64's true sizes: the file's, and those of its large chunks."""
    fixed = _read(file, 12, 36)
    if len(fixed) < 36 or fixed[:4] != b"ds64" or int.from_bytes(fixed[4:8], "little") < 28:
        raise ValueError("it is RF64, but does not begin with a whole 'ds64' chunk")
    length, riff_size, data_size, _, count = struct.unpack("<4xIQQQI", fixed)
    table = _read(file, 48, 12 * min(count, (length - 28) // 12, MAX_CHUNKS))
    return 8 + riff_size, {
        **dict(struct.iter_unpack("<4sQ", table[: len(table) // 12 * 12])),
        b"data": data_size,
    }


def _is_header(header: bytes) -> bool:
    return len(header) == 8 and all(32 <= byte < 127 for byte in header[:4])


def _read(file: BinaryIO, position: int, count: int) -> bytes:
    file.seek(position)
    return file.read(count)

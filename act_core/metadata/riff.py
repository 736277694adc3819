"""The chunks of a WAV or RF64 file: where they lie, a copy with some exchanged, and a new file."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import BinaryIO

from act_core.metadata.binary import MAX_ENTRIES, blocks, read_at, size_of
from act_core.metadata.outer_tags import ID3V1_BYTES

FORM_HEADER_BYTES = 12
DS64_FILE_SIZE_END = 16  # within the ds64 chunk, whose first field is the size of the file
_SIZE_IS_IN_DS64 = 0xFFFFFFFF
_LARGEST_RIFF_BYTES = 0xFFFFFFFE
_DS64_FIXED_BYTES = 28
_DS64_ROW_BYTES = 12
_APPENDED_TAGS = (b"TAG", b"ID3", b"APETAGEX")
_MAX_PADDING_BYTES = 1 << 16  # recorders fill up a disk's last cluster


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
    damage: str  # why some bytes are not accounted for, if so. Writing could then bury audio.

    def named(self, name: bytes) -> list[Chunk]:
        return [chunk for chunk in self.chunks if chunk.name == name]


def is_wave(start: bytes) -> bool:
    return start[:4] in (b"RIFF", b"RF64", b"BW64") and start[8:12] == b"WAVE"


def is_chunk_header(header: bytes) -> bool:
    return len(header) == 8 and all(32 <= byte < 127 for byte in header[:4])


def is_id3v1_at(file: BinaryIO, position: int) -> bool:
    """Such a tag ends the file, and with a short title it looks like a chunk."""
    return size_of(file) - position == ID3V1_BYTES and read_at(file, position, 3) == b"TAG"


def parse(file: BinaryIO, offset: int = 0) -> Layout:
    """`offset` is where the RIFF header begins."""
    size = size_of(file)
    form_header = read_at(file, offset, FORM_HEADER_BYTES)
    if not is_wave(form_header):
        raise ValueError("it is not a WAV file")
    position = offset + FORM_HEADER_BYTES
    is_rf64 = not form_header.startswith(b"RIFF")
    large_sizes = _read_ds64(file, position) if is_rf64 else {}

    chunks: list[Chunk] = []
    while len(chunks) < MAX_ENTRIES and is_chunk_header(header := read_at(file, position, 8)):
        if is_id3v1_at(file, position):
            break
        name, length = struct.unpack("<4sI", header)
        if length == _SIZE_IS_IN_DS64:
            length = large_sizes.get(name, length)
        end = position + 8 + length
        if end > size:
            break
        if length % 2 and _has_pad_byte(file, end, size):
            end += 1
        chunks.append(Chunk(name, position, length, end))
        position = end
    return Layout(tuple(chunks), size, is_rf64, _find_damage(file, chunks, position))


def body_of(file: BinaryIO, chunk: Chunk) -> bytes:
    return read_at(file, chunk.start + 8, chunk.size)


def pack(name: bytes, body: bytes) -> bytes:
    return struct.pack("<4sI", name, len(body)) + body + b"\0" * (len(body) % 2)


def copy(
    source: BinaryIO,
    layout: Layout,
    target: BinaryIO,
    replaced: Mapping[Chunk, bytes],
    added: Sequence[bytes],
) -> None:
    """`replaced` and `added` hold packed chunks.

    New ones go before the audio, where every reader looks. They also go before any list, because FFmpeg
    shows the last date that it finds, and a new bext's must not hide the one in INFO.
    """
    growth = sum(map(len, added)) + sum(len(new) - (old.end - old.start) for old, new in replaced.items())
    riff_size = layout.chunks[-1].end + growth - 8
    if riff_size >= _SIZE_IS_IN_DS64 and not layout.is_rf64:
        raise ValueError("it would pass the 4 GiB that a WAV file can hold")
    after_added = next(chunk for chunk in layout.chunks if chunk.name in (b"data", b"LIST"))

    target.write(read_at(source, 0, FORM_HEADER_BYTES))
    for chunk in layout.chunks:
        if chunk is after_added:
            target.writelines(added)
        if chunk in replaced:
            target.write(replaced[chunk])
        else:
            target.writelines(blocks(source, chunk.start, chunk.end))
    target.writelines(blocks(source, layout.chunks[-1].end, layout.size))

    target.seek(4)
    target.write(struct.pack("<I", _SIZE_IS_IN_DS64 if layout.is_rf64 else riff_size))
    if layout.is_rf64:
        target.seek(FORM_HEADER_BYTES + 8)
        target.write(struct.pack("<Q", riff_size))


def write(target: BinaryIO, fmt: bytes, chunks: Iterable[bytes], samples: Iterable[bytes]) -> None:
    """A new file from the body of its `fmt ` chunk, other packed chunks and its audio. RF64 if it must be."""
    target.seek(FORM_HEADER_BYTES)
    target.writelines([pack(b"JUNK", bytes(_DS64_FIXED_BYTES)), pack(b"fmt ", fmt), *chunks])  # room for ds64
    data_start = target.tell()
    target.seek(data_start + 8)
    target.writelines(samples)
    data_size = target.tell() - data_start - 8
    target.write(b"\0" * (data_size % 2))
    riff_size = target.tell() - 8

    target.seek(0)
    if riff_size > _LARGEST_RIFF_BYTES:
        frames = data_size // int.from_bytes(fmt[12:14], "little")
        target.write(struct.pack("<4sI4s", b"RF64", _SIZE_IS_IN_DS64, b"WAVE"))
        target.write(pack(b"ds64", struct.pack("<QQQI", riff_size, data_size, frames, 0)))
        data_size = _SIZE_IS_IN_DS64
    else:
        target.write(struct.pack("<4sI4s", b"RIFF", riff_size, b"WAVE"))
    target.seek(data_start)
    target.write(struct.pack("<4sI", b"data", data_size))


def _has_pad_byte(file: BinaryIO, end: int, size: int) -> bool:
    """Some programs omit the byte that should follow a chunk of odd length."""
    if end == size:
        return False
    return not is_chunk_header(read_at(file, end, 8)) or is_chunk_header(read_at(file, end + 1, 8))


def _find_damage(file: BinaryIO, chunks: list[Chunk], end: int) -> str:
    if not _is_harmless_tail(file, chunks, end):
        return "its chunks do not add up to its length, so it is cut short or its header is unfinished"
    names = [chunk.name for chunk in chunks]
    if names.count(b"data") != 1 or b"fmt " not in names:
        return "its header is damaged: it needs a 'fmt' chunk and one 'data' chunk"
    return ""


def _is_harmless_tail(file: BinaryIO, chunks: list[Chunk], end: int) -> bool:
    """Whether the bytes after the last chunk are a tag or padding, and not audio that the header omits."""
    size = size_of(file)
    if end == size:
        return True
    if chunks and chunks[-1].name == b"data" and not chunks[-1].size:
        return False
    if size - end < 8 or read_at(file, end, 8).startswith(_APPENDED_TAGS):
        return True
    return size - end <= _MAX_PADDING_BYTES and not read_at(file, end, size - end).strip(b"\0")


def _read_ds64(file: BinaryIO, position: int) -> dict[bytes, int]:
    """The true sizes of an RF64 file's large chunks."""
    fixed = read_at(file, position, 8 + _DS64_FIXED_BYTES)
    length = int.from_bytes(fixed[4:8], "little")
    if not fixed.startswith(b"ds64") or min(length, len(fixed) - 8) < _DS64_FIXED_BYTES:
        raise ValueError("it is RF64, but does not begin with a whole 'ds64' chunk")
    _file_size, data_size, _sample_count, row_count = struct.unpack("<8xQQQI", fixed)
    row_count = min(row_count, (length - _DS64_FIXED_BYTES) // _DS64_ROW_BYTES, MAX_ENTRIES)
    table = read_at(file, position + len(fixed), row_count * _DS64_ROW_BYTES)
    whole_rows = table[: len(table) - len(table) % _DS64_ROW_BYTES]
    return {**dict(struct.iter_unpack("<4sQ", whole_rows)), b"data": data_size}

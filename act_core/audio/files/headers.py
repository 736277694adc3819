"""What a file's header gets wrong, found before a decoder trusts it."""

import io
import struct
from dataclasses import dataclass
from typing import BinaryIO

MAX_CHANNELS = 256
RATES_HZ = range(1_000, 768_001)
_MAX_CHUNKS = 1_000
_MAX_OGG_PAGE = 65_307


@dataclass(frozen=True)
class Header:
    needs_ffmpeg: bool = False
    wrong_length_at: int | None = None  # where the header gives a length that the audio outruns
    warning: str | None = None


def check_format(*, rate_hz: int, channels: int) -> None:
    if not 1 <= channels <= MAX_CHANNELS:
        raise ValueError(f"it claims {channels} channels, and 1 to {MAX_CHANNELS} can be read")
    if rate_hz not in RATES_HZ:
        raise ValueError(f"it claims a sample rate of {rate_hz} Hz, and 1 to 768 kHz can be read")


def inspect_header(file: BinaryIO) -> Header:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    start = file.read(32)
    if start[:4] == b"RIFF" and start[8:12] == b"WAVE":
        return _inspect_wav(file, size)
    if start[:4] == b"OggS":
        return _inspect_ogg(file, size, serial=start[14:18])
    # libsndfile stops early in FLAC and MP3 of unknown length, and at their first damaged frame.
    is_mpeg = len(start) > 1 and start[0] == 0xFF and start[1] >= 0xE0
    return Header(needs_ffmpeg=is_mpeg or start.startswith((b"fLaC", b"ID3")))


def _inspect_wav(file: BinaryIO, size: int) -> Header:
    position, compressed, found_audio = 12, False, False
    for _ in range(_MAX_CHUNKS):
        if (chunk := _chunk_at(file, position)) is None:
            break
        name, length = chunk
        end = position + 8 + length
        if name == "fmt " and len(fields := file.read(8)) == 8:
            codec, channels, rate_hz = struct.unpack("<HHI", fields)
            check_format(rate_hz=rate_hz, channels=channels)
            compressed = codec in (0x50, 0x55)  # MPEG audio
        elif name == "data":
            found_audio = True
            following = _chunk_at(file, end + length % 2)
            more_chunks = following is not None and end + 8 + following[1] <= size
            # A recorder that died leaves 0, a pipe leaves 0xFFFFFFFF, and past 4 GiB the length wraps.
            unfinished = (length == 0 and end < size and not more_chunks) or length == 0xFFFFFFFF
            if unfinished or size - end >= 1 << 32 or (size > 1 << 32 and end < size and not more_chunks):
                return Header(needs_ffmpeg=True, wrong_length_at=position + 4)
        elif end > size:
            problem = f"its {name.strip()!r} chunk claims to be larger than the file"
            if not found_audio:
                raise ValueError(problem)
            return Header(needs_ffmpeg=compressed, warning=problem)
        position = end + length % 2
    return Header(needs_ffmpeg=compressed)


def _chunk_at(file: BinaryIO, position: int) -> tuple[str, int] | None:
    file.seek(position)
    header = file.read(8)
    if len(header) < 8 or not all(32 <= byte < 127 for byte in header[:4]):
        return None
    return header[:4].decode(), int.from_bytes(header[4:], "little")


def _inspect_ogg(file: BinaryIO, size: int, *, serial: bytes) -> Header:
    file.seek(max(0, size - _MAX_OGG_PAGE))
    tail = file.read()
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]]):
        return Header(needs_ffmpeg=True, warning="the file ends in mid-stream; what is there was read")
    # Of several streams, chained or side by side, libsndfile would read only the first.
    return Header(needs_ffmpeg=page[14:18] != serial)

"""WAV, RF64, W64, AIFF and CAF: where the audio really ends, whatever length the header states.

A recorder that stops without warning leaves an earlier length, a program that writes to a pipe leaves a
placeholder, and past 4 GiB a WAV's length wraps around.
"""

import re
import struct
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

from act_core.audio.files.headers import check_format
from act_core.audio.files.raw_file import Part, RawFile
from act_core.audio.files.tag_blocks import skip_padding, skip_tags
from act_core.audio.stream import CUT_OFF

MAX_CHUNKS = 1_000
MAX_JUNK_BYTES = 4_096  # more than this after the stated end, in no chunk or tag, is audio
MAX_METADATA_BYTES = 1 << 20  # searched for chunks after audio of unknown length
MISSING_BYTES_ALLOWED = 8  # some writers count the chunk's header, or a pad byte that they leave out

_MPEG_CODECS = (0x50, 0x55)
_METADATA_CHUNK = re.compile(rb"LIST|id3 |ID3 |iXML|bext|axml|cue |smpl|_PMX|JUNK|MARK|COMT|ANNO|NAME|info")
_TEXT = re.compile(rb"\s*<[\t\n\r -~]{16}")
# As FFmpeg, SoX, arecord and GStreamer write them. SoX rounds down to whole frames.
_PLACEHOLDER_SIZES = (0x7F00_0000, 0x7FFF_0000, 0x7FFF_F000, 0x8000_0000, 0xFFFF_FFFF)


@dataclass(frozen=True)
class ChunkFormat:
    signature: re.Pattern[bytes]
    audio_chunk: bytes
    byte_order: Literal["little", "big"]
    first_chunk: int = 12
    name_bytes: int = 4
    size_bytes: int = 4
    alignment: int = 2
    sizes_count_header: bool = False
    is_one_chunk: bool = True  # the file itself has a name and a size

    @property
    def header_bytes(self) -> int:
        return self.name_bytes + self.size_bytes

    def pack_size(self, size: int) -> bytes:
        """A size that does not fit becomes all ones, which means "unknown"."""
        stated = size + (self.header_bytes if self.sizes_count_header else 0)
        return min(stated, 256**self.size_bytes - 1).to_bytes(self.size_bytes, self.byte_order)


WAV = ChunkFormat(re.compile(rb"(RIFF|RF64|BW64)....WAVE", re.DOTALL), b"data", "little")
RIFX = ChunkFormat(re.compile(rb"RIFX....WAVE", re.DOTALL), b"data", "big")
AIFF = ChunkFormat(re.compile(rb"FORM....AIF[FC]", re.DOTALL), b"SSND", "big")
W64 = ChunkFormat(
    re.compile(rb"riff\x2e\x91\xcf\x11"),
    b"data",
    "little",
    first_chunk=40,
    name_bytes=16,
    size_bytes=8,
    alignment=8,
    sizes_count_header=True,
)
CAF = ChunkFormat(
    re.compile(rb"caff\x00\x01\x00\x00"),
    b"data",
    "big",
    first_chunk=8,
    size_bytes=8,
    alignment=1,
    is_one_chunk=False,
)


def chunk_format_at(file: RawFile, position: int) -> ChunkFormat | None:
    start = file.read_at(position, 12)
    return next((kind for kind in (WAV, RIFX, AIFF, W64, CAF) if kind.signature.match(start)), None)


class _Chunk(NamedTuple):
    name: bytes
    start: int  # of its content
    size: int

    @property
    def end(self) -> int:
        return self.start + self.size

    @property
    def too_large(self) -> str:
        return f"its {self.name.decode().strip()!r} chunk claims to be larger than the file"


class ChunkParser:
    """Parses the stream that begins at `start` in a file."""

    def __init__(self, file: RawFile, start: int, kind: ChunkFormat) -> None:
        self._file = file
        self._start = start
        self._kind = kind
        self._ds64: _Chunk | None = None  # RF64's chunk of 64-bit sizes
        self._is_mpeg = False

    def find_part(self) -> Part:
        audio = self._find_audio()
        if audio is None:
            return self._part(self._file.size)  # a decoder may still make sense of it
        if _is_placeholder(audio.size) and not self._is_end(audio.end):
            return self._part_of_unstated_length(audio, search_from=audio.start)
        if audio.end > self._file.size:
            is_cut_off = audio.end > self._file.size + MISSING_BYTES_ALLOWED
            return self._part(self._file.size, warning=CUT_OFF if is_cut_off else None)
        if not self._is_end(audio.end, may_be_junk=audio.size > MAX_JUNK_BYTES):
            return self._part_of_unstated_length(audio, search_from=audio.end)
        end, overrun = self._skip_chunks(audio.end)
        if overrun and _METADATA_CHUNK.match(overrun.name):
            return self._part(end, warning=overrun.too_large)
        padding = self._file.read_at(end, self._padding_after(end))
        return self._part(end + len(padding) - len(padding.lstrip(b"\0")))

    def _part(self, end: int, *, warning: str | None = None) -> Part:
        return Part([range(self._start, end)], needs_ffmpeg=self._is_mpeg, warning=warning)

    def _find_audio(self) -> _Chunk | None:
        chunk = self._chunk_at(self._start + self._kind.first_chunk)
        for _ in range(MAX_CHUNKS):
            if chunk is None:
                break
            if chunk.name == self._kind.audio_chunk:
                if self._ds64:
                    size = int.from_bytes(self._file.read_at(self._ds64.start + 8, 8), "little")
                    return chunk._replace(size=size)
                return chunk
            if chunk.name == b"ds64":
                self._ds64 = chunk
            elif chunk.name == b"fmt " and self._kind is not RIFX:
                self._read_format(chunk)
            if chunk.end > self._file.size:
                raise ValueError(chunk.too_large)
            chunk = self._chunk_after(chunk.end)
        return None

    def _read_format(self, chunk: _Chunk) -> None:
        fields = self._file.read_at(chunk.start, 8)
        if len(fields) == 8:
            codec, channels, rate_hz = struct.unpack("<HHI", fields)
            check_format(rate_hz=rate_hz, channels=channels)
            self._is_mpeg = codec in _MPEG_CODECS

    def _is_end(self, position: int, *, may_be_junk: bool = False) -> bool:
        """Whether what follows `position` is anything but more audio."""
        if position > self._file.size:
            return False
        if may_be_junk and self._file.size - position <= MAX_JUNK_BYTES:
            return True
        chunk = self._chunk_after(position)
        if chunk and _METADATA_CHUNK.match(chunk.name):
            return True
        end, _ = self._skip_chunks(position)
        if chunk and end > chunk.end:  # samples can pass for one chunk by chance, but not for two in a row
            return True
        end = skip_padding(self._file, skip_tags(self._file, skip_padding(self._file, end)))
        is_text = _TEXT.match(self._file.read_at(end, 64))
        return end >= self._file.size or bool(is_text or chunk_format_at(self._file, end))

    def _skip_chunks(self, position: int) -> tuple[int, _Chunk | None]:
        """The end of the chunks that follow `position`, and any last one that overruns the file."""
        for _ in range(MAX_CHUNKS):
            chunk = self._chunk_after(position)
            if chunk is None or chunk.end > self._file.size:
                return position, chunk
            position = chunk.end
        return position, None

    def _part_of_unstated_length(self, audio: _Chunk, *, search_from: int) -> Part:
        end = self._find_end_of_audio(search_from)
        size = end - audio.start
        whole_size = end - self._start - self._kind.header_bytes
        corrections = {audio.start - self._kind.size_bytes - self._start: self._kind.pack_size(size)}
        if self._ds64:
            corrections = {self._ds64.start - self._start: struct.pack("<QQ", whole_size, size)}
        elif self._kind.is_one_chunk:
            corrections[self._kind.name_bytes] = self._kind.pack_size(whole_size)
        is_too_long_to_state = not self._ds64 and whole_size >= 256**self._kind.size_bytes
        return Part(
            [range(self._start, end)], corrections, needs_ffmpeg=self._is_mpeg or is_too_long_to_state
        )

    def _find_end_of_audio(self, search_from: int) -> int:
        """Where the next stream begins or the file ends, less any chunks of metadata just before that."""
        end = self._file.size
        if end - self._start < 1 << 32:  # a file so long is one recording, and would be slow to search
            offsets = self._file.find_all(self._file.read_at(self._start, 4), search_from)
            end = next((offset for offset in offsets if chunk_format_at(self._file, offset)), end)
        tail_start = max(search_from, end - MAX_METADATA_BYTES)
        matches = _METADATA_CHUNK.finditer(self._file.read_at(tail_start, end - tail_start))
        for match in islice(matches, MAX_CHUNKS):
            offset = tail_start + match.start()
            if end - self._kind.alignment < self._skip_chunks(offset)[0] <= end:
                return offset
        return end

    def _chunk_after(self, end: int) -> _Chunk | None:
        """The chunk after one that ends here. Some writers leave out the padding between them."""
        padding = self._padding_after(end)
        is_padded = not self._file.read_at(end, padding).strip(b"\0")
        chunk = self._chunk_at(end + padding)
        if is_padded or (chunk and chunk.end <= self._file.size):
            return chunk
        return self._chunk_at(end)

    def _padding_after(self, end: int) -> int:
        return (self._start - end) % self._kind.alignment

    def _chunk_at(self, position: int) -> _Chunk | None:
        kind = self._kind
        header = self._file.read_at(position, kind.header_bytes)
        if len(header) < kind.header_bytes or not re.match(rb"[ -~]{4}", header):
            return None
        if chunk_format_at(self._file, position):  # the next stream
            return None
        size = int.from_bytes(header[kind.name_bytes :], kind.byte_order)
        if kind.sizes_count_header:
            size = max(0, size - kind.header_bytes)
        return _Chunk(header[:4], position + kind.header_bytes, size)


def _is_placeholder(size: int) -> bool:
    return size >= 1 << 62 or any(abs(size - placeholder) < 256 for placeholder in _PLACEHOLDER_SIZES)

"""A file as bytes, and a part of it as the decoders see it. It is only ever read."""

import io
import os
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

SEARCH_BYTES = 1 << 18


@dataclass(frozen=True)
class Part:
    """The bytes of one stream. Most files have one, but files that were joined end to end have several."""

    ranges: Sequence[range]  # of the file, which are read as if they were adjacent
    corrections: Mapping[int, bytes] = field(default_factory=dict)  # to its header, by offset in the part
    needs_ffmpeg: bool = False
    warning: str | None = None

    @property
    def end(self) -> int:
        return self.ranges[-1].stop


class FileVersion(NamedTuple):
    path: str
    size: int
    modified_ns: int
    changed_ns: int


class RawFile(io.FileIO):
    def __init__(self, path: Path, checkpoint: Callable[[], None]) -> None:
        """`checkpoint` is called often during a long search. Raising from it cancels."""
        super().__init__(path)
        self.checkpoint = checkpoint
        status = os.fstat(self.fileno())
        self.size = status.st_size
        self.version = FileVersion(str(path.absolute()), self.size, status.st_mtime_ns, status.st_ctime_ns)
        self.extension = path.suffix.lower() if path.suffix[1:].isalnum() and path.suffix.isascii() else ""
        self.failure: OSError | None = None  # one that a decoder met

    def read_at(self, offset: int, count: int) -> bytes:
        if not 0 <= offset < self.size:
            return b""
        self.seek(offset)
        return self.read(count)

    def find_all(self, marker: bytes, start: int) -> Iterator[int]:
        for offset in range(start, self.size, SEARCH_BYTES):
            self.checkpoint()
            data = self.read_at(offset, SEARCH_BYTES + len(marker) - 1)
            index = data.find(marker)
            while index >= 0:
                yield offset + index
                index = data.find(marker, index + 1)

    def open_part(self, part: Part) -> io.BufferedReader:
        return io.BufferedReader(_PartReader(self, part))


class _PartReader(io.RawIOBase):
    """Never raises into a decoder's C code, which would print a traceback and carry on."""

    def __init__(self, file: RawFile, part: Part) -> None:
        self._file = file
        self._part = part
        self._starts = [0, *accumulate(map(len, part.ranges))]  # of each range in the part, and then its end
        self._size = self._starts[-1]
        self._position = 0
        # The decoders get the extension as a hint, and never a name that they might misread.
        self.name = f"audio{file.extension}"

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}
        position = origins[whence] + offset
        self._position = position if 0 <= position < 1 << 62 else self._size  # a bad header points anywhere
        return self._position

    def readinto(self, buffer: Any) -> int:
        start = self._position
        if start >= self._size:
            return 0
        index = bisect_right(self._starts, start) - 1
        remaining = self._part.ranges[index][start - self._starts[index] :]
        try:
            self._file.seek(remaining.start)
            count = self._file.readinto(memoryview(buffer)[: len(remaining)]) or 0
        except OSError as error:
            self._file.failure = error
            return 0
        for offset, correction in self._part.corrections.items():
            for position in range(max(offset, start), min(offset + len(correction), start + count)):
                buffer[position - start] = correction[position - offset]
        self._position += count
        return count

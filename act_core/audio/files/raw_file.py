"""The file as the decoders see it. It is only ever read."""

import io
from pathlib import Path
from typing import Any


class RawFile(io.FileIO):
    """Never raises into a decoder's C code, which would print a traceback and carry on."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        # The decoders get the extension as a hint, and never a name that they might misread.
        self.name = "audio" + (
            path.suffix.lower() if path.suffix[1:].isalnum() and path.suffix.isascii() else ""
        )
        self.wrong_length_at: int | None = None  # read as "unknown", so that a decoder goes on to the end
        self.failure: OSError | None = None

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        try:
            return super().seek(offset, whence)
        except OSError:  # a damaged header can point anywhere
            return super().seek(0, io.SEEK_END)

    def readinto(self, buffer: Any) -> int:
        start = self.tell()
        try:
            count = super().readinto(buffer) or 0
        except OSError as error:
            self.failure, count = error, 0
        if (at := self.wrong_length_at) is not None:
            for position in range(max(at, start), min(at + 4, start + count)):
                buffer[position - start] = 0xFF
        return count

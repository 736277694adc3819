"""What is measured on a recording as it was recorded: at its own rate, and with all its channels."""

import zlib
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from act_core.audio.stream import Samples
from act_core.timeline import TechnicalNote


@dataclass(frozen=True)
class Measurements:
    rate_hz: int
    frames: int = 0
    checksum: int = 0  # the CRC-32 of the decoded samples
    # These are known only once the recording has ended.
    loudness_lufs: float | None = None
    true_peak_db: float | None = None
    technical_notes: tuple[TechnicalNote, ...] = ()

    @property
    def duration_s(self) -> float:
        return self.frames / self.rate_hz

    def including(self, block: Samples) -> Self:
        """The measurements after one more block of [frames, channels]."""
        checksum = zlib.crc32(np.ascontiguousarray(block).data, self.checksum)
        return replace(self, frames=self.frames + len(block), checksum=checksum)

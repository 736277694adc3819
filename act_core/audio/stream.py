"""What every decoder gives: a recording's format, and its samples in blocks."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]

BLOCK_SAMPLES = 1 << 18  # over all channels, so that a block's size does not grow with their number
LARGEST_SAMPLE = 1e15  # sums of squares of larger ones would overflow
CUT_OFF = "the file is cut off or damaged; what is there was read"

# The usual order of channels, by their number, with FFmpeg's names.
_SPEAKERS = {4: "FL FR BL BR", 5: "FL FR FC BL BR", 6: "FL FR FC LFE BL BR", 8: "FL FR FC LFE BL BR SL SR"}


@dataclass(frozen=True)
class Track:
    """One of a file's sound tracks."""

    number: int  # from 1
    title: str = ""
    language: str = ""


class Stream(ABC):
    def __init__(self, *, rate_hz: int, channels: int, duration_s: float | None) -> None:
        self.rate_hz = rate_hz
        self.channels = channels
        self.speakers = _SPEAKERS[channels].split() if channels in _SPEAKERS else [""] * channels
        self.duration_s = duration_s  # as the header claims, if it does
        self.picture_end_s = 0.0  # in a broadcast, whose picture may outlast its sound
        self.track = 1  # the number of the one that is read
        self.tracks: tuple[Track, ...] = (Track(1),)
        self.warnings: list[str] = []

    def blocks(
        self, start_s: float = 0, end_s: float | None = None, *, block_frames: int | None = None
    ) -> Iterator[Samples]:
        """Finite samples, in blocks of [frames, channels]."""
        first = round(start_s * self.rate_hz)
        wanted = sys.maxsize if end_s is None else round(end_s * self.rate_hz) - first
        if wanted <= 0:
            return
        block_frames = block_frames or BLOCK_SAMPLES // self.channels
        for block in self._decode(first, min(wanted, block_frames)):
            if not len(block):
                continue
            samples = block[:wanted]
            if not -LARGEST_SAMPLE < samples.min() <= samples.max() < LARGEST_SAMPLE:  # true for NaN too
                self.warn("some samples are not numbers, and were taken as silence")
                samples = np.where(np.abs(samples) < LARGEST_SAMPLE, samples, np.float32(0))
            yield samples
            wanted -= len(block)
            if wanted <= 0:
                return

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    @abstractmethod
    def _decode(self, first: int, block_frames: int) -> Iterator[Samples]:
        """Blocks of about `block_frames`, from frame `first` to the end."""


class ArrayStream(Stream):
    def __init__(self, samples: Samples, rate_hz: int) -> None:
        super().__init__(rate_hz=rate_hz, channels=samples.shape[1], duration_s=len(samples) / rate_hz)
        self._samples = samples

    def _decode(self, first: int, block_frames: int) -> Iterator[Samples]:
        for start in range(first, len(self._samples), block_frames):
            yield self._samples[start : start + block_frames]

"""Several streams in a row, read as one recording."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np
import soxr

from act_core.audio.stream import CUT_OFF, Samples, Stream

OpenStream = Callable[[], AbstractContextManager[Stream]]

TAIL_S = 2  # decoded to find where a stream really ends


@dataclass
class _Link:
    open: OpenStream
    stated_duration_s: float | None
    least_duration_s: float  # the next link waits for the end of this one's picture
    measured_duration_s: float | None = None

    def duration_s(self) -> float:
        if self.measured_duration_s is None:
            with self.open() as stream:
                tail_start_s = max(0, int((self.stated_duration_s or 0) - TAIL_S))
                for start_s in (tail_start_s, 0):  # the stated length may be past the end
                    frames = sum(map(len, stream.blocks(start_s)))
                    self.measured_duration_s = start_s + frames / stream.rate_hz
                    if frames:
                        break
        return max(self.measured_duration_s or 0, self.least_duration_s)


class ChainedStream(Stream):
    """At the highest rate and the most channels of any link. Only one link is open at a time."""

    def __init__(self, openers: Sequence[OpenStream]) -> None:
        self._links: list[_Link] = []
        streams = []
        errors = []
        for open_stream in openers:
            try:
                with open_stream() as stream:
                    streams.append(stream)
                    self._links.append(_Link(open_stream, stream.duration_s, stream.picture_end_s))
            except ValueError as error:
                errors.append(error)
        if not streams:
            raise errors[0]
        self._links[-1].least_duration_s = 0
        durations_s = [
            link.stated_duration_s and max(link.stated_duration_s, link.least_duration_s)
            for link in self._links
        ]
        super().__init__(
            rate_hz=max(stream.rate_hz for stream in streams),
            channels=max(stream.channels for stream in streams),
            duration_s=None if None in durations_s else sum(filter(None, durations_s)),
        )
        self.track = streams[0].track
        self.tracks = streams[0].tracks
        if errors:
            self.warn(CUT_OFF)

    def _decode(self, first: int, block_frames: int) -> Iterator[Samples]:
        start_s = first / self.rate_hz  # from the start of the next link
        for link in self._links:
            if start_s and start_s >= link.duration_s():
                start_s -= link.duration_s()
                continue
            missing_frames = round((link.least_duration_s - start_s) * self.rate_hz)
            with link.open() as stream:
                for block in self._converted(stream.blocks(start_s, block_frames=block_frames), stream):
                    missing_frames -= len(block)
                    yield block
                for warning in stream.warnings:
                    self.warn(warning)
            for frames in range(missing_frames, 0, -block_frames):
                yield np.zeros((min(frames, block_frames), self.channels), np.float32)
            start_s = 0

    def _converted(self, blocks: Iterable[Samples], source: Stream) -> Iterator[Samples]:
        if source.rate_hz != self.rate_hz:
            blocks = _resample(blocks, source, self.rate_hz)
        for block in blocks:
            if source.channels == 1:
                yield np.repeat(block, self.channels, axis=1)
            else:
                yield np.pad(block, ((0, 0), (0, self.channels - source.channels)))


def _resample(blocks: Iterable[Samples], source: Stream, to_hz: int) -> Iterator[Samples]:
    resampler = soxr.ResampleStream(source.rate_hz, to_hz, source.channels)
    for block in blocks:
        yield resampler.resample_chunk(block)
    yield resampler.resample_chunk(np.zeros((0, source.channels), np.float32), last=True)

"""MPEG transport and program streams, whose timestamps start again where two recordings were joined.

Seeking by time needs one clock, so each stretch between two resets is read as a file of its own.
"""

import statistics
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, takewhile
from typing import NamedTuple

import av

from act_core.audio.files.ffmpeg import open_container
from act_core.audio.files.raw_file import Part, RawFile

MAX_STEP_BACK_S = 1
MAX_STEP_FORWARD_S = 600  # a shorter jump is a loss of signal, which players keep as a pause
MAX_LEAD_S = 1  # of the sound over the picture that is stored beside it
SMALL_FILE_BYTES = 8 << 20  # searched whole; a larger file is probed
PROBES = 64
MAX_PACE_RATIO = 3  # how far a variable bit rate takes a stretch from the usual seconds per byte


class _Stamp(NamedTuple):
    offset: int
    time_s: float
    stream: int


def split_at_clock_resets(file: RawFile) -> list[Part]:
    whole = Part([range(file.size)], needs_ffmpeg=True)
    resets: set[int] = set()
    with suppress(av.FFmpegError), open_container(file.open_part(whole)) as container:
        if container.streams.audio:
            resets = set(_ResetFinder(file, container).find())
    edges = sorted({0, *resets, file.size})
    return [Part([range(start, end)], needs_ffmpeg=True) for start, end in pairwise(edges)]


class _ResetFinder:
    def __init__(self, file: RawFile, container: av.container.InputContainer) -> None:
        self._file = file
        self._container = container
        self._streams = [*container.streams.video, *container.streams.audio]
        self._clock = self._streams[0].index  # the picture, if there is one

    def find(self) -> Iterator[int]:
        """The offset of the first packet after each reset."""
        for start, end in self._suspect_stretches():
            yield from self._resets_between(start, end)

    def _suspect_stretches(self) -> Iterator[tuple[int, int]]:
        """Those between two probes in which time runs at an unusual pace, and the one after the last."""
        probes = []
        if self._file.size > SMALL_FILE_BYTES:
            offsets = (self._file.size * step // PROBES for step in range(PROBES))
            probes = sorted(set(filter(None, map(self._probe, offsets))))
        if len(probes) < PROBES // 2:
            yield 0, self._file.size
            return
        paces = {
            (before.offset, after.offset): (after.time_s - before.time_s)
            / (after.offset - before.offset or 1)
            for before, after in pairwise(probes)
        }
        usual = statistics.median(paces.values())
        for stretch, pace in paces.items():
            if not usual / MAX_PACE_RATIO <= pace <= usual * MAX_PACE_RATIO:
                yield stretch
        yield probes[-1].offset, self._file.size

    def _probe(self, offset: int) -> _Stamp | None:
        return next((stamp for stamp in self._stamps_from(offset) if stamp.stream == self._clock), None)

    def _resets_between(self, start: int, end: int) -> Iterator[int]:
        stamps = sorted(
            takewhile(
                lambda stamp: stamp.stream != self._clock or stamp.offset <= end, self._stamps_from(start)
            )
        )
        ticks = [index for index, stamp in enumerate(stamps) if stamp.stream == self._clock]
        for before, after in pairwise(ticks):
            old_s = stamps[before].time_s
            new_s = stamps[after].time_s
            if not -MAX_STEP_BACK_S <= new_s - old_s <= MAX_STEP_FORWARD_S:
                # The new recording's sound can come before its picture, but so can the old one's last packet.
                between = [one for one in stamps[before : after + 1] if one.time_s <= new_s + MAX_LEAD_S]
                yield next(one.offset for one in between if abs(one.time_s - new_s) < abs(one.time_s - old_s))

    def _stamps_from(self, offset: int) -> Iterator[_Stamp]:
        self._container.seek(offset, unsupported_byte_offset=True)
        for packet in self._container.demux(self._streams):
            self._file.checkpoint()
            if packet.dts is not None and packet.pos is not None and packet.pos >= 0:
                yield _Stamp(packet.pos, float(packet.dts * packet.time_base), packet.stream_index)

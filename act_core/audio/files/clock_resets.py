"""MPEG transport and program streams, whose timestamps start again where two recordings were joined.

Seeking by time needs one clock, so each stretch between two resets is read as a file of its own.
"""

import statistics
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import av

from act_core.audio.files.decoders import open_container
from act_core.audio.files.raw_file import Part, RawFile

PROBES = 64
MAX_STEP_BACK_S = 1
MAX_STEP_FORWARD_S = 10  # FFmpeg's own threshold for a discontinuity
MAX_PACE_RATIO = 3  # how far a variable bit rate takes a stretch from the usual seconds per byte
_TRANSPORT_PACKET_BYTES = 188


class _Stamp(NamedTuple):
    offset: int
    time_s: float


def split_at_clock_resets(file: RawFile) -> list[Part]:
    whole = Part([range(file.size)], needs_ffmpeg=True)
    resets: list[int] = []
    with suppress(av.FFmpegError), open_container(file.open_part(whole)) as container:
        if stream := container.streams.best("video") or container.streams.best("audio"):
            resets = list(_find_resets(file, container, stream))
    edges = [0, *resets, file.size]
    return [Part([range(start, end)], needs_ffmpeg=True) for start, end in pairwise(edges)]


def _find_resets(
    file: RawFile, container: av.container.InputContainer, stream: av.stream.Stream
) -> Iterator[int]:
    """Probes the file at even steps, and reads only the stretches in which time runs at an odd pace."""

    def stamps_from(offset: int) -> Iterator[_Stamp]:
        container.seek(offset, unsupported_byte_offset=True)
        for packet in container.demux(stream):
            file.checkpoint()
            if packet.dts is not None and packet.pos is not None and packet.pos >= 0:
                yield _Stamp(packet.pos, float(packet.dts * packet.time_base))

    probes = (next(stamps_from(file.size * step // PROBES), None) for step in range(PROBES))
    stamps = sorted({stamp for stamp in probes if stamp})
    if not stamps:
        return
    paces = [
        (after.time_s - before.time_s) / (after.offset - before.offset) for before, after in pairwise(stamps)
    ]
    usual = statistics.median(paces or [0])
    ends = [stamp.offset for stamp in stamps[1:]]
    odd = [
        (stamp.offset, end)
        for stamp, end, pace in zip(stamps, ends, paces, strict=False)
        if not usual / MAX_PACE_RATIO <= pace <= usual * MAX_PACE_RATIO
    ]
    for start, end in [*odd, (stamps[-1].offset, file.size)]:
        for before, after in pairwise(stamps_from(start)):
            if after.offset > end:
                break
            if not -MAX_STEP_BACK_S <= after.time_s - before.time_s <= MAX_STEP_FORWARD_S:
                yield after.offset

"""Waveforms and a spectrogram of any part of a file, in as many columns as a screen shows, and its takes."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from act_core.audio.files.isolation import Emit, heartbeat, isolated
from act_core.audio.mono import Downmix
from act_core.audio.spectrum import MelAnalyser
from act_core.audio.stream import Samples, Stream, Track
from act_core.audio.takes import Take, find_takes
from act_core.errors import AudioError

COLUMNS = 1_400
# Past this (12 minutes in all), a column shows an excerpt, so that hours draw in seconds.
LONGEST_COLUMN_S = 0.5
EXCERPT_S = 0.2
HEARTBEAT_S = 0.05


@dataclass(frozen=True)
class Overview:
    start_s: float
    end_s: float
    rate_hz: int
    channels: int
    extremes: Samples  # [channels, columns, 2]: the lowest and highest sample
    decibels: Samples  # [columns, bands]
    track: int  # the number of the one that is drawn
    tracks: tuple[Track, ...]


def draw_overview_isolated(
    path: str, start_s: float, end_s: float | None, checkpoint: Callable[[], None], track: int | None = None
) -> Overview:
    """`draw_overview` in a child process, where a damaged file can neither crash nor stall a window."""
    overview: Overview = _result_of(_send_overview, checkpoint, path, start_s, end_s, track)
    return overview


def find_takes_isolated(path: str, checkpoint: Callable[[], None], track: int | None = None) -> list[Take]:
    """Unlike an overview, this reads all of even a long file."""
    takes: list[Take] = _result_of(_send_takes, checkpoint, path, track)
    return takes


def _result_of(job: Callable[..., None], checkpoint: Callable[[], None], path: str, *rest: object) -> Any:
    with closing(isolated(job, path, *rest)) as items:
        while (result := next(items)) is None:  # a heartbeat
            checkpoint()
    return result


def _send_overview(emit: Emit, path: str, start_s: float, end_s: float | None, track: int | None) -> None:
    emit(draw_overview(path, start_s, end_s, track=track, checkpoint=heartbeat(emit, HEARTBEAT_S)))


def _send_takes(emit: Emit, path: str, track: int | None) -> None:
    from act_core.audio.files.opening import open_file

    beat = heartbeat(emit, HEARTBEAT_S)
    with open_file(path, track, checkpoint=beat) as stream:
        takes = find_takes(_checked_blocks(stream, beat), stream.rate_hz)
    emit(takes)


def draw_overview(
    path: str,
    start_s: float = 0,
    end_s: float | None = None,
    *,
    track: int | None = None,
    checkpoint: Callable[[], None] = lambda: None,
) -> Overview:
    """Raising from `checkpoint` cancels."""
    from act_core.audio.files.opening import open_file  # so that the parent need not load FFmpeg

    with open_file(path, track, checkpoint=checkpoint) as stream:
        end_s = (
            end_s or stream.duration_s or sum(map(len, _checked_blocks(stream, checkpoint))) / stream.rate_hz
        )
        first = round(start_s * stream.rate_hz)
        last = round(end_s * stream.rate_hz)
        if last <= first:
            raise AudioError(f"{path}: it is empty: it has no samples")
        edges = np.linspace(first, last, 1 + min(COLUMNS, last - first)).astype(int).tolist()
        analyse = MelAnalyser(stream.rate_hz)
        if end_s - start_s > COLUMNS * LONGEST_COLUMN_S:
            columns = _excerpts(stream, edges)
        else:
            columns = _columns(stream, edges, margin=analyse.size // 2)
        extremes = np.zeros((stream.channels, len(edges) - 1, 2), np.float32)
        decibels = []
        for index, (channels, mono) in enumerate(columns):
            checkpoint()
            if channels.size:
                extremes[:, index, 0] = channels.min(1)
                extremes[:, index, 1] = channels.max(1)
            decibels.append(analyse(mono))
    return Overview(
        start_s=start_s,
        end_s=end_s,
        rate_hz=stream.rate_hz,
        channels=stream.channels,
        extremes=extremes,
        decibels=np.stack(decibels),
        track=stream.track,
        tracks=stream.tracks,
    )


def _checked_blocks(stream: Stream, checkpoint: Callable[[], None]) -> Iterator[Samples]:
    for block in stream.blocks():
        checkpoint()
        yield block


def _columns(stream: Stream, edges: list[int], *, margin: int) -> Iterator[tuple[Samples, Samples]]:
    """Each column's samples [channels, frames], and their mix with `margin` more on either side."""
    buffer_start = edges[0] - margin
    downmix = Downmix()
    blocks = (_with_mix(block, downmix) for block in stream.blocks(max(0, buffer_start) / stream.rate_hz))
    buffer = _silence(stream, max(0, -buffer_start))
    for start, stop in pairwise(edges):
        buffer = buffer[:, start - margin - buffer_start :]
        buffer_start = start - margin
        length = stop - start + 2 * margin
        while buffer.shape[1] < length:
            buffer = np.hstack([buffer, next(blocks, _silence(stream, length))])
        yield buffer[:-1, margin : length - margin], buffer[-1, :length]


def _excerpts(stream: Stream, edges: list[int]) -> Iterator[tuple[Samples, Samples]]:
    """The start of each column, which is long enough to need no margins."""
    downmix = Downmix()
    for start in edges[:-1]:
        start_s = start / stream.rate_hz
        blocks = stream.blocks(start_s, start_s + EXCERPT_S)
        excerpt = np.hstack([_silence(stream, 0), *(_with_mix(block, downmix) for block in blocks)])
        yield excerpt[:-1], excerpt[-1]


def _with_mix(block: Samples, downmix: Downmix) -> Samples:
    """A row for each channel, and a last one for their mix."""
    return np.ascontiguousarray(np.vstack([block.T, downmix(block)]))


def _silence(stream: Stream, frames: int) -> Samples:
    return np.zeros((stream.channels + 1, frames), np.float32)

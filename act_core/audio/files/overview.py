"""A waveform and a spectrogram of any part of a file, with as many columns as a screen can show."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from act_core.audio.files.isolation import Emit, heartbeat, isolated
from act_core.audio.mono import Downmix
from act_core.audio.spectrum import MelAnalyser
from act_core.audio.stream import Samples, Stream, Track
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
    extremes: Samples  # [columns, 2]: the lowest and highest sample
    decibels: Samples  # [columns, bands]
    track: int  # the number of the one that is drawn
    tracks: tuple[Track, ...]


def draw_overview_isolated(
    path: str, start_s: float, end_s: float | None, checkpoint: Callable[[], None], track: int | None = None
) -> Overview:
    """`draw_overview` in a child process, where a damaged file can neither crash nor stall a window."""
    with closing(isolated(_send, path, start_s, end_s, track)) as items:
        while (overview := next(items)) is None:  # a heartbeat
            checkpoint()
    assert isinstance(overview, Overview)
    return overview


def _send(emit: Emit, path: str, start_s: float, end_s: float | None, track: int | None) -> None:
    emit(draw_overview(path, start_s, end_s, track=track, checkpoint=heartbeat(emit, HEARTBEAT_S)))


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
        end_s = end_s or stream.duration_s or _measure_duration_s(stream, checkpoint)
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
        extremes = []
        decibels = []
        for column, with_margins in columns:
            checkpoint()
            extremes.append((column.min(), column.max()) if len(column) else (0, 0))
            decibels.append(analyse(with_margins))
    return Overview(
        start_s=start_s,
        end_s=end_s,
        rate_hz=stream.rate_hz,
        channels=stream.channels,
        extremes=np.array(extremes, np.float32),
        decibels=np.stack(decibels),
        track=stream.track,
        tracks=stream.tracks,
    )


def _measure_duration_s(stream: Stream, checkpoint: Callable[[], None]) -> float:
    frames = 0
    for block in stream.blocks():
        checkpoint()
        frames += len(block)
    return frames / stream.rate_hz


def _columns(stream: Stream, edges: list[int], *, margin: int) -> Iterator[tuple[Samples, Samples]]:
    """Each column's samples, alone and with `margin` more on either side."""
    buffer_start = edges[0] - margin
    blocks = map(Downmix(), stream.blocks(max(0, buffer_start) / stream.rate_hz))
    buffer = np.zeros(max(0, -buffer_start), np.float32)
    for start, stop in pairwise(edges):
        buffer = buffer[start - margin - buffer_start :]
        buffer_start = start - margin
        length = stop - start + 2 * margin
        while len(buffer) < length:
            buffer = np.concatenate([buffer, next(blocks, np.zeros(length, np.float32))])
        yield buffer[margin : length - margin], buffer[:length]


def _excerpts(stream: Stream, edges: list[int]) -> Iterator[tuple[Samples, Samples]]:
    """The start of each column, which is long enough to need no margins."""
    downmix = Downmix()
    for start in edges[:-1]:
        start_s = start / stream.rate_hz
        blocks = stream.blocks(start_s, start_s + EXCERPT_S)
        excerpt = np.concatenate([np.zeros(0, np.float32), *map(downmix, blocks)])
        yield excerpt, excerpt

"""A waveform and a spectrogram of any part of a file, with as many columns as a screen can show."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from act_core.audio.files.isolation import Emit, isolated
from act_core.audio.mono import Downmix
from act_core.audio.spectrum import Analyser
from act_core.audio.stream import Samples, Stream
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


def draw_apart(path: str, start_s: float, end_s: float | None, checkpoint: Callable[[], None]) -> Overview:
    """`draw_overview` in a child process, where a damaged file can neither crash nor stall a window."""
    with closing(isolated(_send, path, start_s, end_s)) as news:
        while (overview := next(news)) is None:
            checkpoint()
    assert isinstance(overview, Overview)
    return overview


def _send(emit: Emit, path: str, start_s: float, end_s: float | None) -> None:
    due = time.monotonic() + HEARTBEAT_S

    def checkpoint() -> None:
        nonlocal due
        if time.monotonic() > due:
            emit(None)
            due = time.monotonic() + HEARTBEAT_S

    emit(draw_overview(path, start_s, end_s, checkpoint=checkpoint))


def draw_overview(
    path: str,
    start_s: float = 0,
    end_s: float | None = None,
    *,
    checkpoint: Callable[[], None] = lambda: None,
) -> Overview:
    """Raising from `checkpoint` cancels."""
    from act_core.audio.files.opening import open_file

    with open_file(path) as stream:
        end_s = end_s or stream.duration_s or _measure(stream, checkpoint)
        first, last = round(start_s * stream.rate_hz), round(end_s * stream.rate_hz)
        if last <= first:
            raise AudioError(f"{path}: it is empty: it has no samples")
        edges = np.linspace(first, last, 1 + min(COLUMNS, last - first)).astype(int).tolist()
        analyse, extremes, decibels = Analyser(stream.rate_hz), [], []
        read = _excerpts if end_s - start_s > COLUMNS * LONGEST_COLUMN_S else _columns
        for own, with_margins in read(stream, edges, analyse.size):
            checkpoint()
            extremes.append((own.min(), own.max()) if len(own) else (0, 0))
            decibels.append(analyse(with_margins))
    return Overview(
        start_s, end_s, stream.rate_hz, stream.channels, np.array(extremes, np.float32), np.stack(decibels)
    )


def _measure(stream: Stream, checkpoint: Callable[[], None]) -> float:
    frames = 0
    for block in stream.blocks():
        checkpoint()
        frames += len(block)
    return frames / stream.rate_hz


def _columns(stream: Stream, edges: list[int], frame: int) -> Iterator[tuple[Samples, Samples]]:
    """Each column's samples, alone and with half a frame on either side."""
    margin = frame // 2
    held_from = edges[0] - margin
    blocks = map(Downmix(), stream.blocks(max(0, held_from) / stream.rate_hz))
    held = np.zeros(max(0, -held_from), np.float32)
    for start, stop in pairwise(edges):
        held, held_from = held[start - margin - held_from :], start - margin
        while len(held) < (length := stop - start + frame):
            held = np.concatenate([held, next(blocks, np.zeros(length, np.float32))])
        yield held[margin : length - margin], held[:length]


def _excerpts(stream: Stream, edges: list[int], frame: int) -> Iterator[tuple[Samples, Samples]]:
    downmix = Downmix()
    for start in edges[:-1]:
        blocks = stream.blocks(start / stream.rate_hz, start / stream.rate_hz + EXCERPT_S)
        excerpt = np.concatenate([np.zeros(0, np.float32), *map(downmix, blocks)])
        yield excerpt, excerpt

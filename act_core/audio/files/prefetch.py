"""Files decoded in a child process while the model is busy with those before them."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple

import numpy as np

from act_core.audio.files.isolation import Emit, isolated
from act_core.audio.mono import to_mono
from act_core.audio.stream import Samples, Stream
from act_core.errors import AudioError

PIECE_S = 40  # a file of one piece is short, and is held whole


class _Piece(NamedTuple):
    samples: Samples
    duration_s: float | None
    read_s: float
    warnings: list[str]
    is_last: bool


class IsolatedStream(Stream):
    """In mono, at a model's rate. A short file is decoded once; a long one for each pass."""

    def __init__(self, path: str, rate_hz: int) -> None:
        self._path = path
        with closing(isolated(_send, path, rate_hz, 0, True)) as pieces:
            self._first: _Piece = next(pieces)
        super().__init__(rate_hz=rate_hz, channels=1, duration_s=self._first.duration_s)
        self.is_short = self._first.is_last

    def _decode(self, first: int, block_frames: int) -> Iterator[Samples]:
        start_s = first / self.rate_hz
        whole = self._first._replace(samples=self._first.samples[first:], read_s=self._first.read_s - start_s)
        for piece in [whole] if self.is_short else isolated(_send, self._path, self.rate_hz, start_s, False):
            for warning in piece.warnings:
                self.warn(warning)
            for start in range(0, len(piece.samples), block_frames):
                yield piece.samples[start : start + block_frames, None]
        self.read_s = piece.read_s  # by the file's own rate


def _send(emit: Emit, path: str, rate_hz: int, start_s: float, only_if_short: bool) -> None:
    from act_core.audio.files.opening import open_file

    held, frames = [np.zeros(0, np.float32)], 0
    with open_file(path) as stream:
        if only_if_short and (stream.duration_s or 0) > PIECE_S:
            emit(_Piece(held[0], stream.duration_s, 0, [], is_last=False))
            return
        for block in to_mono(stream.blocks(start_s), from_hz=stream.rate_hz, to_hz=rate_hz):
            held.append(block)
            if (frames := frames + len(block)) > PIECE_S * rate_hz:
                emit(_Piece(np.concatenate(held), stream.duration_s, stream.read_s, [], is_last=False))
                held, frames = held[:1], 0
    emit(_Piece(np.concatenate(held), stream.duration_s, stream.read_s, stream.warnings, is_last=True))


Opened = tuple[str, IsolatedStream | AudioError]


def in_groups(paths: Iterable[str], rate_hz: int, most: int) -> Generator[list[Opened], None, None]:
    """In order. Groups grow to `most`, so that the first result comes at once. A long file is alone."""
    remaining, ahead, size = iter(paths), deque[Future[Opened]](), 1
    reader = ThreadPoolExecutor(1, "prefetch")

    def open_(path: str) -> Opened:
        try:
            return path, IsolatedStream(path, rate_hz)
        except AudioError as error:
            return path, error

    def is_long(opened: Opened) -> bool:
        return isinstance(opened[1], IsolatedStream) and not opened[1].is_short

    try:
        while True:
            while len(ahead) < 3 * size and (path := next(remaining, None)) is not None:
                ahead.append(reader.submit(open_, path))
            if not ahead:
                return
            group = [ahead.popleft().result()]
            while ahead and len(group) < size and not (is_long(group[0]) or is_long(ahead[0].result())):
                group.append(ahead.popleft().result())
            yield group
            size = min(most, 2 * size)
    finally:
        reader.shutdown(wait=False, cancel_futures=True)

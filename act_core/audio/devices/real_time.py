"""A file or a pipe, fed to a ring buffer no faster than it would sound."""

import io
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Event
from typing import BinaryIO, cast

import av
import numpy as np

from act_core.audio.devices.ring_buffer import RingBuffer, filling
from act_core.audio.files.decoders import FfmpegStream
from act_core.audio.files.discovery import has_signature
from act_core.audio.files.headers import check_format
from act_core.audio.files.opening import open_file
from act_core.audio.mono import Downmix
from act_core.audio.stream import Samples
from act_core.errors import AudioError, cause_of

BLOCKS_PER_S = 25
PIPE_PACE = 1.002  # a sender's clock may be a little faster than ours


@contextmanager
def play_file(path: str) -> Iterator[RingBuffer]:
    with open_file(path) as stream, _fed(stream.blocks(), stream.rate_hz, time.monotonic(), 1) as ring:
        yield ring
    if not ring.written and ring.ended:
        raise AudioError(f"{path}: it is empty: it has no samples")


@contextmanager
def play_pipe(pipe: io.RawIOBase, *, rate_hz: int, channels: int) -> Iterator[RingBuffer]:
    """A format that names itself, such as WAV, or else 16-bit little-endian samples as described."""
    start = b""
    while len(start) < 16 and (more := pipe.read(16 - len(start))):
        start += more
    if not start:
        raise AudioError("standard input: it is empty")
    began = time.monotonic()
    rewound = cast(BinaryIO, _Rewound(start, pipe))
    try:
        if has_signature(start):
            # It is never closed, since its thread may still be reading at exit.
            stream = FfmpegStream(rewound, ExitStack(), promptly=True)
            check_format(rate_hz=stream.rate_hz, channels=stream.channels)
            blocks, rate_hz = stream.blocks(block_frames=stream.rate_hz // BLOCKS_PER_S), stream.rate_hz
        else:
            blocks = _raw(rewound, rate_hz // BLOCKS_PER_S, channels)
    except (av.FFmpegError, ValueError) as error:
        raise AudioError(f"standard input: it cannot be decoded as it arrives: {cause_of(error)}") from error
    with _fed(blocks, rate_hz, began, PIPE_PACE, patience_s=0) as ring:
        yield ring


class _Rewound:
    """A pipe with its first bytes put back. It is unbuffered, so that Python can exit during a read."""

    def __init__(self, start: bytes, pipe: io.RawIOBase) -> None:
        self._start, self._pipe = io.BytesIO(start), pipe

    def read(self, count: int) -> bytes:
        return self._start.read(count) or self._pipe.read(count) or b""


def _raw(pipe: BinaryIO, frames: int, channels: int) -> Iterator[Samples]:
    held = b""
    while more := pipe.read(2 * channels * frames):
        whole = len(held := held + more) // (2 * channels) * channels
        if whole:
            yield np.frombuffer(held, "<i2", whole).reshape(-1, channels) / np.float32(1 << 15)
        held = held[2 * whole :]


@contextmanager
def _fed(
    blocks: Iterable[Samples], rate_hz: int, began: float, pace: float, *, patience_s: float | None = None
) -> Iterator[RingBuffer]:
    ring, size = RingBuffer(rate_hz, 1), rate_hz // BLOCKS_PER_S

    def fill(closed: Event) -> None:
        try:
            for block in map(Downmix(), blocks):
                for first in range(0, len(block), size):
                    if closed.wait(began + (ring.written + size) / rate_hz / pace - time.monotonic()):
                        return
                    ring.write(block[first : first + size, None])
        except (OSError, av.FFmpegError) as error:
            ring.failure = f"The sound could not be read: {cause_of(error)}."
        finally:
            ring.ended = not closed.is_set()

    with filling(fill, patience_s=patience_s):
        yield ring

"""Feed a file or a pipe to a ring buffer, in real time."""

import io
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from queue import Empty, Queue
from threading import Event, Thread
from typing import BinaryIO, cast

import av
import numpy as np

from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.files.discovery import has_signature
from act_core.audio.files.ffmpeg import FfmpegStream
from act_core.audio.files.headers import check_format
from act_core.audio.files.opening import open_file
from act_core.audio.mono import Downmix, to_mono
from act_core.audio.stream import Samples
from act_core.errors import AudioError, cause_of

BLOCKS_PER_S = 25
SIGNATURE_BYTES = 16
PIPE_RATE_HZ = 48_000  # fixed, so that listening can begin before a header arrives
PIPE_SPEED = 1.002  # a sender's clock may be a little faster than ours
POLL_S = 0.01
CLOSE_POLL_S = 0.1


@contextmanager
def play_file(path: str) -> Iterator[RingBuffer]:
    with open_file(path) as stream, _paced(map(Downmix(), stream.blocks()), stream.rate_hz) as ring:
        yield ring
    if not ring.written and ring.ended:
        raise AudioError(f"{path}: it is empty: it has no samples")


@contextmanager
def play_pipe(pipe: io.RawIOBase, *, rate_hz: int, channels: int) -> Iterator[RingBuffer]:
    """Read a format with a header, such as WAV, or else 16-bit little-endian samples as described."""
    reader = _PipeReader(pipe)
    with ExitStack() as decoder:
        blocks = _pipe_blocks(reader, decoder, rate_hz, channels)
        with _paced(blocks, PIPE_RATE_HZ, speed=PIPE_SPEED) as ring, closing(reader):
            yield ring


class _PipeReader:
    """A pipe's read may never end, so it has a thread of its own, which holds nothing that needs closing."""

    def __init__(self, pipe: io.RawIOBase) -> None:
        self._chunks = Queue[bytes | OSError](maxsize=1)
        self._unread = b""
        self._ended = False
        Thread(target=self._receive, args=(pipe,), name="pipe-reader", daemon=True).start()

    def peek(self, count: int) -> bytes:
        """Fewer bytes only at the end."""
        while len(self._unread) < count and not self._ended:
            with suppress(Empty):
                chunk = self._chunks.get(timeout=CLOSE_POLL_S)
                if isinstance(chunk, OSError):
                    raise chunk
                self._unread += chunk
                if not chunk:
                    self.close()
        return self._unread[:count]

    def read(self, count: int) -> bytes:
        self.peek(1)
        data, self._unread = self._unread[:count], self._unread[count:]
        return data

    def close(self) -> None:
        self._ended = True

    def _receive(self, pipe: io.RawIOBase) -> None:
        try:
            while chunk := pipe.read(io.DEFAULT_BUFFER_SIZE):
                self._chunks.put(chunk)
            self._chunks.put(b"")
        except OSError as error:
            self._chunks.put(error)


def _pipe_blocks(reader: _PipeReader, decoder: ExitStack, rate_hz: int, channels: int) -> Iterator[Samples]:
    start = reader.peek(SIGNATURE_BYTES)
    if not start:
        raise AudioError("standard input: it is empty")
    pipe = cast(BinaryIO, reader)
    try:
        if has_signature(start):
            stream = FfmpegStream(pipe, decoder, promptly=True)
            check_format(rate_hz=stream.rate_hz, channels=stream.channels)
            rate_hz = stream.rate_hz
            blocks = stream.blocks(block_frames=rate_hz // BLOCKS_PER_S)
        else:
            blocks = _raw_blocks(pipe, rate_hz // BLOCKS_PER_S, channels)
    except (av.FFmpegError, ValueError) as error:
        raise AudioError(f"standard input: it cannot be decoded as it arrives: {cause_of(error)}") from error
    yield from to_mono(blocks, from_hz=rate_hz, to_hz=PIPE_RATE_HZ)


def _raw_blocks(pipe: BinaryIO, frames: int, channels: int) -> Iterator[Samples]:
    frame_bytes = 2 * channels
    pending = b""  # a read can end in the middle of a frame
    while more := pipe.read(frames * frame_bytes):
        pending += more
        whole_bytes = len(pending) - len(pending) % frame_bytes
        if whole_bytes:
            samples = np.frombuffer(pending[:whole_bytes], "<i2")
            yield samples.reshape(-1, channels) / np.float32(1 << 15)
        pending = pending[whole_bytes:]


@contextmanager
def _paced(blocks: Iterable[Samples], rate_hz: int, *, speed: float = 1) -> Iterator[RingBuffer]:
    ring = RingBuffer(rate_hz, 1)
    closed = Event()

    def write() -> None:
        try:
            _write_in_time(blocks, ring, speed, closed)
        except AudioError as error:
            ring.failure = str(error)
        except (OSError, av.FFmpegError) as error:
            ring.failure = f"The sound could not be read: {cause_of(error)}."
        finally:
            ring.ended = not closed.is_set()

    thread = Thread(target=write, name="ring-writer", daemon=True)
    thread.start()
    try:
        yield ring
    finally:
        closed.set()
        thread.join()


def _write_in_time(blocks: Iterable[Samples], ring: RingBuffer, speed: float, closed: Event) -> None:
    """Sound is never written early. After a stall, it catches up only as fast as the ring's reader can."""
    size = ring.rate_hz // BLOCKS_PER_S
    started_at = None
    for block in blocks:
        started_at = started_at or time.monotonic()
        for first in range(0, len(block), size):
            piece = block[first : first + size, None]
            due_at = started_at + (ring.written + len(piece)) / ring.rate_hz / speed
            if closed.wait(due_at - time.monotonic()):
                return
            in_real_time_at = ring.written_at + len(piece) / ring.rate_hz
            while ring.now_s > ring.wanted_s and time.monotonic() < in_real_time_at:
                time.sleep(POLL_S)
            ring.write(piece)

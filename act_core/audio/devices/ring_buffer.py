"""The latest seconds of a live source. The audio callback only copies into it."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import Event, Lock, Thread

import numpy as np

from act_core.audio.mono import Downmix, MonoAudio, to_mono
from act_core.audio.stream import Samples

RING_S = 30


class RingBuffer:
    """Frames are numbered, and seconds counted, from the moment that the source opened."""

    def __init__(self, rate_hz: int, channels: int) -> None:
        self.rate_hz, self.written, self.written_at = rate_hz, 0, time.monotonic()
        self.overflows = 0  # how often the device had to throw sound away
        self.sounded_s = 0.0  # when it last held anything but zeros
        self.ended = False
        self.failure: str | None = None
        self._frames = np.zeros((RING_S * rate_hz, channels), np.float32)
        self._lock = Lock()

    @property
    def now_s(self) -> float:
        return self.written / self.rate_hz

    def write(self, block: Samples) -> None:
        with self._lock:
            self._frames[np.arange(self.written, self.written + len(block)) % len(self._frames)] = block
            self.written, self.written_at = self.written + len(block), time.monotonic()
        if block.any():
            self.sounded_s = self.now_s

    def read(self, first: int, last: int) -> Samples:
        """As much of these frames as is still held, in mono."""
        with self._lock:
            first, last = max(0, first, self.written - len(self._frames)), min(last, self.written)
            start, count = first % len(self._frames), max(0, last - first)
            head = self._frames[start : start + count]
            block = np.concatenate([head, self._frames[: count - len(head)]])
        return Downmix()(np.nan_to_num(block, posinf=0, neginf=0)) if len(block) else block[:, 0]

    def wave(self, start_s: float, end_s: float, rate_hz: int) -> Samples:
        """At a model's rate, with zeros for what came before the source opened."""
        own = self.read(round(start_s * self.rate_hz), round(end_s * self.rate_hz))
        parts = to_mono([own[:, None]], from_hz=self.rate_hz, to_hz=rate_hz) if len(own) else ()
        length = max(0, round((end_s - start_s) * rate_hz))
        wave = np.concatenate([np.zeros(length, np.float32), *parts])
        return wave[len(wave) - length :]

    def audio(self, start_s: float, end_s: float, rates_hz: Iterable[int]) -> MonoAudio:
        return MonoAudio({rate_hz: self.wave(start_s, end_s, rate_hz) for rate_hz in rates_hz})


@contextmanager
def filling(fill: Callable[[Event], None], *, patience_s: float | None) -> Iterator[None]:
    """Runs `fill` on a thread until the block ends, which sets its event and waits so long for it."""
    thread = Thread(target=fill, args=[closed := Event()], name="fill", daemon=True)
    thread.start()
    try:
        yield
    finally:
        closed.set()
        thread.join(patience_s)

"""The latest seconds of a live input."""

import time
from collections.abc import Iterable
from threading import Lock

import numpy as np

from act_core.audio.mono import Downmix, MonoAudio, to_mono
from act_core.audio.stream import Samples

RING_S = 30


class RingBuffer:
    """Frames and seconds are counted from the moment that the input was opened."""

    def __init__(self, rate_hz: int, channels: int) -> None:
        self.rate_hz = rate_hz
        self.written = 0  # frames
        self.written_at = time.monotonic()
        self.overflows = 0  # how often the device had to drop sound
        self.last_nonzero_s = 0.0
        self.wanted_s = 0.0  # set by the reader: it can take sound up to this time at once
        self.ended = False
        self.failure: str | None = None  # a message for the user, if the input stopped with an error
        self._frames = np.zeros((RING_S * rate_hz, channels), np.float32)
        self._lock = Lock()

    @property
    def now_s(self) -> float:
        return self.written / self.rate_hz

    def write(self, block: Samples) -> None:
        """Append samples of shape [frames, channels]."""
        with self._lock:
            rows = np.arange(self.written, self.written + len(block)) % len(self._frames)
            self._frames[rows] = block
            self.written += len(block)
            self.written_at = time.monotonic()
        if block.any():
            self.last_nonzero_s = self.now_s

    def read(self, start: int, end: int) -> Samples:
        """Those of the frames from `start` to `end` that are still held, in mono."""
        with self._lock:
            start = max(0, start, self.written - len(self._frames))
            count = max(0, min(end, self.written) - start)
            before_wrap = self._frames[start % len(self._frames) :][:count]
            block = np.concatenate([before_wrap, self._frames[: count - len(before_wrap)]])
        if not len(block):
            return block[:, 0]
        return Downmix()(np.nan_to_num(block, posinf=0, neginf=0))

    def wave(self, start_s: float, end_s: float, rate_hz: int) -> Samples:
        """Mono at `rate_hz`, with zeros for any time before the input was opened."""
        mono = self.read(round(start_s * self.rate_hz), round(end_s * self.rate_hz))
        resampled = to_mono([mono[:, None]], from_hz=self.rate_hz, to_hz=rate_hz) if len(mono) else ()
        length = max(0, round((end_s - start_s) * rate_hz))
        padded = np.concatenate([np.zeros(length, np.float32), *resampled])
        return padded[len(padded) - length :]

    def audio(self, start_s: float, end_s: float, rates_hz: Iterable[int]) -> MonoAudio:
        return MonoAudio({rate_hz: self.wave(start_s, end_s, rate_hz) for rate_hz in rates_hz})

"""Parts of a stream, in one pass. Seeking would be quicker, but in an MP3 it can be seconds out."""

from collections.abc import Iterator

import numpy as np

from act_core.audio.mono import to_mono
from act_core.audio.stream import Samples, Stream


class Parts:
    def __init__(self, stream: Stream, start_s: float, end_s: float | None, rate_hz: int) -> None:
        self._blocks = to_mono(stream.blocks(start_s, end_s), from_hz=stream.rate_hz, to_hz=rate_hz)
        self._rate_hz, self._held = rate_hz, np.zeros(0, np.float32)
        self._held_from = round(start_s * rate_hz)

    def blocks(self, start_s: float, end_s: float) -> Iterator[Samples]:
        """Mono. Each part must come after the one before it."""
        first, last = round(start_s * self._rate_hz), round(end_s * self._rate_hz)
        while self._held_from < last:
            if not len(self._held):
                if (following := next(self._blocks, None)) is None:
                    return
                self._held = following
            block, self._held = np.split(self._held, [last - self._held_from])
            wanted, self._held_from = block[max(0, first - self._held_from) :], self._held_from + len(block)
            if len(wanted):
                yield wanted

    def wave(self, start_s: float, end_s: float) -> Samples:
        return np.concatenate([np.zeros(0, np.float32), *self.blocks(start_s, end_s)])

"""Where each decoded frame of a sound track belongs, so that the sound keeps time with the picture."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

import av

JITTER_S = 0.1  # containers round their timestamps, so a smaller error is left until it adds up
MAX_OVERLAP_S = 1
MAX_GAP_S = 6 * 3_600
SUSPECT_JUMP_S = 2
LOOKAHEAD_FRAMES = 100  # more than share one timestamp in a broadcast


class Timestamps:
    """A jump past those limits is taken as a clock that was set again, and the sound just continues."""

    def __init__(self, rate_hz: int, *, may_trim: bool) -> None:
        self._rate_hz = rate_hz
        self._max_overlap_s = MAX_OVERLAP_S if may_trim else 0
        self._offset_s = 0.0

    def place(self, time_s: float, position: int) -> int:
        """The position for a frame with this timestamp, when the sound before it ends at `position`."""
        gap_s = time_s + self._offset_s - position / self._rate_hz
        if abs(gap_s) <= JITTER_S:
            return position
        if not -self._max_overlap_s <= gap_s <= MAX_GAP_S:
            self._offset_s -= gap_s
            return position
        return position + round(gap_s * self._rate_hz)


def trusted_times(frames: Iterator[av.AudioFrame]) -> Iterator[tuple[av.AudioFrame, float | None]]:
    """Each frame with its time. A time that jumps and soon comes back is a damaged one, and becomes None."""
    ahead = deque[av.AudioFrame]()
    expected_s: float | None = None
    while frame := (ahead.popleft() if ahead else next(frames, None)):
        time_s = frame.time
        if time_s is not None and expected_s is not None and abs(time_s - expected_s) > SUSPECT_JUMP_S:
            ahead.extend(islice(frames, LOOKAHEAD_FRAMES - len(ahead)))
            if _returns_to_clock(ahead, expected_s + _duration_s(frame)):
                time_s = None
        yield frame, time_s
        start_s = expected_s if time_s is None else time_s
        expected_s = None if start_s is None else start_s + _duration_s(frame)


def _returns_to_clock(frames: Iterable[av.AudioFrame], expected_s: float) -> bool:
    for frame in frames:
        if frame.time is not None and abs(frame.time - expected_s) < SUSPECT_JUMP_S / 2:
            return True
        expected_s += _duration_s(frame)
    return False


def _duration_s(frame: av.AudioFrame) -> float:
    return frame.samples / frame.rate

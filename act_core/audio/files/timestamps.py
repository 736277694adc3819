"""Where each decoded frame of a sound track belongs, so that the sound keeps time with the picture."""

JITTER_S = 0.1  # containers round their timestamps, so a smaller error is left until it adds up
MAX_OVERLAP_S = 1
MAX_GAP_S = 6 * 3_600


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

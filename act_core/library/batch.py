"""The progress of a batch of captioning jobs, and the time that it has left."""

from dataclasses import dataclass, field
from time import monotonic

from act_core.library.record import Presence, Record, State

FILES_FOR_PACE = 3  # fewer say more of the model's loading than of its speed
SECONDS_FOR_PACE = 4  # of work on one file
# The time left holds still while an estimate wavers. It goes up only for one that is this much longer.
MISJUDGED_RATIO = 2
MISJUDGED_S = 30


@dataclass
class FileInHand:
    """A file that is captioned on its own. Its pace is measured since the last work that was not typical."""

    size: int
    duration_s: float = 0
    share: float = 0
    recalled_share: float = 0  # that a checkpoint gave
    _recalled: int = 0
    _paced_from_share: float = 0
    _paced_since: float = field(default_factory=lambda: monotonic())

    def advance(self, share: float, duration_s: float, *, recalled: int = 0, is_typical: bool = True) -> None:
        """`recalled` counts the results that its checkpoint has given so far."""
        if recalled > self._recalled:
            self.recalled_share = share
        if recalled > self._recalled or not is_typical:
            self._paced_from_share = share
            self._paced_since = monotonic()
        self._recalled = recalled
        self.share = share
        self.duration_s = duration_s

    @property
    def whole_s(self) -> float | None:
        """How long all of it takes at its present pace, once that is known."""
        elapsed_s = monotonic() - self._paced_since
        advance = self.share - self._paced_from_share
        return elapsed_s / advance if elapsed_s >= SECONDS_FOR_PACE and advance > 0 else None


@dataclass
class BatchProgress:
    """The files yet to be opened are judged by their bytes, since files differ widely in length."""

    total: int = 0
    total_bytes: int = 0
    done: int = 0  # captioned, or failed
    failed: int = 0
    offline: int = 0  # not done, because their drive went away
    done_bytes: int = 0
    audio_s: float = 0  # that has been captioned
    started: float = field(default_factory=lambda: monotonic())
    speed: float = 0  # as a multiple of real time
    seconds_left: float | None = None
    # What the jobs that have ended took, and the part of their work that no checkpoint gave.
    _worked_s: float = 0
    _worked_bytes: float = 0
    _worked_audio_s: float = 0

    def expect(self, files: int, size: int) -> None:
        """So many are waiting, which have this size in all."""
        if self.done_bytes + size != self.total_bytes:
            self.seconds_left = None  # with other work, it may go up
        self.total = self.ended + files
        self.total_bytes = self.done_bytes + size
        self.estimate()

    def count(self, record: Record, recalled_share: float = 0) -> None:
        if record.presence is Presence.OFFLINE:
            self.offline += 1
            self.total_bytes -= record.size
            return
        self.done += 1
        self.done_bytes += record.size
        self._worked_s = monotonic() - self.started
        self._worked_bytes += (1 - recalled_share) * record.size
        if record.state is State.FAILED:
            self.failed += 1
        elif record.state is State.DONE:
            self.audio_s += record.duration or 0
            self._worked_audio_s += (1 - recalled_share) * (record.duration or 0)
        self.estimate()

    def estimate(self, file: FileInHand | None = None) -> None:
        """Update `speed` and `seconds_left`."""
        file = file or FileInHand(size=0)
        worked_s, worked_bytes, worked_audio_s = self._worked_s, self._worked_bytes, self._worked_audio_s
        if (whole_s := file.whole_s) is not None:
            worked_s += file.share * whole_s
            worked_bytes += file.share * file.size
            worked_audio_s += file.share * file.duration_s
        elif self.done >= FILES_FOR_PACE and worked_audio_s:
            whole_s = file.duration_s * worked_s / worked_audio_s
        if whole_s is None or not (worked_s and worked_bytes):
            return
        unopened_bytes = max(0, self.total_bytes - self.done_bytes - file.size)
        left_s = (1 - file.share) * whole_s + unopened_bytes * worked_s / worked_bytes
        shown_s = self.seconds_left
        is_wavering = shown_s is not None and shown_s < left_s < MISJUDGED_RATIO * shown_s + MISJUDGED_S
        self.seconds_left = shown_s if is_wavering else left_s
        self.speed = worked_audio_s / worked_s

    @property
    def captioned(self) -> int:
        return self.done - self.failed

    @property
    def ended(self) -> int:
        """How many of `total` this batch will not come back to."""
        return self.done + self.offline

"""The progress of a batch of captioning jobs."""

import time
from dataclasses import dataclass, field

from act_core.library.record import Presence, Record, State


@dataclass
class BatchProgress:
    """The time left is estimated from bytes, since files differ widely in length."""

    total: int = 0
    total_bytes: int = 0
    done: int = 0  # captioned, or failed
    failed: int = 0
    offline: int = 0  # not done, because their drive went away
    done_bytes: int = 0
    audio_s: float = 0  # that has been captioned
    started: float = field(default_factory=time.monotonic)

    def count(self, record: Record) -> None:
        if record.presence is Presence.OFFLINE:
            self.offline += 1
            self.total_bytes -= record.size
            return
        self.done += 1
        self.done_bytes += record.size
        if record.state is State.FAILED:
            self.failed += 1
        elif record.state is State.DONE:
            self.audio_s += record.duration or 0

    @property
    def captioned(self) -> int:
        return self.done - self.failed

    @property
    def ended(self) -> int:
        """How many of `total` this batch will not come back to."""
        return self.done + self.offline

    @property
    def speed(self) -> float:
        """As a multiple of real time."""
        return self.audio_s / max(time.monotonic() - self.started, 1e-9)

    @property
    def seconds_left(self) -> float | None:
        if not self.done_bytes:
            return None
        seconds_per_byte = (time.monotonic() - self.started) / self.done_bytes
        return seconds_per_byte * max(0, self.total_bytes - self.done_bytes)

"""The events that a `Listener` reports."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, Literal

from act_core import class_ids as ids
from act_core.live.alerts.keys import AlertKey
from act_core.timeline import Tag, is_silence

if TYPE_CHECKING:
    from act_core.audio.devices.ring_buffer import RingBuffer

SPEECH_SCORE = 0.6  # of a smoothed tag


def new_id() -> str:
    return secrets.token_hex(6)


def now() -> datetime:
    return datetime.now().astimezone()


@dataclass(frozen=True)
class Line:
    """A line of the history: a caption, speech, an alert or a notice.

    A later line with the same `id` replaces it.
    """

    kind: Literal["sound", "speech", "alert", "notice"]
    text: str
    start: float = 0  # in seconds since the input was opened
    end: float = 0
    final: bool = True
    uncertain: bool = False
    language: str | None = None
    alert: AlertKey | None = None
    id: str = field(default_factory=new_id)
    time: datetime = field(default_factory=now)
    speaker: str | None = None  # such as "Speaker 1"; None unless speakers are told apart

    @property
    def is_silence(self) -> bool:
        return self.kind == "sound" and is_silence(self.text)

    @property
    def display_text(self) -> str:
        """Punctuation shows the kind of line, so that nothing depends on colour."""
        match self.kind:
            case "sound":
                return f"[{self.text}, unsure]" if self.uncertain else f"[{self.text}]"
            case "speech":
                words = self.text if self.final else f"{self.text.rstrip('.,')} …"
                return f"{self.speaker}: {words}" if self.speaker else words
            case "alert":
                return f"ALERT: {self.text}"
        return f"({self.text.rstrip('.')})"

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "text": self.text,
            "start": round(self.start, 2),
            "end": round(self.end, 2),
            "final": self.final,
            "uncertain": self.uncertain,
            "language": self.language,
            "speaker": self.speaker,
            "alert": str(self.alert) if self.alert else None,
            "id": self.id,
            "time": self.time.isoformat(timespec="milliseconds"),
        }


class ProblemKind(Enum):
    INPUT_FAILED = auto()  # it could not be opened or read
    INPUT_STALLED = auto()  # it is open, and delivers nothing
    INPUT_MUTED = auto()  # it delivers only zeros
    COMPUTER_SLEPT = auto()
    FALLING_BEHIND = auto()
    SPEECH_LOADING = auto()
    SPEECH_IMPAIRED = auto()  # words are late, or have stopped
    LISTENER_HUNG = auto()
    LISTENER_FAILED = auto()


@dataclass(frozen=True)
class Problem:
    kind: ProblemKind
    message: str  # for the user


@dataclass(frozen=True)
class Status:
    """Reported at every step, so that a receiver can also tell when the listener has hung."""

    ring: "RingBuffer | None"  # None while no input is open
    problem: Problem | None = None
    tags: tuple[Tag, ...] = ()
    caption: Line | None = None  # of what can be heard now

    @property
    def hears_speech(self) -> bool:
        return any(tag.mid == ids.SPEECH and tag.score >= SPEECH_SCORE for tag in self.tags)


@dataclass(frozen=True)
class InputLost:
    """Reported once for each interruption."""

    problem: Problem

    def as_line(self) -> Line:
        return Line("notice", f"Not listening. {self.problem.message}")


@dataclass(frozen=True)
class InputRestored:
    def as_line(self) -> Line:
        return Line("notice", "Listening again")


LiveEvent = Line | Status | InputLost | InputRestored
Report = Callable[[LiveEvent], None]

"""What listening reports."""

import secrets
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

from act_core.timeline import Tag, is_silence

if TYPE_CHECKING:
    from act_core.audio.devices.ring_buffer import RingBuffer


NOT_LISTENING, LISTENING_AGAIN = "Not listening", "Listening again"


def new_id() -> str:
    return secrets.token_hex(6)


def now() -> datetime:
    return datetime.now().astimezone()


@dataclass(frozen=True)
class Line:
    """A line of the history.

    A later one with the same `id` takes its place. A sound with no text ends the last caption.
    """

    kind: Literal["sound", "speech", "alert", "notice"]
    text: str
    start: float = 0  # in seconds since the source opened
    end: float = 0
    final: bool = True
    uncertain: bool = False
    language: str | None = None
    alert: str | None = None  # the key of what was watched for
    id: str = field(default_factory=new_id)
    time: datetime = field(default_factory=now)

    @property
    def is_silence(self) -> bool:
        return self.kind == "sound" and is_silence(self.text)

    @property
    def shown(self) -> str:
        """Its kind is in its form, so that nothing depends on colour."""
        match self.kind:
            case "sound":
                return f"[{self.text}{', unsure' * self.uncertain}]"
            case "speech":
                return self.text if self.final else f"{self.text.rstrip('.,')} …"
            case "alert":
                return f"ALERT: {self.text}"
        return f"({self.text.rstrip('.')})"

    def to_dict(self) -> dict[str, Any]:
        times = {"start": round(self.start, 2), "end": round(self.end, 2)}
        return asdict(self) | times | {"time": self.time.isoformat(timespec="milliseconds")}


@dataclass(frozen=True)
class Status:
    """It comes with every turn, so that its absence is news too."""

    ring: "RingBuffer | None"  # None while not listening
    problem: str | None = None
    tags: tuple[Tag, ...] = ()


Report = Callable[[Line | Status], None]

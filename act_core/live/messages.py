"""What is told to someone who is not looking at the captions, on the desktop or on another device."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from act_core.live.alerts.keys import AlertKey
from act_core.live.events import InputLost, InputRestored, Line, LiveEvent, now


@dataclass(frozen=True)
class Message:
    event: Literal["alert", "not-listening", "listening-again", "notice", "test"]
    title: str
    text: str
    is_urgent: bool = False
    alert: AlertKey | None = None
    time: datetime = field(default_factory=now)

    @property
    def subject(self) -> str:
        """A message outdates the last one on the same subject."""
        if self.event in ("not-listening", "listening-again"):
            return "input"
        return str(self.alert or self.title)


def message_for(event: LiveEvent) -> Message | None:
    """Captions and speech are never messages."""
    match event:
        case Line(kind="alert", alert=AlertKey() as key):
            return Message("alert", event.text, f"Heard at {event.time:%H:%M:%S}", key.is_urgent, key)
        case InputLost():
            return Message("not-listening", "Not listening", event.problem.message, is_urgent=True)
        case InputRestored():
            return Message("listening-again", "Listening again", f"Since {now():%H:%M:%S}")
    return None


def trial_message() -> Message:
    return Message("test", "Test from ACT Captioner", "Alerts will arrive like this.")

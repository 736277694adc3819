"""What an alert is for: a built-in sound, a sound that the user taught, or a spoken word."""

from dataclasses import dataclass
from enum import Enum

from act_core.live.alerts.kinds import KINDS


class Trigger(Enum):
    """Each value is the prefix of a stored key."""

    BUILTIN_SOUND = ""
    TAUGHT_SOUND = "user:"
    WORD = "word:"


@dataclass(frozen=True)
class AlertKey:
    """`str` gives the form that settings and JSON store, such as "doorbell" or "word:Maria"."""

    trigger: Trigger
    name: str  # a key of `KINDS`, a taught sound's name, or the word

    @classmethod
    def builtin(cls, name: str) -> "AlertKey":
        return cls(Trigger.BUILTIN_SOUND, name)

    @classmethod
    def taught(cls, name: str) -> "AlertKey":
        return cls(Trigger.TAUGHT_SOUND, name)

    @classmethod
    def word(cls, word: str) -> "AlertKey":
        return cls(Trigger.WORD, word)

    @classmethod
    def parse(cls, stored: str) -> "AlertKey":
        for trigger in (Trigger.TAUGHT_SOUND, Trigger.WORD):
            if stored.startswith(trigger.value):
                return cls(trigger, stored.removeprefix(trigger.value))
        return cls.builtin(stored)

    def __str__(self) -> str:
        return self.trigger.value + self.name

    @property
    def is_urgent(self) -> bool:
        """Whether life may depend on it."""
        return self == SMOKE_ALARM

    @property
    def display_name(self) -> str:
        match self.trigger:
            case Trigger.BUILTIN_SOUND:
                return KINDS[self.name].name
            case Trigger.TAUGHT_SOUND:
                return self.name
            case Trigger.WORD:
                return f"“{self.name}”"


BUILTIN_KEYS = tuple(AlertKey.builtin(name) for name in KINDS)
SMOKE_ALARM = AlertKey.builtin("smoke-alarm")

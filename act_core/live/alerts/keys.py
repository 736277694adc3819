"""What an alert is for: a built-in sound, a sound that the user taught, any class of the model, or a word."""

from dataclasses import dataclass
from enum import Enum

from act_core.ontology import ClassId, audioset
from act_core.tagging.alert_kinds import DEFAULT_KINDS, KINDS, AlertKind


class Trigger(Enum):
    """Each value is the prefix of a stored key."""

    BUILTIN_SOUND = ""
    TAUGHT_SOUND = "user:"
    CLASS = "class:"
    WORD = "word:"


@dataclass(frozen=True)
class AlertKey:
    """`str` gives the form that settings and JSON store, such as "doorbell" or "word:Maria"."""

    trigger: Trigger
    name: str  # a key of `KINDS`, a taught sound's name, a class's id, or the word

    @classmethod
    def builtin(cls, name: str) -> "AlertKey":
        return cls(Trigger.BUILTIN_SOUND, name)

    @classmethod
    def taught(cls, name: str) -> "AlertKey":
        return cls(Trigger.TAUGHT_SOUND, name)

    @classmethod
    def of_class(cls, class_id: ClassId) -> "AlertKey":
        return cls(Trigger.CLASS, class_id)

    @classmethod
    def word(cls, word: str) -> "AlertKey":
        return cls(Trigger.WORD, word)

    @classmethod
    def parse(cls, stored: str) -> "AlertKey":
        for trigger in (Trigger.TAUGHT_SOUND, Trigger.CLASS, Trigger.WORD):
            if stored.startswith(trigger.value):
                return cls(trigger, stored.removeprefix(trigger.value))
        return cls.builtin(stored)

    def __str__(self) -> str:
        return self.trigger.value + self.name

    @property
    def kind(self) -> AlertKind:
        """How its alerts behave. Only the built-in sounds differ."""
        is_builtin = self.trigger is Trigger.BUILTIN_SOUND and self.name in KINDS
        return KINDS[self.name] if is_builtin else AlertKind(self.name)

    @property
    def is_urgent(self) -> bool:
        """Whether life may depend on it."""
        return self.kind.is_urgent

    @property
    def display_name(self) -> str:
        match self.trigger:
            case Trigger.BUILTIN_SOUND | Trigger.TAUGHT_SOUND:
                return self.kind.name
            case Trigger.CLASS:
                return (
                    audioset().name(self.name) if self.name in audioset() else self.name.removeprefix("user:")
                )
            case Trigger.WORD:
                return f"“{self.name}”"


BUILTIN_KEYS = tuple(AlertKey.builtin(name) for name in KINDS)
DEFAULT_KEYS = tuple(AlertKey.builtin(name) for name in DEFAULT_KINDS)
SMOKE_ALARM = AlertKey.builtin("smoke-alarm")
CO_ALARM = AlertKey.builtin("co-alarm")
LOW_BATTERY = AlertKey.builtin("low-battery")

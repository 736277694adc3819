"""A file in the window's table, and how far its captioning has come."""

from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import PurePath

from act_core.exports import Failure, Result
from act_core.timeline import Timeline


class State(StrEnum):
    WAITING = "Waiting"
    LISTENING = "Listening"
    DONE = "Done"
    FAILED = "Failed"
    CANCELLED = "Cancelled"


@dataclass(eq=False)
class Sound:
    path: str
    edit: str | None = None  # the user's own caption, which no model replaces
    state: State = State.WAITING
    progress: float = 0
    timeline: Timeline | None = None
    error: str = ""

    @property
    def name(self) -> str:
        return printable(PurePath(self.path).name or self.path)

    @property
    def caption(self) -> str:
        return self.edit or (self.timeline.caption if self.timeline else "")

    @property
    def pending(self) -> bool:
        return self.state in (State.WAITING, State.LISTENING)

    @property
    def status(self) -> str:
        if self.state is State.LISTENING and self.progress:
            return f"{self.progress:.0%}"
        if self.state is State.DONE and self.timeline:
            reasons = {
                "Edited": self.edit,
                "Warning": self.timeline.warnings,
                "Unsure": self.timeline.uncertain,
            }
            return next((word for word, holds in reasons.items() if holds), self.state)
        return self.state

    def finish(self, result: Result) -> None:
        if isinstance(result, Failure):
            self.state, self.timeline, self.error = State.FAILED, None, result.error
        else:
            self.state, self.timeline, self.error = State.DONE, result, ""

    def cancel(self) -> None:
        """An earlier caption, if there is one, stands."""
        self.state = State.DONE if self.timeline else State.CANCELLED

    def result(self) -> Result:
        """What an export says of it. An edit is included whatever became of the file."""
        if self.timeline is None:
            return Failure(self.path, self.error or "not captioned yet", caption=self.edit)
        return replace(self.timeline, caption=self.edit, uncertain=False) if self.edit else self.timeline


def printable(text: str) -> str:
    """Bytes of a file's name that are not UTF-8 become replacement marks."""
    return "".join("\ufffd" if "\ud800" <= character <= "\udfff" else character for character in text)

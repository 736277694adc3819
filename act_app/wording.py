"""How the window and the command line put a library's facts into words."""

from act_core.formats.times import clock
from act_core.library.batch import BatchProgress
from act_core.library.record import Presence, Record, State
from act_core.text import one_line


def status_of(record: Record) -> str:
    if record.presence is not Presence.HERE:
        return record.presence.capitalize()
    reasons = {
        "Edited": record.edits.edited,
        "Accepted": record.reviewed,
        "Warning": record.warned,
        "Unsure": record.uncertain,
    }
    holding = [word for word, holds in reasons.items() if holds and record.state is State.DONE]
    return holding[0] if holding else record.state.capitalize()


def pace_of(batch: BatchProgress) -> str:
    left = batch.seconds_left
    return "" if left is None or batch.done < 3 else f"{batch.speed:.0f}× real time  ·  {clock(left)} left"


def shown(text: str | None) -> str:
    """A field's text on one line. It may hold several values, and any bytes."""
    return one_line((text or "").replace("\0", "; "))

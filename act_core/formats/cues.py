"""Time the cues of subtitles, so that they follow the sound and can be read."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from act_core.formats.line_breaks import rows_of

SHORTEST_S = 1.334
SHORTEST_TURN_S = 0.834  # in a quick exchange, where cues cannot be merged
LONGEST_S = 6.0
LINGER_S = 0.5  # a spoken line stays this long after its last word, if nothing follows
MAX_DELAY_S = 0.4  # a cue that would be delayed for longer is merged with the one before, if both fit
MAX_LEAD_S = 0.5  # a cue that needs the time may appear so long before its first word
CHARACTERS_PER_S = 19.5  # under 20, however times are rounded


@dataclass(frozen=True)
class Cue:
    start: float
    end: float
    text: str
    is_sound: bool = False
    begins_turn: bool = False  # of another speaker

    @property
    def reading_s(self) -> float:
        return min(max(SHORTEST_S, len(self.text) / CHARACTERS_PER_S), LONGEST_S)

    @property
    def spare_s(self) -> float:
        """Negative if it goes by too fast."""
        return self.end - self.start - self.reading_s


def in_sequence(wanted: Iterable[Cue]) -> list[Cue]:
    """Without overlaps, and each neither too short nor too long."""
    placed: list[Cue] = []
    for cue in wanted:
        if placed:
            previous = placed.pop()
            is_late = previous.start + SHORTEST_S - cue.start > MAX_DELAY_S
            if is_late and (merged := _merged(previous, cue)):
                cue = merged
            else:
                is_exchange = is_late and (previous.begins_turn or cue.begins_turn)
                shortest_s = SHORTEST_TURN_S if is_exchange else SHORTEST_S
                previous_end = max(previous.start + shortest_s, min(previous.end, cue.start))
                placed.append(replace(previous, end=previous_end))
                cue = replace(cue, start=max(cue.start, previous_end))
        placed.append(replace(cue, end=min(max(cue.end, cue.start + SHORTEST_S), cue.start + LONGEST_S)))
    return placed


def with_reading_time(cues: Sequence[Cue]) -> list[Cue]:
    """A cue that goes by too fast takes the gaps on either side, and then its neighbours' spare time."""
    slowed = list(cues)
    for index, cue in enumerate(slowed):
        if cue.spare_s >= 0:
            continue
        before = slowed[index - 1] if index else None
        after = slowed[index + 1] if index + 1 < len(slowed) else None
        gap = (before.end if before else 0, after.start if after else math.inf)
        cue = _widened(cue, max(gap[0], cue.start - MAX_LEAD_S), gap[1])
        earliest_s = gap[0] - max(0, before.spare_s) if before else 0
        latest_s = gap[1] + min(max(0, after.spare_s), MAX_DELAY_S) if after else math.inf
        slowed[index] = cue = _widened(cue, max(earliest_s, cues[index].start - MAX_LEAD_S), latest_s)
        if before:
            slowed[index - 1] = replace(before, end=min(before.end, cue.start))
        if after:
            slowed[index + 1] = replace(after, start=max(after.start, cue.end))
    return slowed


def with_sustained(cues: Sequence[Cue], sustained: Sequence[Cue]) -> list[Cue]:
    """Each of `sustained`, which are in order and apart, is shown in every gap that `cues` leave it."""
    edges = [0.0, *(time_s for cue in cues for time_s in (cue.start, cue.end)), math.inf]
    gap_starts, gap_ends = edges[::2], edges[1::2]
    fillers = []
    for cue in sustained:
        for index in range(bisect_right(gap_ends, cue.start), bisect_right(gap_starts, cue.end)):
            fillers.append(
                replace(cue, start=max(cue.start, gap_starts[index]), end=min(cue.end, gap_ends[index]))
            )

    texts = {cue.text for cue in sustained}
    joined: list[Cue] = []
    for cue in sorted([*cues, *(one for one in fillers if one.start < one.end)], key=lambda cue: cue.start):
        if joined and cue.text in texts and (joined[-1].text, joined[-1].end) == (cue.text, cue.start):
            cue = replace(cue, start=joined.pop().start)
        joined.append(cue)
    given = set(cues)
    shown = [cue for cue in joined if cue in given or cue.end - cue.start >= SHORTEST_TURN_S]
    return [part for cue in shown for part in _repeated(cue)]


def _widened(cue: Cue, earliest_s: float, latest_s: float) -> Cue:
    """As near to its reading time as the bounds allow. A later end is better than an earlier start."""
    end_s = max(cue.end, min(cue.start + cue.reading_s, latest_s))
    return replace(cue, start=min(cue.start, max(end_s - cue.reading_s, earliest_s)), end=end_s)


def _repeated(cue: Cue) -> Iterator[Cue]:
    """In equal parts, none of which is too long."""
    duration_s = cue.end - cue.start
    count = math.ceil(round(duration_s / LONGEST_S, 6))
    times = [cue.start + duration_s * number / count for number in range(count)]
    return (replace(cue, start=start, end=end) for start, end in pairwise([*times, cue.end]))


def _merged(first: Cue, second: Cue) -> Cue | None:
    """One cue with the text of both, or None if it would be too long, or join two people's words."""
    if second.begins_turn and not first.is_sound:
        return None
    rows: list[str] | None = [*first.text.splitlines(), *second.text.splitlines()]
    if rows and len(rows) > 2:
        rows = rows_of(" ".join(rows))
    if rows is None or second.end - LINGER_S - first.start > LONGEST_S:
        return None
    return Cue(
        first.start,
        second.end,
        "\n".join(rows),
        is_sound=first.is_sound and second.is_sound,
        begins_turn=first.begins_turn or second.begins_turn,
    )

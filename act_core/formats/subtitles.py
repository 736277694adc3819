"""Subtitles: spoken lines, and sounds in brackets between them."""

import heapq
import html
import re
import textwrap
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from act_core.formats.guesses import WrittenSegment
from act_core.formats.times import timestamp
from act_core.timeline import Segment, Speech, Timeline, is_silence, tells_of_speech

CUE_COLUMNS = 42
CUE_LINES = 2
SHORTEST_S = 1.334
LONGEST_S = 6.0
LINGER_S = 0.5  # a spoken line stays this long after its last word, if nothing follows
MAX_DELAY_S = 0.4  # a cue that would be delayed for longer is merged with the one before, if both fit
CONTINUATION_S = 10  # in speech, a sound that returns within this time counts as continuing
NEARBY_S = 1  # a spoken line this close to a segment belongs to it

# SRT has no escapes, so the brackets that players take for markup are replaced.
_SRT_BRACKETS = str.maketrans("<>{}", "\u2039\u203a()")


class Cue(NamedTuple):
    start: float
    end: float
    text: str


def to_srt(timeline: Timeline) -> str:
    return "".join(
        f"{number}\n{timestamp(start, ',')} --> {timestamp(end, ',')}\n{text.translate(_SRT_BRACKETS)}\n\n"
        for number, (start, end, text) in enumerate(cues(timeline), start=1)
    )


def to_vtt(timeline: Timeline) -> str:
    return "WEBVTT\n\n" + "".join(
        f"{timestamp(start)} --> {timestamp(end)}\n{html.escape(text, quote=False)}\n\n"
        for start, end, text in cues(timeline)
    )


def rows_of(text: str, columns: int = CUE_COLUMNS) -> list[str]:
    """Wrap text into as few rows as possible, of lengths as even as possible."""
    rows = textwrap.wrap(text, columns, break_on_hyphens=False)
    if len(rows) <= 1:
        return rows
    longest_word = max(map(len, text.split()))
    for width in range(max(longest_word, len(text) // len(rows)), columns):
        narrower = textwrap.wrap(text, width, break_on_hyphens=False)
        if len(narrower) == len(rows):
            return narrower
    return rows


def cues(timeline: Timeline) -> list[Cue]:
    """The cues in order, with no overlap. One may be delayed or merged, but none is dropped."""
    placed: list[Cue] = []
    for cue in heapq.merge(_speech_cues(timeline.speech), _sound_cues(timeline)):
        if placed:
            previous = placed.pop()
            previous_end = max(previous.start + SHORTEST_S, min(previous.end, cue.start))
            if previous_end - cue.start > MAX_DELAY_S and (merged := _merged(previous, cue)):
                cue = merged
            else:
                placed.append(previous._replace(end=previous_end))
                cue = cue._replace(start=max(cue.start, previous_end))
        end = min(max(cue.end, cue.start + SHORTEST_S), cue.start + LONGEST_S)
        placed.append(cue._replace(end=end))
    return placed


def _speech_cues(speech: Sequence[Speech]) -> Iterator[Cue]:
    for line in speech:
        for cue in _split(Cue(line.start, line.end, line.text)):
            yield cue._replace(end=cue.end + LINGER_S)


def _sound_cues(timeline: Timeline) -> Iterator[Cue]:
    """A cue where each sound begins, and none while it only continues."""
    previous = None
    for segment, nearby in _with_nearby_speech(timeline):
        by_model = not isinstance(segment, WrittenSegment)
        if by_model and nearby and tells_of_speech(segment.caption):
            continue  # the words themselves are shown
        is_continuation = by_model and timeline.speech and previous and _continues(previous, segment)
        previous = segment
        if is_silence(segment.caption) or is_continuation:
            continue
        # The cue waits for the end of a line that is being spoken.
        start = max([segment.start, *(line.end for line in nearby if line.start <= segment.start)])
        text = re.sub("^an? ", "", segment.caption.lower())
        yield from _split(Cue(start, max(start, segment.end), text), template="[{}]")


def _with_nearby_speech(timeline: Timeline) -> Iterator[tuple[Segment, Sequence[Speech]]]:
    starts = [line.start for line in timeline.speech]
    latest_ends = list(accumulate((line.end for line in timeline.speech), max))
    for segment in timeline.segments:
        first = bisect_right(latest_ends, segment.start - NEARBY_S)
        stop = bisect_left(starts, segment.end + NEARBY_S)
        yield segment, timeline.speech[first:stop]


def _continues(earlier: Segment, later: Segment) -> bool:
    return earlier.caption == later.caption and later.start - earlier.end < CONTINUATION_S


def _split(cue: Cue, template: str = "{}") -> Iterator[Cue]:
    """Wrap a cue's text, and divide its time among as many cues as the text needs."""
    rows = rows_of(cue.text, CUE_COLUMNS - len(template.format("")))
    texts = ["\n".join(rows[first : first + CUE_LINES]) for first in range(0, len(rows), CUE_LINES)]
    for number, text in enumerate(texts):
        each_s = min(LONGEST_S, max(0.01, (cue.end - cue.start) / len(texts)))
        yield Cue(cue.start + number * each_s, cue.start + (number + 1) * each_s, template.format(text))


def _merged(first: Cue, second: Cue) -> Cue | None:
    """One cue with the text of both, or None if it would be too long."""
    rows = [*first.text.splitlines(), *second.text.splitlines()]
    if len(rows) > CUE_LINES:
        rows = rows_of(" ".join(rows))
    if len(rows) > CUE_LINES or second.end - LINGER_S - first.start > LONGEST_S:
        return None
    return Cue(first.start, second.end, "\n".join(rows))

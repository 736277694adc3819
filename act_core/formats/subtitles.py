"""Subtitles: spoken lines, and sounds in brackets between them."""

import heapq
import html
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from act_core.formats.times import timestamp
from act_core.timeline import Timeline, is_silence, tells_of_speech

CUE_COLUMNS, CUE_LINES = 42, 2
SHORTEST_S, LONGEST_S = 1.334, 6.0
LINGER_S = 0.5  # a spoken line stays this long after its last word, if nothing follows
MOST_DELAY_S = 0.4  # for a cue that waits on the one before; beyond it, the two share a cue if they fit
CONTINUES_S = 10  # a sound that is heard again so soon after a line has only gone on behind it
LEAST_CONFIDENCE = 0.35  # of a sound among speech, where a wrong cue also takes the words' room


class Cue(NamedTuple):
    start: float
    end: float
    text: str


def to_srt(timeline: Timeline) -> Iterator[str]:
    for number, (start, end, text) in enumerate(cues(timeline), start=1):
        # SRT has no escapes, so brackets that a player would take for markup become others.
        plain = text.translate(str.maketrans("<>{}", "\u2039\u203a()"))
        yield f"{number}\n{timestamp(start, ',')} --> {timestamp(end, ',')}\n{plain}\n\n"


def to_vtt(timeline: Timeline) -> Iterator[str]:
    for start, end, text in cues(timeline):
        yield f"{timestamp(start)} --> {timestamp(end)}\n{html.escape(text, quote=False)}\n\n"


def rows_of(text: str, columns: int = CUE_COLUMNS) -> list[str]:
    """As few as will hold it, and as even as they can be."""
    rows = textwrap.wrap(text, columns, break_on_hyphens=False)
    longest_word = max(map(len, text.split()), default=0)
    for width in range(max(longest_word, len(text) // max(1, len(rows))), columns if len(rows) > 1 else 0):
        if len(even := textwrap.wrap(text, width, break_on_hyphens=False)) == len(rows):
            return even
    return rows


def cues(timeline: Timeline) -> list[Cue]:
    """In order, and never two at once.

    A cue may come late so that another can be read, but none is dropped.
    """
    pages = (page for line in timeline.speech for page in _pages(Cue(line.start, line.end, line.text)))
    spoken = (page._replace(end=page.end + LINGER_S) for page in pages)
    laid: list[Cue] = []
    for cue in heapq.merge(spoken, _sounds(timeline)):
        if laid:
            last = laid.pop()
            free_from = max(last.start + SHORTEST_S, min(last.end, cue.start))
            if free_from - cue.start > MOST_DELAY_S and (shared := _shared(last, cue)):
                cue = shared
            else:
                laid.append(last._replace(end=free_from))
                cue = cue._replace(start=max(cue.start, free_from))
        laid.append(cue._replace(end=min(max(cue.end, cue.start + SHORTEST_S), cue.start + LONGEST_S)))
    return laid


def _sounds(timeline: Timeline) -> Iterator[Cue]:
    """A cue as each begins, and none while it merely continues."""
    speech, last = timeline.speech, None
    for segment in timeline.segments:
        beside = [line for line in speech if line.start < segment.end + 1 and line.end > segment.start - 1]
        if speech and (
            segment.confidence < LEAST_CONFIDENCE or (beside and tells_of_speech(segment.caption))
        ):
            continue
        goes_on = last and last.caption == segment.caption and segment.start - last.end < CONTINUES_S
        last = segment
        if not is_silence(segment.caption) and not (goes_on and speech):
            # It waits for the end of a line that is being spoken.
            start = max([segment.start, *(line.end for line in beside if line.start <= segment.start)])
            text = re.sub("^an? ", "", segment.caption.lower())
            yield from _pages(Cue(start, max(start, segment.end), text), "[{}]")


def _pages(cue: Cue, form: str = "{}") -> Iterator[Cue]:
    """Too long a text takes several cues."""
    rows = rows_of(cue.text, CUE_COLUMNS - len(form.format("")))
    pages = ["\n".join(rows[first : first + CUE_LINES]) for first in range(0, len(rows), CUE_LINES)]
    each_s = min(LONGEST_S, max(0.01, (cue.end - cue.start) / max(1, len(pages))))
    for number, page in enumerate(pages):
        yield Cue(cue.start + number * each_s, cue.start + (number + 1) * each_s, form.format(page))


def _shared(first: Cue, second: Cue) -> Cue | None:
    rows = [*first.text.splitlines(), *second.text.splitlines()]
    rows = rows if len(rows) <= CUE_LINES else rows_of(" ".join(rows))
    fits = len(rows) <= CUE_LINES and second.end - LINGER_S - first.start <= LONGEST_S
    return Cue(first.start, second.end, "\n".join(rows)) if fits else None

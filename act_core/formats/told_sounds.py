"""Which sounds are told beside the spoken words, when, and in what words."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from act_core import class_ids as ids
from act_core.formats.guesses import WrittenSegment
from act_core.formats.time_index import TimeIndex
from act_core.ontology import ClassId, audioset
from act_core.text import uncapitalised
from act_core.timeline import Event, Segment, Timeline, is_silence, tells_of_speech

CONTINUATION_S = 10  # in speech, a sound that returns within this time counts as continuing
NEARBY_S = 1  # a spoken line this close to a segment belongs to it


class ToldSound(NamedTuple):
    start: float
    end: float
    text: str
    told_at: float  # after the line that is being spoken as it begins
    is_music: bool
    is_continuation: bool  # of a sound that was told before the last lines


def told_sounds(timeline: Timeline) -> Iterator[ToldSound]:
    """In order. Silence is not told, and nor is speaking whose words are shown."""
    speech = TimeIndex(timeline.speech)
    events = TimeIndex(timeline.events)
    previous = None
    for segment in timeline.segments:
        nearby = speech.between(segment.start - NEARBY_S, segment.end + NEARBY_S)
        by_model = not isinstance(segment, WrittenSegment)
        if by_model and nearby and tells_of_speech(segment.caption):
            continue
        is_continuation = bool(by_model and timeline.speech and previous and _continues(previous, segment))
        previous = segment
        if not is_silence(segment.caption):
            heard = events.during(segment) if by_model else []
            yield ToldSound(
                segment.start,
                segment.end,
                _as_cue(segment.caption) if by_model else segment.caption,
                told_at=max([segment.start, *(line.end for line in nearby if line.start <= segment.start)]),
                is_music=_names_music(segment.caption) or _is_mostly_music(segment, heard),
                is_continuation=is_continuation,
            )


def _as_cue(caption: str) -> str:
    """With no article, and no capitals but those of names that the model was taught."""
    without_article, has_article = re.subn("^an? ", "", caption, flags=re.IGNORECASE)
    return without_article if has_article else uncapitalised(caption)


def _continues(earlier: Segment, later: Segment) -> bool:
    return earlier.caption == later.caption and later.start - earlier.end < CONTINUATION_S


def _names_music(caption: str) -> bool:
    classes = (audioset().find(word) for word in re.findall(r"\w+", caption))
    return any(
        one and (one.mid == ids.MUSIC or one.mid in _kinds_of(ids.MUSICAL_INSTRUMENT)) for one in classes
    )


def _is_mostly_music(segment: Segment, events: Sequence[Event]) -> bool:
    def weight(event: Event) -> float:
        return event.score * (min(event.end, segment.end) - max(event.start, segment.start))

    leading = audioset().find(max(events, key=weight).label) if events else None
    return leading is not None and leading.mid in _kinds_of(ids.MUSIC, ids.SINGING)


@cache
def _kinds_of(*class_ids: ClassId) -> frozenset[ClassId]:
    return frozenset(audioset().with_descendants(class_ids))

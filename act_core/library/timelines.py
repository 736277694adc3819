"""A timeline as the library stores it, and the tags and words by which it is found."""

import base64
import json
from collections.abc import Iterable

from act_core.classes import find_class, implied_by
from act_core.timeline import Alternative, Event, Segment, Speech, Tag, Timeline, WordAttention

TAGGED_FROM = 0.25
EVENT_TAGGED_FROM = 0.6  # a brief sound in a long recording hardly moves the whole's scores
MOST_TAGS = 30
APART = " \ue000 "  # a word that nobody types, so that no phrase is found across it


def to_json(timeline: Timeline) -> str:
    attention = [
        (heard.word, heard.start, base64.b64encode(heard.packed).decode()) for heard in timeline.attention
    ]
    return json.dumps(timeline.to_dict() | {"path": None, "attention": attention}, separators=(",", ":"))


def from_json(text: str) -> Timeline:
    stored = json.loads(text)
    return Timeline(
        **{key: stored[key] for key in ("path", "duration", "model", "caption", "uncertain")},
        warnings=tuple(stored["warnings"]),
        alternatives=tuple(Alternative(**one) for one in stored["alternatives"]),
        tags=tuple(Tag(**one) for one in stored["tags"]),
        segments=tuple(Segment(**one) for one in stored["segments"]),
        events=tuple(Event(**one) for one in stored["events"]),
        speech=tuple(Speech(**one) for one in stored["speech"]),
        attention=tuple(
            WordAttention(word, start, base64.b64decode(weights))
            for word, start, weights in stored["attention"]
        ),
    )


def tags_of(timeline: Timeline) -> tuple[str, ...]:
    """Those that the model stands by, best first."""
    whole = [tag.label for tag in timeline.tags if tag.score >= TAGGED_FROM]
    events = sorted(timeline.events, key=lambda event: -event.score)
    brief = [event.label for event in events if event.score >= EVENT_TAGGED_FROM]
    return tuple(dict.fromkeys([*whole, *brief]))[:MOST_TAGS]


def with_ancestors(tags: Iterable[str]) -> str:
    """So that "animal" finds a dog."""
    tags = list(tags)
    implied = [parent.label for sound in map(find_class, tags) if sound for parent in implied_by(sound)]
    return APART.join(dict.fromkeys([*tags, *implied]))

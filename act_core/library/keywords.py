"""A sound's keywords: the tags by which it is listed and found, and which a person can edit."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from act_core.ontology import ClassId, audioset, user_class
from act_core.timeline import Tag, Timeline

MIN_TAG_SCORE = 0.25
MIN_EVENT_SCORE = 0.6  # events count too, since a brief sound hardly moves a long recording's tags
MAX_KEYWORDS = 30
SEPARATOR = " \ue000 "  # a word that nobody types, so that no phrase is found across it


def keywords_of(timeline: Timeline) -> tuple[str, ...]:
    """The labels of its confident tags and events, best first."""
    tags = [tag.label for tag in timeline.tags if tag.score >= MIN_TAG_SCORE]
    ranked = sorted(timeline.events, key=lambda event: -event.score)
    events = [event.label for event in ranked if event.score >= MIN_EVENT_SCORE]
    return tuple(dict.fromkeys([*tags, *events]))[:MAX_KEYWORDS]


def with_keywords(timeline: Timeline, keywords: Sequence[str]) -> Timeline:
    """The timeline with exactly these keywords as its tags, best first.

    A keyword that the model proposed keeps its score, and one that a person added scores 1. The model's
    weak tags go, since they could contradict the person. So do the events of a keyword that was removed.
    """
    proposed = _proposed_tags(timeline)
    tags: dict[str, Tag] = {}
    for keyword in keywords:
        added = Tag(keyword, _class_id(keyword), 1.0)
        tags.setdefault(_key(keyword), proposed.get(_key(keyword), added))
    removed = proposed.keys() - tags.keys()
    return replace(
        timeline,
        tags=tuple(sorted(tags.values(), key=lambda tag: -tag.score)),
        events=tuple(event for event in timeline.events if _key(event.label) not in removed),
    )


def with_ancestors(tags: Iterable[str]) -> str:
    """The tags and their ancestors as text for the search index, so that "animal" finds a dog."""
    tags = list(tags)
    ontology = audioset()
    known = [sound.mid for sound in map(ontology.find, tags) if sound]
    implied = [ontology.name(ancestor) for class_id in known for ancestor in ontology.ancestors(class_id)]
    return SEPARATOR.join(dict.fromkeys([*tags, *implied]))


def _proposed_tags(timeline: Timeline) -> dict[str, Tag]:
    """A tag for each of the model's keywords. One that was only an event has its best event's score."""
    weakest_first = sorted(timeline.events, key=lambda event: event.score)
    by_label = {event.label: Tag(event.label, _class_id(event.label), event.score) for event in weakest_first}
    by_label |= {tag.label: tag for tag in timeline.tags}
    return {_key(label): by_label[label] for label in keywords_of(timeline)}


def _class_id(name: str) -> ClassId:
    return (audioset().find(name) or user_class(name)).mid


def _key(name: str) -> str:
    """The same for every spelling and synonym of a class."""
    return _class_id(name.casefold())

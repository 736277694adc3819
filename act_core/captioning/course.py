"""The cues for a long recording's caption: one part's sounds after another's, and any that go on throughout.

Pooled scores would fade a short part, and a sound that returns would seem to go on beside all the others.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from act_core import class_ids as ids
from act_core.attributes import names
from act_core.captioning.cues import SPEAKERS
from act_core.captioning.spans import TaggedSpan, TagTrack
from act_core.ontology import Ontology
from act_core.tagging.scores import ClassScores, positions_of

STRONG_SHARE = 0.6  # of a sound's score in its best part
THROUGHOUT_SCORE = 0.05  # in every part: what lies behind speech and music scores low


def course_of(
    whole: TaggedSpan, parts: Sequence[TaggedSpan], segments: Sequence[TaggedSpan], ontology: Ontology
) -> TaggedSpan:
    """A sound lasts for the first part in which it is strong, unless it is heard in all."""
    class_ids = whole.scores.class_ids
    by_part = np.stack([part.scores.vector for part in parts])
    # Who speaks is told with the speech.
    columns = positions_of(class_ids)
    timed_by = [columns.get(ids.SPEECH, at) if one in SPEAKERS else at for at, one in enumerate(class_ids)]
    is_strong = (by_part >= STRONG_SHARE * by_part.max(0))[:, timed_by]
    first_part = is_strong.argmax(0)
    scores = by_part[first_part, range(len(class_ids))]

    behind = ClassScores(class_ids, by_part.min(0)).without(
        ontology.with_descendants([ids.SPEECH, ids.MUSIC])
    )
    is_behind = behind.vector >= THROUGHOUT_SCORE
    scores[is_behind] = np.max([segment.scores.vector[is_behind] for segment in segments], axis=0)

    track = TagTrack(class_ids)
    for number, part in enumerate(parts):
        row = scores * ((first_part == number) | is_behind | is_strong.all(0))
        for _ in range(len(track.steps), part.steps.stop):
            track.extend(row[None])
    attributes = {name: value for name, value in whole.attributes.items() if name != names.BACKGROUND}
    if is_behind.any():
        attributes[names.BACKGROUND] = ontology.name(class_ids[(scores * is_behind).argmax()])
    return replace(
        whole,
        steps=track.steps,
        scores=ClassScores(class_ids, scores),
        track=track,
        categories=None,
        attributes=attributes,
    )

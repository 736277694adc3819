"""Group a long recording's segments into the few parts of its index: an interview, a song, a street."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from act_core import class_ids as ids
from act_core.captioning.course import course_of
from act_core.captioning.decode_queue import DecodeQueue
from act_core.captioning.spans import TaggedSpan, TagTrack
from act_core.captioning.two_voices import Turns
from act_core.ontology import ClassId, Ontology
from act_core.tagging.scores import ClassScores, Floats
from act_core.timeline import STEP_S, Alternative, Segment

LONG_S = 25  # a shorter recording has no index, and a shorter silence is no part
# Two stretches are apart if joining them would misdescribe this many seconds, or this share of a long tape.
LEAST_COST_S = 12
COST_SHARE = 0.008
BRIEF_S = 15
LEAST_TOLD = 0.4  # a part's confidence: a wilder guess is left out of the whole's caption
LEAD_IN_S = 4
DETAIL = 0.7  # what all other sounds weigh, beside speech or music


@dataclass
class _Group:
    members: range  # of the segments
    seconds: float
    mean: Floats

    def cost_of_joining(self, other: "_Group") -> float:
        """Ward's: how much the squared error would grow. A brief sound hardly resists."""
        weight = self.seconds * other.seconds / (self.seconds + other.seconds)
        weight *= min(1, self.seconds / BRIEF_S, other.seconds / BRIEF_S)
        return weight * float(np.square(self.mean - other.mean).sum())

    def joined(self, other: "_Group") -> "_Group":
        seconds = self.seconds + other.seconds
        mean = (self.seconds * self.mean + other.seconds * other.mean) / seconds
        return _Group(range(self.members.start, other.members.stop), seconds, mean.astype(np.float32))


class _Captioned(NamedTuple):
    span: TaggedSpan
    captions: list[Alternative]  # filled by the decode queue
    confidence: float


class PartIndex:
    """Collects a recording's segments, and has each part captioned as a whole."""

    def __init__(self, ontology: Ontology, queue: DecodeQueue) -> None:
        self._ontology = ontology
        self._queue = queue
        self._segments: list[_Captioned] = []
        self._parts: list[_Captioned] = []

    def add(self, span: TaggedSpan, captions: list[Alternative]) -> None:
        # Only the scores are kept, or an hour's segments would take tens of megabytes.
        span = replace(span, embedding=None, patch_logits=None)
        self._segments.append(_Captioned(span, captions, span.confidence))

    def close(self) -> None:
        for members in find_parts([segment.span for segment in self._segments], self._ontology):
            segments = self._segments[members.start : members.stop]
            span = _pooled([segment.span for segment in segments])
            audible = [segment for segment in segments if not segment.span.is_silent] or segments
            lengths = [len(segment.span.steps) for segment in audible]
            if len(audible) == 1 or self._queue.needs_patch_logits:
                captions = audible[lengths.index(max(lengths))].captions
            else:
                captions = self._queue.submit(span)
            confidence = fmean([segment.confidence for segment in audible], lengths)
            self._parts.append(_Captioned(span, captions, confidence))

    def course(self, whole: TaggedSpan) -> TaggedSpan:
        """The whole, as the decoder should read it."""
        parts = [part.span for part in self._parts if not part.span.is_silent]
        if len(parts) < 2:
            return whole
        parts = [part for part in parts if part.confidence >= LEAST_TOLD] or parts
        return course_of(whole, parts, [segment.span for segment in self._segments], self._ontology)

    def parts(self, start_s: float, duration_s: float) -> list[Segment]:
        """Call once the decode queue has been flushed."""
        return [
            Segment(
                start_s + span.steps.start * STEP_S,
                start_s + min(duration_s, span.steps.stop * STEP_S),
                captions[0].caption,
                confidence,
            )
            for span, captions, confidence in self._parts
        ]


def find_parts(segments: Sequence[TaggedSpan], ontology: Ontology) -> Iterator[range]:
    """Each part, as a range of the segments. Short silences between parts belong to none."""
    total_s = sum(map(_seconds, segments))
    if total_s <= LONG_S:
        return
    most_cost = max(LEAST_COST_S, COST_SHARE * total_s)
    kinds = [ontology.with_descendants([kind]) for kind in (ids.SPEECH, ids.MUSIC)]
    counted = [at for at, span in enumerate(segments) if not span.is_silent or _seconds(span) > LONG_S]
    for is_silent, run in groupby(counted, lambda at: segments[at].is_silent):
        groups = [
            _Group(range(at, at + 1), _seconds(segments[at]), _profile(segments[at], kinds)) for at in run
        ]
        for group in _agglomerate(groups, np.inf if is_silent else most_cost):
            yield _without_lead_in(group.members, segments)


def _without_lead_in(members: range, segments: Sequence[TaggedSpan]) -> range:
    """A part does not start at a stir that silence follows, such as the handling of the microphone."""
    if len(members) > 2:
        first, second, third = (segments[at] for at in members[:3])
        if _seconds(first) < LEAD_IN_S and second.is_silent and _seconds(third) > BRIEF_S:
            return members[2:]
    return members


def _pooled(segments: Sequence[TaggedSpan]) -> TaggedSpan:
    """As one sound, with no times and by the mean, so that the caption says what goes on for most of it."""
    steps = range(segments[0].steps.start, segments[-1].steps.stop)
    audible = [span for span in segments if not span.is_silent] or segments
    weights = [len(span.steps) for span in audible]

    def mean(scores: Sequence[ClassScores]) -> ClassScores:
        vector = np.average([one.vector for one in scores], axis=0, weights=weights)
        return ClassScores(scores[0].class_ids, vector.astype(np.float32))

    first = audible[0]
    turns = sum((Turns.of(span.scores, len(span.steps)) for span in audible), Turns())
    categories = [span.categories for span in audible if span.categories is not None]
    return replace(
        first,
        steps=steps,
        scores=turns.applied_to(mean([span.scores for span in audible])),
        track=TagTrack(first.scores.class_ids),
        categories=mean(categories) if categories else None,
        attributes={},
    )


def _seconds(span: TaggedSpan) -> float:
    return len(span.steps) * STEP_S


def _profile(span: TaggedSpan, kinds: Sequence[Sequence[ClassId]]) -> Floats:
    """Whose voice it is, or which instrument, makes no new part."""
    others = span.scores.without(one for kind in kinds for one in kind).vector
    profile = np.array([*map(span.scores.max, kinds), *(DETAIL * others)], np.float32)
    return profile / max(float(np.linalg.norm(profile)), 1e-9)


def _agglomerate(groups: list[_Group], most_cost: float) -> list[_Group]:
    """Join the most alike neighbours, again and again."""
    costs = np.array([before.cost_of_joining(after) for before, after in pairwise(groups)])
    while len(costs) and costs[at := int(costs.argmin())] <= most_cost:
        groups[at : at + 2] = [groups[at].joined(groups[at + 1])]
        costs = np.delete(costs, at)
        for pair in range(max(0, at - 1), min(at + 1, len(costs))):
            costs[pair] = groups[pair].cost_of_joining(groups[pair + 1])
    return groups

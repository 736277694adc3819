"""Choose the tags that are worth saying. These are the sounds that the tag bridge passes to the decoder."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import permutations
from typing import NamedTuple

import numpy as np

from act_core import class_ids as ids
from act_core.captioning.families import ENVIRONMENTS, ancestors_by_class, families_by_class
from act_core.captioning.spans import TaggedSpan
from act_core.models.bridges import Sound
from act_core.ontology import ClassId, Ontology
from act_core.tagging.scores import Floats
from act_core.tagging.taught.head import NAMED_FROM

SPEAKERS = (ids.MALE_SPEECH, ids.FEMALE_SPEECH, ids.CHILD_SPEECH)
MOST_SOUNDS = 4
FAINT_SHARE = 0.35  # of the best score: a sound below this is left out
KIND_SHARE = 0.25  # of an ancestor's score: below this, the caption says "a bird" and not which
SPEECH_SCORE = 0.1  # from this score on, the speaker is looked for
CLEAR_SPEAKER_SHARE = 0.7  # of a man's, a woman's and a child's scores together
ALTERNATIVE_SCORE = 0.05
GUESS_SCORE = 0.25  # when no tag reaches this, the caption falls back to a more general word
GUESSES = 5
FAMILY_SHARE = 0.6  # of the best guesses' scores, which that general word must cover
OVERLAP_SHARE = 0.2  # of the shorter of two sounds, up to which one still follows the other

Scores = Mapping[ClassId, float]  # a class that is left out scores zero
Interval = tuple[float, float]  # as fractions of a span


class Choice(NamedTuple):
    class_id: ClassId
    score: float
    timed_by: tuple[ClassId, ...]  # the classes whose tracks show when it sounded, the best first


class Selector:
    def __init__(self, ontology: Ontology, taught_ids: Collection[ClassId] = ()) -> None:
        self._ontology = ontology
        self._taught = frozenset(taught_ids)
        self._ancestors = ancestors_by_class(ontology)
        self._families = families_by_class(ontology)
        self._family_sizes = Counter(family for families in self._families.values() for family in families)

    def sounds(self, span: TaggedSpan) -> list[Sound]:
        return self.timed_sounds(span.scores, lambda choice: _interval(track_of(choice, span)))

    def timed_sounds(self, scores: Scores, interval_of: Callable[[Choice], Interval | None]) -> list[Sound]:
        """The decoder states an order whenever it gets times, so it gets none unless there is an order."""
        sounds = [Sound(choice.class_id, choice.score, interval_of(choice)) for choice in self.choose(scores)]
        if _are_in_sequence(sounds):
            return sounds
        return [sound._replace(span=None) for sound in sounds]

    def choose(self, scores: Scores) -> list[Choice]:
        """The most specific sounds that the scores support, strongest first. There is always one."""
        scores = _without_environments(self._with_taught_gate(_with_speaker(scores)))
        if max(scores.values(), default=0) < GUESS_SCORE and (general := self._general_choice(scores)):
            return [general]
        return self._specific_choices(scores)

    def alternatives(self, scores: Scores) -> Iterator[Choice]:
        """What the sound may be, one unrelated class at a time, best first."""
        # A taught sound is either named or not, by its own threshold.
        remaining = _zeroed(_with_speaker(scores), self._taught | ENVIRONMENTS)
        while (best := max(remaining.values(), default=0)) >= ALTERNATIVE_SCORE:
            choice = self.choose({class_id: score / best for class_id, score in remaining.items()})[0]
            yield choice._replace(score=best)
            kinds = {class_id for class_id in remaining if choice.class_id in self._ancestors[class_id]}
            remaining = _zeroed(remaining, {choice.class_id} | self._ancestors[choice.class_id] | kinds)

    def _with_taught_gate(self, scores: Scores) -> Scores:
        """Beside a taught sound, the other classes are mostly what it was mistaken for before."""
        named = {class_id for class_id in self._taught if scores.get(class_id, 0) >= NAMED_FROM}
        return _zeroed(scores, scores.keys() - named if named else self._taught)

    def _specific_choices(self, scores: Scores) -> list[Choice]:
        floor = KIND_SHARE * FAINT_SHARE * max(scores.values())
        candidates = [class_id for class_id, score in scores.items() if score >= floor]
        ancestors = {
            one: [other for other in candidates if other in self._ancestors[one]] for one in candidates
        }
        plausible = [
            one
            for one in candidates
            if all(scores[one] >= KIND_SHARE * scores[ancestor] for ancestor in ancestors[one])
        ]
        specific = [one for one in plausible if not any(one in ancestors[other] for other in plausible)]

        def strength(class_id: ClassId) -> float:
            """An ancestor's best kind inherits its score, and its other kinds a share of it."""
            gain = 1.0
            for ancestor in ancestors[class_id]:
                best_kind = max(scores[kind] for kind in specific if ancestor in ancestors[kind])
                gain = max(gain, scores[ancestor] / max(best_kind, 1e-9))
            return gain * scores[class_id]

        choices = [Choice(one, strength(one), timed_by=(one, *ancestors[one])) for one in specific]
        strongest = nlargest(MOST_SOUNDS, choices, key=lambda choice: (choice.score, scores[choice.class_id]))
        return [choice for choice in strongest if choice.score >= FAINT_SHARE * strongest[0].score]

    def _general_choice(self, scores: Scores) -> Choice | None:
        """The narrowest family of the best guess that covers most of the others too, or else "a noise"."""
        guesses = nlargest(GUESSES, scores, key=scores.__getitem__)
        needed = FAMILY_SHARE * sum(scores[guess] for guess in guesses)
        families = [
            family
            for family in sorted(self._families[guesses[0]] if guesses else ())
            if sum(scores[guess] for guess in guesses if family in self._families[guess]) >= needed
        ]
        family = min(families, key=self._family_sizes.__getitem__, default=ids.NOISE)
        if family not in self._ontology:
            return None
        return Choice(family, max(scores.values(), default=0), timed_by=tuple(guesses))


def track_of(choice: Choice, span: TaggedSpan) -> Floats:
    """When a chosen sound is heard: a score for each step of the span."""
    for class_id in choice.timed_by:
        track = span.track.of(class_id, span.steps)
        if track.any():
            return track
    return np.ones(len(span.steps), np.float32)


def _interval(track: Floats) -> Interval:
    active = np.flatnonzero(track >= track.max() / 2)
    return float(active[0] / len(track)), float((active[-1] + 1) / len(track))


def _zeroed(scores: Scores, class_ids: Collection[ClassId]) -> Scores:
    return {class_id: 0.0 if class_id in class_ids else score for class_id, score in scores.items()}


def _without_environments(scores: Scores) -> Scores:
    """They are kept only if nothing else is heard."""
    sounds = _zeroed(scores, ENVIRONMENTS)
    has_sound = max(sounds.values(), default=0) >= FAINT_SHARE * max(scores.values(), default=0)
    return sounds if has_sound else scores


def _with_speaker(scores: Scores) -> Scores:
    """AudioSet seldom says who speaks, so taggers score that far too low. But the scores' ratio holds."""
    adjusted = dict(scores)
    speech = scores.get(ids.SPEECH, 0)
    if speech > SPEECH_SCORE:
        speakers = [speaker for speaker in SPEAKERS if speaker in scores]
        total = max(sum(scores[speaker] for speaker in speakers), 1e-12)
        for speaker in speakers:
            share = scores[speaker] / total
            adjusted[speaker] = share * speech if share >= CLEAR_SPEAKER_SHARE else 0.0
    return adjusted


def _are_in_sequence(sounds: Sequence[Sound]) -> bool:
    """Whether one sound ends about where another begins, or before."""
    intervals = [sound.span for sound in sounds if sound.span]
    for (first_start, first_end), (second_start, second_end) in permutations(intervals, 2):
        shorter = min(first_end - first_start, second_end - second_start)
        if first_end - second_start <= OVERLAP_SHARE * shorter:
            return True
    return False

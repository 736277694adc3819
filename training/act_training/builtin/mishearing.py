"""What a tagger might report for a story: noisy scores and times, parents or none, and false tags."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from random import Random

from act_core.classes import audioset_classes
from act_core.models.bridges import MAX_SOUNDS, MIN_SCORE, Sound
from act_training.builtin.stories import Story
from act_training.data.corpus import ancestors, class_index

Span = tuple[float, float]


class Mishearing:
    def __init__(self, label_sets: Iterable[tuple[int, ...]]) -> None:
        """`label_sets` are labels that occur together: a tagger that hears one suspects the others."""
        self.classes = range(len(audioset_classes()))
        self.parents = [sorted(ancestors([label])) for label in self.classes]
        self.company: dict[int, list[int]] = defaultdict(list)
        for labels in label_sets:
            for label in labels:
                self.company[label].extend(labels)
        unrelated = {class_index()["Speech"], class_index()["Music"]}  # they go with everything
        self.companions = {
            label: [
                (other, share)
                for other, count in Counter(company).most_common(12)
                if other != label
                and other not in unrelated
                and (share := count / company.count(label)) >= 0.08
            ]
            for label, company in self.company.items()
        }
        self.family = [
            [other for other in self.classes if {label, *self.parents[label]} & set(self.parents[other])]
            for label in self.classes
        ]
        # Taggers that learnt from AudioSet score a speaker's sex very low, even when they hear it.
        self.speakers = {label for label in self.classes if self.parents[label] == [class_index()["Speech"]]}

    def __call__(self, story: Story, random: Random) -> list[Sound]:
        spans = _spans(story, random)
        scores = {label: self._score(label, story, random) for label in story.turns}
        self._add_parents(scores, spans, random)
        self._add_companions(scores, spans, story, random)

        told = set(story.turns.values()) if story.composed else set()
        unsure = told == {0} and len(set(story.named_by.values())) == 1 and random.random() < 0.4
        if unsure:  # the best guess of a hesitant tagger is still the one to name
            scale = random.uniform(0.15, 0.6)
            scores = {label: scale * score for label, score in scores.items()}
        weakest = min(scores[label] for label in story.turns)
        ceiling = min(0.4, 0.9 * weakest) if unsure else min(0.2, 0.5 * max(scores.values()), 2 * weakest)
        self._add_false_tags(scores, spans, ceiling, random)

        timed = story.ordered or random.random() < 0.3
        # A named sound is never crowded out, or the decoder would learn to name what it was not told.
        chosen = sorted(scores, key=lambda label: (label not in story.turns, -scores[label]))[:MAX_SOUNDS]
        ranked = sorted(chosen, key=lambda label: -scores[label])
        kept = ranked[:1] + [label for label in ranked[1:] if scores[label] >= MIN_SCORE]
        return [
            Sound(label, scores[label], _jitter(spans[label], random) if timed else None) for label in kept
        ]

    def _score(self, label: int, story: Story, random: Random) -> float:
        if label in self.speakers and random.random() < 0.6:
            return _log_uniform(0.025, 0.6, random)
        if label in story.faint and label != class_index()["Speech"]:
            return _log_uniform(0.05, 0.7, random)
        return random.uniform(0.12, 1)

    def _add_parents(self, scores: dict[int, float], spans: dict[int, Span], random: Random) -> None:
        """Our tagger scores parents below the sound itself; AudioSet's often score them above it."""
        above = random.random() < 0.5
        for label, score in list(scores.items()):
            for parent in self.parents[label]:
                if parent not in scores and (label in self.speakers or random.random() < 0.85):
                    low, high = (0.7 * score, 1) if above else (0.35 * score, 0.9 * score)
                    scores[parent] = random.uniform(*((0.4, 1) if label in self.speakers else (low, high)))
                    spans[parent] = spans[label]

    def _add_companions(
        self, scores: dict[int, float], spans: dict[int, Span], story: Story, random: Random
    ) -> None:
        """A tagger that hears a bee also scores a fly highly, and the caption need not name both."""
        for label in story.turns if random.random() < 0.75 else ():
            for other, share in self.companions.get(label, ()):
                if other not in scores and other not in self.speakers and random.random() < 0.7:
                    scores[other] = scores[label] * min(0.95, share**0.5 * random.uniform(0.3, 1.6))
                    spans[other] = spans[label]

    def _add_false_tags(
        self, scores: dict[int, float], spans: dict[int, Span], ceiling: float, random: Random
    ) -> None:
        heard = list(scores)
        for _ in range(random.choice([0, 1, 2, 3, 5, 8])):
            like = random.choice(heard)
            label = random.choice(random.choice([self.company[like], self.family[like], []]) or self.classes)
            limit = ceiling
            if label in self.speakers:
                limit = min(ceiling, max([0.05, *(0.7 * scores[s] for s in self.speakers & scores.keys())]))
            score = _log_uniform(min(MIN_SCORE, limit), limit, random)
            span = spans[like] if random.random() < 0.6 else _any_span(random)
            scores.setdefault(label, score)
            spans.setdefault(label, span)
            for parent in self.parents[label] if random.random() < 0.5 else ():
                scores.setdefault(parent, score * random.uniform(0.5, 1.1))
                spans.setdefault(parent, span)


def _spans(story: Story, random: Random) -> dict[int, Span]:
    if story.ordered:
        count = 1 + max(turn or 0 for turn in story.turns.values())
        cuts = [0, *((turn + random.uniform(-0.4, 0.4)) / count for turn in range(1, count)), 1]
        return {
            label: (0, 1) if turn is None else (cuts[turn], cuts[turn + 1])
            for label, turn in story.turns.items()
        }
    # One sound spans the scene, and the others come and go inside it.
    start, end = (0.0, 1.0) if random.random() < 0.7 else _any_span(random)
    spans = {}
    for label in story.turns:
        first, last = (0.0, 1.0) if random.random() < 0.6 else _any_span(random)
        spans[label] = (start + first * (end - start), start + last * (end - start))
    return spans


def _any_span(random: Random) -> Span:
    length = random.uniform(0.1, 1)
    start = random.uniform(0, 1 - length)
    return start, start + length


def _jitter(span: Span, random: Random) -> Span:
    start, end = sorted(min(1, max(0, time + random.gauss(0, 0.04))) for time in span)
    return start, end


def _log_uniform(low: float, high: float, random: Random) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))

"""What a tagger heard, in the forms that outlive the audio: hearings, tag tracks and passages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from act_core.classes import SoundClass
from act_core.timeline import Tag

Scores = NDArray[np.float32]

TRACKED_CLASSES = 16
SURE_SCORE = 0.5  # a caption is marked uncertain when no tag reaches this


@dataclass(frozen=True)
class Hearing:
    """One window, tagged. A silent one has scores of zero and no logits."""

    scores: Scores  # [classes]
    track: Scores  # [steps, classes]
    logits: Scores | None = None  # [1 + tokens, classes]
    embedding: Scores | None = None


class Track:
    """A tag track of any length. Each step keeps its strongest classes only, which is 1 MB an hour."""

    def __init__(self) -> None:
        self._classes = np.zeros((0, TRACKED_CLASSES), np.int16)
        self._scores = np.zeros((0, TRACKED_CLASSES), np.float32)
        self.steps = 0

    def extend(self, track: Scores) -> None:
        end, kept = self.steps + len(track), min(TRACKED_CLASSES, track.shape[1])
        if end > len(self._classes):
            self._classes = np.pad(self._classes, ((0, end), (0, 0)), constant_values=-1)
            self._scores = np.pad(self._scores, ((0, end), (0, 0)))
        strongest = np.argpartition(track, -kept)[:, -kept:]
        self._classes[self.steps : end, :kept] = strongest
        self._scores[self.steps : end, :kept] = np.take_along_axis(track, strongest, 1)
        self.steps = end

    def of(self, class_index: int, steps: range) -> Scores:
        rows = slice(steps.start, steps.stop)
        scores: Scores = (self._scores[rows] * (self._classes[rows] == class_index)).sum(1)
        return scores

    def classes_above(self, score: float) -> list[int]:
        return [int(index) for index in np.unique(self._classes[self._scores >= score])]


@dataclass(frozen=True)
class Passage:
    """A stretch of a recording, reduced to what either bridge needs to caption it."""

    steps: range
    scores: Scores  # [classes]
    track: Track
    logits: Scores | None  # of its most representative window; None if it is silent throughout
    logits_from: int = 0  # the step at which that window begins
    embedding: Scores | None = None  # the mean over its audible windows

    @classmethod
    def of(cls, hearing: Hearing) -> Self:
        track = Track()
        track.extend(hearing.track)
        return cls(range(track.steps), hearing.scores, track, hearing.logits, embedding=hearing.embedding)

    @property
    def confidence(self) -> float:
        return 1.0 if self.logits is None else float(self.scores.max())

    @property
    def uncertain(self) -> bool:
        return self.confidence < SURE_SCORE


class Gathering:
    """Sums hearings into a passage, in memory that does not grow with their number."""

    def __init__(self, first_step: int, classes: int) -> None:
        self.steps = range(first_step, first_step)
        self._total = np.zeros(classes)  # score x steps
        self._squares = np.zeros(classes)
        self._audible_steps, self._embeddings = 0, np.zeros(1, np.float32)
        self._typical: list[tuple[Hearing, int, int]] = []  # with its first step, and its weight in steps

    def add(self, hearing: Hearing, *, first: int, steps: int) -> None:
        self.steps = range(self.steps.start, self.steps.stop + steps)
        if hearing.logits is not None:
            self._total += steps * hearing.scores
            self._squares += steps * hearing.scores.astype(np.float64) ** 2
            self._audible_steps += steps
            if hearing.embedding is not None:
                self._embeddings = self._embeddings + steps * hearing.embedding
            self._choose([(hearing, first, steps)])

    def absorb(self, other: Self) -> None:
        self.steps = range(self.steps.start, other.steps.stop)
        self._total += other._total
        self._squares += other._squares
        self._audible_steps += other._audible_steps
        self._embeddings = self._embeddings + other._embeddings
        self._choose(other._typical)

    def _choose(self, candidates: Sequence[tuple[Hearing, int, int]]) -> None:
        """Keep the window most like everything heard so far, a long one before a short one."""
        ranked = sorted(
            [*self._typical, *candidates], key=lambda c: -likeness(c[0].scores, self.scores) * c[2] ** 0.25
        )
        self._typical = ranked[:1]

    @property
    def scores(self) -> Scores:
        """Each class's usual score while it sounds, discounted gently for the time that it does not."""
        confidence = self._squares / np.maximum(self._total, 1e-30)
        share = self._total / np.maximum(confidence * self._audible_steps, 1e-30)
        scores: Scores = (confidence * share**0.4).astype(np.float32)
        return scores

    def passage(self, track: Track) -> Passage:
        logits, first = next(((hearing.logits, first) for hearing, first, _ in self._typical), (None, 0))
        embedding = self._embeddings / np.float32(self._audible_steps) if self._audible_steps else None
        return Passage(self.steps, self.scores, track, logits, first, embedding)


def likeness(one: Scores, other: Scores) -> float:
    """The cosine between two sets of scores. Silence is like silence and nothing else."""
    norms = float(np.linalg.norm(one) * np.linalg.norm(other))
    return float(one @ other) / norms if norms else float(not one.any() and not other.any())


def best_tags(scores: Scores, classes: Sequence[SoundClass], count: int) -> tuple[Tag, ...]:
    best = np.argsort(-scores, kind="stable")[:count]
    return tuple(Tag(classes[index].label, classes[index].mid, float(scores[index])) for index in best)

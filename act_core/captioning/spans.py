"""Tags over stretches of any length, in memory that hardly grows with the length."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from act_core.attributes.names import Attributes
from act_core.captioning.two_voices import Turns
from act_core.class_ids import ENVIRONMENTS
from act_core.ontology import ClassId
from act_core.tagging.calibration import Calibration
from act_core.tagging.scores import ClassScores, Floats, positions_of
from act_core.tagging.tagger import PatchLogits, WindowTags
from act_core.timeline import SURE_SCORE

TRACKED_CLASSES = 16


class TagTrack:
    """Scores over time. Each step keeps only its strongest classes, which takes 1 MB an hour."""

    def __init__(self, class_ids: tuple[ClassId, ...]) -> None:
        self.class_ids = class_ids
        self.steps = range(0)
        self._columns = np.zeros((0, TRACKED_CLASSES), np.int16)
        self._scores = np.zeros((0, TRACKED_CLASSES), np.float32)

    def extend(self, rows: Floats) -> None:
        """Append scores of shape [steps, classes]."""
        start = len(self.steps)
        end = start + len(rows)
        if end > len(self._columns):  # the room at least doubles, so appending takes linear time
            self._columns = np.concatenate([self._columns, np.full((end, TRACKED_CLASSES), -1, np.int16)])
            self._scores = np.concatenate([self._scores, np.zeros((end, TRACKED_CLASSES), np.float32)])
        kept = min(TRACKED_CLASSES, rows.shape[1])
        strongest = np.argpartition(rows, -kept)[:, -kept:]
        self._columns[start:end, :kept] = strongest
        self._scores[start:end, :kept] = rows[np.arange(len(rows))[:, None], strongest]
        self.steps = range(end)

    def of(self, class_id: ClassId, steps: range) -> Floats:
        """One class's score at each of `steps`."""
        scores: Floats = self.of_each([class_id], steps)[0]
        return scores

    def of_each(self, class_ids: Iterable[ClassId], steps: range) -> Floats:
        """Each class's score at each of `steps`, as [classes, steps]."""
        rows = slice(steps.start, steps.stop)
        positions = positions_of(self.class_ids)
        wanted = np.array([positions[class_id] for class_id in class_ids], np.int16)
        scores: Floats = np.einsum(
            "csk,sk->cs", self._columns[rows] == wanted[:, None, None], self._scores[rows]
        )
        return scores

    def classes_reaching(self, score: float) -> list[ClassId]:
        columns = set(self._columns[self._scores >= score].tolist())
        return [self.class_ids[column] for column in sorted(columns)]


@dataclass(frozen=True, eq=False)  # hashed by identity, so that what is read of a span can be kept
class TaggedSpan:
    """A stretch of a recording, reduced to what either bridge needs to caption it."""

    steps: range
    scores: ClassScores
    track: TagTrack  # of the whole recording
    is_silent: bool = False
    embedding: Floats | None = None  # the mean over its audible windows
    patch_logits: PatchLogits | None = None  # of its most typical window
    patch_logits_step: int = 0  # the step at which that window begins
    calibration: Calibration = field(default_factory=Calibration)
    categories: ClassScores | None = None  # by CatID: the mean over its audible windows
    attributes: Attributes = field(default_factory=dict)

    @classmethod
    def of(cls, tags: WindowTags) -> Self:
        track = TagTrack(tags.scores.class_ids)
        track.extend(tags.track)
        return cls(
            track.steps,
            tags.scores,
            track,
            tags.is_silent,
            tags.embedding,
            tags.patch_logits,
            calibration=tags.calibration,
            categories=tags.categories,
        )

    @cached_property
    def confidence(self) -> float:
        """The probability that the best tag is right. Being sure of the room does not count."""
        if self.is_silent:
            return 1.0
        return self.calibration.probability(self.scores.without(ENVIRONMENTS).max())

    @property
    def uncertain(self) -> bool:
        return self.confidence < SURE_SCORE


@dataclass(frozen=True)
class _WeightedWindow:
    tags: WindowTags
    first_step: int
    steps: int


class ScoreAccumulator:
    """Pools the tags of consecutive windows into a `TaggedSpan`."""

    def __init__(self, first_step: int, class_ids: tuple[ClassId, ...]) -> None:
        self.steps = range(first_step, first_step)
        self._class_ids = class_ids
        self._audible_steps = 0
        # Each sum is weighted by steps.
        self._score_sum = np.zeros(len(class_ids))
        self._square_sum = np.zeros(len(class_ids))
        self._embedding_sum: Floats | None = None
        self._category_sum: Floats | float = 0.0
        self._turns = Turns()
        self._typical: _WeightedWindow | None = None

    def add(self, tags: WindowTags, *, first_step: int, steps: int) -> None:
        """Add `steps` more steps, with the tags of a window that begins at `first_step`."""
        self.steps = range(self.steps.start, self.steps.stop + steps)
        if tags.is_silent:
            return
        self._audible_steps += steps
        self._turns += Turns.of(tags.scores, steps)
        self._score_sum += steps * tags.scores.vector
        self._square_sum += steps * tags.scores.vector.astype(np.float64) ** 2
        if tags.embedding is not None:
            self._add_embedding(steps * tags.embedding)
        if tags.categories is not None:
            self._category_sum = self._category_sum + steps * tags.categories.vector
        self._keep_if_more_typical(_WeightedWindow(tags, first_step, steps))

    def absorb(self, following: Self) -> None:
        self.steps = range(self.steps.start, following.steps.stop)
        self._audible_steps += following._audible_steps
        self._turns += following._turns
        self._score_sum += following._score_sum
        self._square_sum += following._square_sum
        self._category_sum = self._category_sum + following._category_sum
        if following._embedding_sum is not None:
            self._add_embedding(following._embedding_sum)
        if following._typical:
            self._keep_if_more_typical(following._typical)

    @property
    def scores(self) -> ClassScores:
        """Each class's usual score while it sounds, discounted gently for the time that it does not."""
        while_sounding = self._square_sum / np.maximum(self._score_sum, 1e-30)
        share_of_time = self._score_sum / np.maximum(while_sounding * self._audible_steps, 1e-30)
        return ClassScores(self._class_ids, (while_sounding * share_of_time**0.4).astype(np.float32))

    def span(self, track: TagTrack) -> TaggedSpan:
        if self._typical is None:
            return TaggedSpan(self.steps, self.scores, track, is_silent=True)
        embedding = None
        if self._embedding_sum is not None:
            embedding = self._embedding_sum / np.float32(self._audible_steps)
        categories = self._typical.tags.categories
        if categories is not None:
            mean = np.asarray(self._category_sum / self._audible_steps, np.float32)
            categories = ClassScores(categories.class_ids, mean)
        return TaggedSpan(
            self.steps,
            self._turns.applied_to(self.scores),
            track,
            embedding=embedding,
            patch_logits=self._typical.tags.patch_logits,
            patch_logits_step=self._typical.first_step,
            calibration=self._typical.tags.calibration,
            categories=categories,
        )

    def _add_embedding(self, weighted: Floats) -> None:
        self._embedding_sum = weighted if self._embedding_sum is None else self._embedding_sum + weighted

    def _keep_if_more_typical(self, window: _WeightedWindow) -> None:
        """The typical window is the most like the span so far, with a preference for long ones."""
        if self._typical is None:
            self._typical = window
            return
        pooled = self.scores

        def typicality(candidate: _WeightedWindow) -> float:
            return float(candidate.tags.scores.similarity(pooled) * candidate.steps**0.25)

        if typicality(window) > typicality(self._typical):
            self._typical = window

"""A score for each class, looked up by the class's id."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from act_core.ontology import ClassId, Ontology
from act_core.timeline import Tag

Floats = NDArray[np.float32]


class ClassScores(Mapping[ClassId, float]):
    """A read-only mapping over a vector. `vector` is in the order of `class_ids`."""

    def __init__(self, class_ids: tuple[ClassId, ...], vector: Floats) -> None:
        self.class_ids = class_ids
        self.vector = vector
        self._positions = positions_of(class_ids)

    @classmethod
    def of(cls, class_ids: tuple[ClassId, ...], scores: Mapping[ClassId, float]) -> Self:
        """Classes that `scores` lacks get zero."""
        return cls(class_ids, np.array([scores.get(class_id, 0) for class_id in class_ids], np.float32))

    def __getitem__(self, class_id: ClassId) -> float:
        return float(self.vector[self._positions[class_id]])

    def __contains__(self, class_id: object) -> bool:
        return class_id in self._positions

    def __iter__(self) -> Iterator[ClassId]:
        return iter(self.class_ids)

    def __len__(self) -> int:
        return len(self.class_ids)

    def max(self, among: Iterable[ClassId] | None = None) -> float:
        """The highest score, of all classes or of those `among`. Classes that are not scored are ignored."""
        scores = self.vector if among is None else self.vector[self._known_positions(among)]
        return float(scores.max(initial=0))

    def without(self, class_ids: Iterable[ClassId]) -> Self:
        """A copy in which these classes score zero."""
        vector = self.vector.copy()
        vector[self._known_positions(class_ids)] = 0
        return type(self)(self.class_ids, vector)

    def similarity(self, other: Self) -> float:
        """The cosine between two sets of scores of the same classes. Silence is similar only to silence."""
        norms = float(np.linalg.norm(self.vector) * np.linalg.norm(other.vector))
        if norms:
            return float(self.vector @ other.vector) / norms
        return 0.0 if self.vector.any() or other.vector.any() else 1.0

    def best(self, count: int) -> dict[ClassId, float]:
        """The highest scores, in order."""
        positions = np.argsort(-self.vector, kind="stable")[:count].tolist()
        return {self.class_ids[position]: self.vector.item(position) for position in positions}

    def best_tags(self, ontology: Ontology, count: int) -> tuple[Tag, ...]:
        best = self.best(count)
        return tuple(Tag(ontology.name(class_id), class_id, score) for class_id, score in best.items())

    def _known_positions(self, class_ids: Iterable[ClassId]) -> list[int]:
        return [self._positions[class_id] for class_id in class_ids if class_id in self._positions]


@lru_cache(maxsize=16)
def positions_of(class_ids: tuple[ClassId, ...]) -> Mapping[ClassId, int]:
    """Where each class lies in an array that is ordered by `class_ids`."""
    return {class_id: position for position, class_id in enumerate(class_ids)}

"""Many sounds' embeddings and class scores, as arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from act_core.ontology import ClassId, Ontology
from act_core.tagging.scores import ClassScores, Floats
from act_core.timeline import Failure


@dataclass(frozen=True)
class SoundFeatures:
    """Of one sound as a whole."""

    scores: ClassScores
    embedding: Floats | None  # silence has none


@dataclass(frozen=True, eq=False)
class Features:
    """A row for each sound, in order. The rows of a sound that could not be read are NaN."""

    embeddings: Floats  # [sounds, width]; zeros for silence
    scores: Floats  # [sounds, classes]
    class_ids: tuple[ClassId, ...]  # of the columns of `scores`
    labels: tuple[str, ...]  # likewise
    errors: dict[int, str]  # by row

    @classmethod
    def of(
        cls,
        results: Iterable[SoundFeatures | Failure],
        count: int,
        width: int,
        class_ids: tuple[ClassId, ...],
        ontology: Ontology,
    ) -> Self:
        embeddings = np.full((count, width), np.nan, np.float32)
        scores = np.full((count, len(class_ids)), np.nan, np.float32)
        errors = {}
        for row, result in enumerate(results):
            if isinstance(result, Failure):
                errors[row] = result.error
            else:
                embeddings[row] = 0 if result.embedding is None else result.embedding
                scores[row] = ClassScores.of(class_ids, result.scores).vector
        return cls(embeddings, scores, class_ids, tuple(map(ontology.name, class_ids)), errors)

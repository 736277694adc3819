"""Score predictions against references: captions where both have captions, and tags where both have tags."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from act_core.ontology import ClassId, audioset, user_class
from act_training.data.labels import class_of
from act_training.errors import TrainingError
from act_training.metrics.captions import Scores, score_captions
from act_training.metrics.tags import score_tags
from act_training.metrics.tokens import tokenise

MAX_LABELS_SHOWN = 5


class Reference(Protocol):
    @property
    def captions(self) -> tuple[str, ...]: ...
    @property
    def labels(self) -> tuple[str, ...]: ...


@dataclass(frozen=True)
class Prediction:
    caption: str | None
    tags: Mapping[ClassId, float] = field(default_factory=dict)  # a class that is absent scores 0


@dataclass
class Evaluation:
    predictions: dict[str, Prediction]  # by the clip's name
    scores: Scores
    left_out: list[str] = field(default_factory=list)  # clips that could not be scored
    warnings: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """The object that `evaluate --format json` prints."""
        return {
            "clips": len(self.predictions),
            "scores": self.scores.values | dict.fromkeys(self.scores.unavailable),
            "unavailable": self.scores.unavailable,
            "left_out": self.left_out,
            "warnings": self.warnings,
        }


def evaluate(
    names: Sequence[str], predictions: Sequence[Prediction], references: Sequence[Reference]
) -> Evaluation:
    captions = []
    reference_captions = []
    tags = []
    reference_labels = []
    for prediction, reference in zip(predictions, references, strict=True):
        if prediction.caption is not None and any(tokenise(caption) for caption in reference.captions):
            captions.append(prediction.caption)
            reference_captions.append(reference.captions)
        if prediction.tags and reference.labels:
            tags.append(prediction.tags)
            reference_labels.append(reference.labels)
    if not captions and not tags:
        raise TrainingError(
            "there is nothing to score: captions need reference captions, and tags need labels"
        )

    scores = score_captions(captions, reference_captions) if captions else Scores()
    evaluation = Evaluation(dict(zip(names, predictions, strict=True)), scores)
    for kind, count in (("Captions", len(captions)), ("Tags", len(tags))):
        if 0 < count < len(predictions):
            warning = f"{kind} were scored on the {count:,} clips that have references for them"
            evaluation.warnings.append(warning)
    if tags:
        _add_tag_scores(evaluation, tags, reference_labels)
    return evaluation


def _add_tag_scores(
    evaluation: Evaluation,
    tags_by_clip: Sequence[Mapping[ClassId, float]],
    labels_by_clip: Sequence[Sequence[str]],
) -> None:
    predicted_ids = {class_id for tags in tags_by_clip for class_id in tags}
    id_of = {label: _class_id(label, predicted_ids) for labels in labels_by_clip for label in labels}
    known_ids = predicted_ids.union(audioset().ids)
    if unknown := sorted(label for label, class_id in id_of.items() if class_id not in known_ids):
        listing = ", ".join(unknown[:MAX_LABELS_SHOWN])
        evaluation.warnings.append(f"labels that the model has no class for count as missed: {listing}")

    class_ids = sorted(predicted_ids.union(id_of.values()))
    true_ids_by_clip = [{id_of[label] for label in labels} for labels in labels_by_clip]
    targets = np.array([[class_id in true_ids for class_id in class_ids] for true_ids in true_ids_by_clip])
    scores = np.array(
        [[tags.get(class_id, 0) for class_id in class_ids] for tags in tags_by_clip], np.float32
    )
    evaluation.scores.values |= score_tags(scores, targets)


def _class_id(label: str, predicted_ids: Collection[ClassId]) -> ClassId:
    """If the model was taught a class of this name, that comes before AudioSet's."""
    taught_id = user_class(label).mid
    return taught_id if taught_id in predicted_ids else class_of(label).mid

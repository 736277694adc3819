"""Score predictions against references: captions where both have captions, and tags where both have tags."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Protocol

import numpy as np

from act_core.ontology import ClassId, audioset
from act_core.text import count_of
from act_training.data.labels import name_of, without_category
from act_training.errors import TrainingError
from act_training.metrics.captions import score_captions
from act_training.metrics.label_classes import by_sound, classes_of_labels
from act_training.metrics.tags import SoundScores, score_sound, score_tags, true_label_ranks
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


@dataclass(frozen=True)
class ClipScores:
    name: str
    caption: str | None
    scores: dict[str, float] = field(default_factory=dict)  # by metric


@dataclass
class Evaluation:
    clips: list[ClipScores]
    scores: dict[str, float] = field(default_factory=dict)  # by metric
    unavailable: dict[str, str] = field(default_factory=dict)  # metrics, with what they need
    sounds: list[SoundScores] = field(default_factory=list)  # the most frequent first
    left_out: list[str] = field(default_factory=list)  # clips that could not be scored
    warnings: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """The object that `evaluate --format json` prints."""
        return {
            "clips": len(self.clips),
            "scores": self.scores | dict.fromkeys(self.unavailable),
            "unavailable": self.unavailable,
            "sounds": list(map(asdict, self.sounds)),
            "left_out": self.left_out,
            "warnings": self.warnings,
        }


def score_predictions(
    names: Sequence[str],
    predictions: Sequence[Prediction],
    references: Sequence[Reference],
    *,
    every_label_is_a_sound: bool = False,
) -> Evaluation:
    """`every_label_is_a_sound` is for a tagger that was trained so, even on a label such as "noise"."""
    captioned = []
    tagged = []
    for row, (prediction, reference) in enumerate(zip(predictions, references, strict=True)):
        if prediction.caption is not None and any(tokenise(caption) for caption in reference.captions):
            captioned.append(row)
        if prediction.tags and reference.labels:
            tagged.append(row)
    if not captioned and not tagged:
        raise TrainingError(
            "there is nothing to score: captions need reference captions, and tags need labels"
        )

    evaluation = Evaluation(
        [ClipScores(name, one.caption) for name, one in zip(names, predictions, strict=True)]
    )
    for kind, count in (("Captions", len(captioned)), ("Tags", len(tagged))):
        if 0 < count < len(predictions):
            warning = f"{kind} were scored on the {count:,} clips that have references for them"
            evaluation.warnings.append(warning)
    if captioned:
        captions = [predictions[row].caption or "" for row in captioned]
        _add_caption_scores(evaluation, captioned, captions, [references[row].captions for row in captioned])
    if tagged:
        tags = [by_sound(predictions[row].tags) for row in tagged]
        labels = [references[row].labels for row in tagged]
        _add_tag_scores(evaluation, tagged, tags, labels, every_label_is_a_sound=every_label_is_a_sound)
    return evaluation


def _add_caption_scores(
    evaluation: Evaluation, rows: Sequence[int], captions: Sequence[str], references: Sequence[Sequence[str]]
) -> None:
    scores, evaluation.unavailable = score_captions(captions, references)
    for metric, score in scores.items():
        evaluation.scores[metric] = score.overall
        for row, value in zip(rows, score.by_clip, strict=True):
            evaluation.clips[row].scores[metric] = value


def _add_tag_scores(
    evaluation: Evaluation,
    rows: Sequence[int],
    tags_by_clip: Sequence[Mapping[ClassId, float]],
    labels_by_clip: Sequence[Sequence[str]],
    *,
    every_label_is_a_sound: bool,
) -> None:
    predicted_ids = {class_id for tags in tags_by_clip for class_id in tags}
    all_labels = dict.fromkeys(label for labels in labels_by_clip for label in labels)
    id_of = classes_of_labels(all_labels, predicted_ids, every_label_is_a_sound=every_label_is_a_sound)
    if not id_of:
        evaluation.warnings.append("tags were not scored, because every labelled clip is a counter-example")
        return
    known_ids = predicted_ids.union(audioset().ids)
    if unknown := sorted(label for label, class_id in id_of.items() if class_id not in known_ids):
        listing = ", ".join(unknown[:MAX_LABELS_SHOWN])
        evaluation.warnings.append(f"labels that the model has no class for count as missed: {listing}")
    if any(len(tags) < len(predicted_ids) for tags in tags_by_clip):
        evaluation.warnings.append("a tag that a prediction does not list scores 0, which lowers mAP")

    class_ids = sorted(predicted_ids.union(id_of.values()))
    true_ids_by_clip = [{id_of[one] for one in labels if one in id_of} for labels in labels_by_clip]
    if count := true_ids_by_clip.count(set()):
        evaluation.warnings.append(f"top-k leaves out {count_of(count, 'counter-example')}")
    targets = np.array([[class_id in true_ids for class_id in class_ids] for true_ids in true_ids_by_clip])
    scores = np.array(
        [[tags.get(class_id, 0) for class_id in class_ids] for tags in tags_by_clip], np.float32
    )
    evaluation.scores |= score_tags(scores, targets)
    ranks = true_label_ranks(scores, targets).tolist()
    for row, rank, true_ids in zip(rows, ranks, true_ids_by_clip, strict=True):
        if true_ids:
            evaluation.clips[row].scores["label rank"] = rank

    names = {class_id: name_of(without_category(label)) for label, class_id in id_of.items()}
    sounds = [
        score_sound(names[class_id], scores[:, column], targets[:, column])
        for column, class_id in enumerate(class_ids)
        if class_id in names
    ]
    evaluation.sounds = sorted(sounds, key=lambda sound: (-sound.clips, sound.name))

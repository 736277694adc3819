"""Predictions against references: captions where both have them, and tags likewise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from act_training.data.labels import class_of
from act_training.errors import TrainingError
from act_training.metrics.captions import Scores, score_captions
from act_training.metrics.tags import score_tags
from act_training.metrics.tokens import tokenise


class Reference(Protocol):
    @property
    def captions(self) -> tuple[str, ...]: ...
    @property
    def labels(self) -> tuple[str, ...]: ...


@dataclass(frozen=True)
class Prediction:
    caption: str | None
    tags: Mapping[str, float] = field(default_factory=dict)  # by mid; a class that is absent scores 0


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
    pairs = list(zip(predictions, references, strict=True))
    captioned = [
        (p.caption, r.captions) for p, r in pairs if p.caption is not None and any(map(tokenise, r.captions))
    ]
    tagged = [(p.tags, r.labels) for p, r in pairs if p.tags and r.labels]
    if not captioned and not tagged:
        raise TrainingError(
            "there is nothing to score: captions need reference captions, and tags need labels"
        )
    scores = score_captions(*zip(*captioned, strict=True)) if captioned else Scores()
    evaluation = Evaluation(dict(zip(names, predictions, strict=True)), scores)
    for kind, scored in (("Captions", captioned), ("Tags", tagged)):
        if 0 < len(scored) < len(pairs):
            evaluation.warnings.append(
                f"{kind} were scored on the {len(scored):,} clips that have references for them"
            )
    if tagged:
        _add_tags(evaluation, *zip(*tagged, strict=True))
    return evaluation


def _add_tags(
    evaluation: Evaluation, tags: Sequence[Mapping[str, float]], labels: Sequence[Sequence[str]]
) -> None:
    mids = sorted({mid for clip in tags for mid in clip})
    # A model's own class of a name is meant before AudioSet's.
    named = {
        label: f"user:{label}" if f"user:{label}" in mids else class_of(label).mid
        for clip in labels
        for label in clip
    }
    if unknown := sorted(
        {label for label, mid in named.items() if mid.startswith("user:") and mid not in mids}
    ):
        evaluation.warnings.append(
            f"labels that the model has no class for count as missed: {', '.join(unknown[:5])}"
        )
    mids += sorted(set(named.values()) - set(mids))
    truth = np.array(
        [[mid in true for mid in mids] for true in ({named[label] for label in clip} for clip in labels)]
    )
    evaluation.scores.values |= score_tags(
        np.array([[clip.get(mid, 0) for mid in mids] for clip in tags], np.float32), truth
    )

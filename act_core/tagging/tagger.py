"""What every tagger offers, and what it gives for a window."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol, Self

import numpy as np

from act_core.audio.level import MAX_GAIN_DB
from act_core.audio.stream import Samples
from act_core.ontology import ClassId
from act_core.tagging.calibration import Calibration
from act_core.tagging.scores import ClassScores, Floats


@dataclass(frozen=True)
class PatchLogits:
    """What the paper's bridge reads: the logits of the class token, and then of each patch."""

    logits: Floats  # [1 + patches, classes]
    patches_per_step: int


@dataclass(frozen=True)
class WindowTags:
    """One window, tagged."""

    scores: ClassScores  # for the window as a whole
    track: Floats  # [steps, classes]: a row for each `STEP_S`, and a column for each of `scores.class_ids`
    embedding: Floats | None = None
    patch_logits: PatchLogits | None = None
    is_silent: bool = False
    calibration: Calibration = field(default_factory=Calibration)  # of `scores`
    categories: ClassScores | None = None  # by CatID, from a tagger that has a head for them

    @classmethod
    def silence(cls, class_ids: tuple[ClassId, ...], steps: int) -> Self:
        track = np.zeros((steps, len(class_ids)), np.float32)
        return cls(ClassScores.of(class_ids, {}), track, is_silent=True)


class Tagger(Protocol):
    rate_hz: int
    class_ids: tuple[ClassId, ...]  # the classes that it scores
    unreliable_ids: frozenset[ClassId]  # those that it does not really know, which fusion leaves to others
    weights_hash: str  # changes whenever its scores may
    encoder_hash: str  # changes whenever its embeddings may

    def tag(self, waves: Sequence[Samples], *, max_gain_db: float = MAX_GAIN_DB) -> list[WindowTags]:
        """Tag mono windows of up to ten seconds at `rate_hz`. No window's result may depend on another.

        A tagger that normalises the level amplifies a window by at most `max_gain_db`.
        """

"""Taggers that keep their results in a checkpoint, and take them from it when a job resumes."""

from collections.abc import Sequence
from copy import copy
from functools import partial
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from act_core.audio.level import MAX_GAIN_DB
from act_core.audio.stream import Samples
from act_core.runtime.checkpoint import Checkpoint, key_of
from act_core.tagging.fusion import TaggerGroup
from act_core.tagging.scores import ClassScores
from act_core.tagging.tagger import PatchLogits, Tagger, WindowTags

Arrays = dict[str, NDArray[Any]]


def resuming(taggers: TaggerGroup, checkpoint: Checkpoint | None, precision: str) -> TaggerGroup:
    if checkpoint is None:
        return taggers
    group = copy(taggers)
    group.taggers = tuple(ResumingTagger(tagger, checkpoint, precision) for tagger in taggers.taggers)
    return group


class ResumingTagger:
    """A `Tagger`. A batch is kept whole, since below float32 a window's last digits depend on its batch."""

    def __init__(self, tagger: Tagger, checkpoint: Checkpoint, precision: str) -> None:
        self.rate_hz = tagger.rate_hz
        self.class_ids = tagger.class_ids
        self.unreliable_ids = tagger.unreliable_ids
        self.weights_hash = tagger.weights_hash
        self.encoder_hash = tagger.encoder_hash
        self._tagger = tagger
        self._checkpoint = checkpoint
        self._precision = precision

    def tag(self, waves: Sequence[Samples], *, max_gain_db: float = MAX_GAIN_DB) -> list[WindowTags]:
        if not waves:
            return []
        key = key_of((self.weights_hash, self._precision, max_gain_db), waves)
        compute = partial(self._tagger.tag, waves, max_gain_db=max_gain_db)
        return self._checkpoint.recall_or_compute(key, compute, _dump, self._load)

    def _load(self, data: bytes) -> list[WindowTags]:
        windows: dict[int, Arrays] = {}
        for key, array in safetensors.numpy.load(data).items():
            number, _, name = key.partition(".")
            windows.setdefault(int(number), {})[name] = array
        return [self._from_arrays(windows[number]) for number in sorted(windows)]

    def _from_arrays(self, arrays: Arrays) -> WindowTags:
        patch_logits = categories = None
        if "patch_logits" in arrays:
            patch_logits = PatchLogits(arrays["patch_logits"], arrays["patches_per_step"].item())
        if "categories" in arrays:
            categories = ClassScores(
                tuple(arrays["cat_ids"].tobytes().decode().split()), arrays["categories"]
            )
        return WindowTags(
            ClassScores(self.class_ids, arrays["scores"]),
            arrays["track"],
            embedding=arrays.get("embedding"),
            patch_logits=patch_logits,
            is_silent=arrays["is_silent"].item(),
            categories=categories,
        )


def _dump(windows: list[WindowTags]) -> bytes:
    return safetensors.numpy.save(
        {
            f"{number}.{name}": np.ascontiguousarray(array)
            for number, tags in enumerate(windows)
            for name, array in _as_arrays(tags).items()
        }
    )


def _as_arrays(tags: WindowTags) -> Arrays:
    """All but the calibration, which fusion adds."""
    arrays: Arrays = {
        "scores": tags.scores.vector,
        "track": tags.track,
        "is_silent": np.array(tags.is_silent),
    }
    if tags.embedding is not None:
        arrays["embedding"] = tags.embedding
    if tags.patch_logits is not None:
        arrays["patch_logits"] = tags.patch_logits.logits
        arrays["patches_per_step"] = np.array(tags.patch_logits.patches_per_step)
    if tags.categories is not None:
        arrays["categories"] = tags.categories.vector
        arrays["cat_ids"] = np.frombuffer(" ".join(tags.categories.class_ids).encode(), np.uint8)
    return arrays

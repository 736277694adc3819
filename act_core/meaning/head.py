"""Put sounds and descriptions into one space, in which a dot product says how well they fit.

A vector has two halves of unit length: a direction in the sentence encoder's space, and a share for each UCS
category. The second joins descriptions that differ in words but name one kind of sound.
"""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from act_core.meaning.sentences import Vectors, normalised
from act_resources import SEARCH_HEAD

KERNEL_SHARPNESS = 2.0
ANCHOR_SHARPNESS = 20.0
# A description this near to one that the head learnt from is surely of a sound. One this far is surely not.
FAMILIAR = 0.55
UNFAMILIAR = 0.35


@dataclass(frozen=True)
class MeaningHead:
    """Kernel ridge regression on the stored sketch of an embedding, so no sound has to be decoded again."""

    encoder_hash: str
    sketch_mean: Vectors
    whitening: Vectors  # [sketch, sketch]
    centres: Vectors  # [centres, sketch]
    weights: Vectors  # [centres, directions + categories]
    sentence_mean: Vectors
    directions: Vectors  # [sentence, directions]
    anchors: Vectors  # [descriptions, sentence]: those that it learnt from
    anchor_categories: Vectors  # [descriptions]: each one's category, counted from 1, or 0

    @property
    def width(self) -> int:
        return int(self.weights.shape[1])

    def features(self, sketches: Vectors) -> Vectors:
        whitened = normalised((sketches - self.sketch_mean) @ self.whitening)
        features: Vectors = np.exp(KERNEL_SHARPNESS * (whitened @ self.centres.T - 1))
        return features

    def of_sounds(self, sketches: Vectors) -> Vectors:
        direction, categories = np.hsplit(self.features(sketches) @ self.weights, [self.directions.shape[1]])
        return np.hstack([normalised(direction), normalised(np.sqrt(categories.clip(0)))])

    def of_sentence(self, sentence: Vectors) -> Vectors:
        """Its product with a sound's vector is at most 1, and is 0 if it does not describe a sound at all."""
        nearness = self.anchors @ sentence
        votes = np.exp(ANCHOR_SHARPNESS * (nearness - nearness.max()))
        categories = np.bincount(self.anchor_categories.astype(int), votes)[1:].astype(np.float32)
        direction = (sentence - self.sentence_mean) @ self.directions
        familiarity = float(np.interp(nearness.max(), [UNFAMILIAR, FAMILIAR], [0, 1]))
        return np.hstack([normalised(direction), normalised(categories)]) * familiarity / 2

    def save(self, file: Path) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)[1:]}
        halves = {name: np.ascontiguousarray(array, np.float16) for name, array in arrays.items()}
        save_file(halves, file, {"encoder_hash": self.encoder_hash})

    @classmethod
    def load(cls, file: Path) -> Self:
        with safe_open(file, "numpy") as stored:
            arrays = {name: stored.get_tensor(name).astype(np.float32) for name in stored.keys()}  # noqa: SIM118
            return cls(stored.metadata()["encoder_hash"], **arrays)


@cache
def builtin_head() -> MeaningHead:
    return MeaningHead.load(SEARCH_HEAD)

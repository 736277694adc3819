"""The tagger's scores and embeddings for the examples. They are cached, so that a run resumes at once."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from act_core.audio.stream import Samples
from act_core.audio.windows import WINDOW_S
from act_core.tagging.scores import Floats
from act_core.tagging.tagger import Tagger
from act_training.data.cache import Cache
from act_training.data.check import CHECKED_S, read_wave
from act_training.data.examples import Example
from act_training.finetune.augmentation import augment, loudest
from act_training.progress import Report, with_progress

FAINT_NOISE_LEVEL = 1e-4
MIN_NOISE_SAMPLES = 4_000


class TaggedExamples(NamedTuple):
    """Each example as it is, followed by its augmented copies."""

    scores: Tensor  # [examples, 1 + variations, classes]
    embeddings: Tensor  # [examples, 1 + variations, width]


def embed(tagger: Tagger, waves: Iterable[Samples]) -> Tensor:
    """[waves, width]"""
    return torch.from_numpy(np.stack([_scores_and_embedding(tagger, wave)[1] for wave in waves]))


def tag_examples(
    tagger: Tagger, examples: Sequence[Example], *, variations: int, seed: int, cache: Path, report: Report
) -> TaggedExamples:
    def tag_file(path: Path) -> Floats:
        wave = read_wave(path, tagger.rate_hz, seconds=CHECKED_S)
        random = np.random.default_rng([seed, *hashlib.sha256(wave.tobytes()).digest()[:8]])
        versions = [loudest(wave, WINDOW_S * tagger.rate_hz)]
        versions += [augment(wave, tagger.rate_hz, random) for _ in range(variations)]
        return np.stack([np.concatenate(_scores_and_embedding(tagger, version)) for version in versions])

    cached = Cache("scores-and-embeddings", tag_file, cache)
    remaining = with_progress(examples, len(examples), "Analysing the examples", report)
    rows = torch.from_numpy(np.stack([cached(example.path) for example in remaining]))
    class_count = len(tagger.class_ids)
    return TaggedExamples(scores=rows[..., :class_count], embeddings=rows[..., class_count:])


def _scores_and_embedding(tagger: Tagger, wave: Samples) -> tuple[Floats, Floats]:
    [tags] = tagger.tag([wave])
    if tags.embedding is None:  # silence has no embedding, so faint noise stands in for it
        noise = np.random.default_rng(0).normal(0, FAINT_NOISE_LEVEL, max(len(wave), MIN_NOISE_SAMPLES))
        [tags] = tagger.tag([noise.astype(np.float32)])
    assert tags.embedding is not None
    return tags.scores.vector, tags.embedding

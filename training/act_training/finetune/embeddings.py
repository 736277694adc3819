"""What the tagger makes of the examples, and of their variations. It is cached, so a run resumes at once."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from act_core.audio.stream import Samples
from act_core.audio.windows import WINDOW_S
from act_core.tagging.tagger import Tagger
from act_training.data.cache import Cache
from act_training.data.check import CHECKED_S, read_wave
from act_training.data.examples import Example
from act_training.finetune.augmentation import loudest, vary
from act_training.progress import Report, counted


class Heard(NamedTuple):
    """Each example as it is, followed by its variations."""

    embeddings: Tensor  # [examples, 1 + variations, width]
    scores: Tensor  # [examples, 1 + variations, classes]


def embed(tagger: Tagger, waves: Iterable[Samples]) -> NDArray[np.float32]:
    """A row for each wave: its scores, then its embedding. Silence is heard as faint noise, to have one."""
    hiss = np.random.default_rng(0).normal(0, 1e-4, WINDOW_S * tagger.rate_hz).astype(np.float32)
    rows = []
    for wave in waves:
        [hearing] = tagger.tag([wave])
        if hearing.embedding is None:
            [hearing] = tagger.tag([np.resize(hiss, max(len(wave), 4_000))])
        assert hearing.embedding is not None
        rows.append(np.concatenate([hearing.scores.vector, hearing.embedding]))
    return np.stack(rows)


def hear_examples(
    tagger: Tagger, examples: Sequence[Example], variations: int, seed: int, cache: Path, report: Report
) -> Heard:
    rate_hz = tagger.rate_hz

    def hear(path: Path) -> NDArray[np.float32]:
        wave = read_wave(path, rate_hz, seconds=CHECKED_S)
        random = np.random.default_rng([seed, *hashlib.sha256(wave.tobytes()).digest()[:8]])
        return embed(
            tagger,
            [loudest(wave, WINDOW_S * rate_hz), *(vary(wave, rate_hz, random) for _ in range(variations))],
        )

    cached = Cache("hearings", hear, cache)
    rows = np.stack(
        [
            cached(example.path)
            for example in counted(examples, len(examples), "Listening to the examples", report)
        ]
    )
    classes = len(tagger.class_ids)
    return Heard(torch.from_numpy(rows[..., classes:]), torch.from_numpy(rows[..., :classes]))

"""The paper's log-mel spectrograms, from the cache, and SpecAugment."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from act_core.audio.windows import WINDOW_S
from act_core.models.config import MelConfig
from act_core.models.frontends import LogMel
from act_training.data.cache import Cache
from act_training.data.check import read_wave
from act_training.data.examples import Example
from act_training.schema import SpecAugment

MEL = MelConfig()


class LogMels:
    """Of each example's first ten seconds: 64 kB on disk."""

    def __init__(self, folder: Path | None = None) -> None:
        self._front_end, self._cached = LogMel(MEL), Cache("act-log-mel", self._compute, folder)

    def __call__(self, examples: Iterable[Example]) -> Tensor:
        return torch.from_numpy(np.stack([self._cached(example.path) for example in examples])).float()

    def _compute(self, path: Path) -> NDArray[np.float16]:
        size = WINDOW_S * MEL.rate_hz
        wave = read_wave(path, MEL.rate_hz, seconds=WINDOW_S)[:size]
        return (
            self._front_end.forward(torch.from_numpy(np.pad(wave, (0, size - len(wave))))[None])[0]
            .half()
            .numpy()
        )


def spec_augment(mel: Tensor, masks: SpecAugment, random: np.random.Generator) -> Tensor:
    """Zeros stripes of a normalised [batch, mels, frames], differently in each clip."""
    kept = np.ones(mel.shape, np.float32)
    for clip in kept:
        for view, count, widest in (
            (clip.T, masks.time_masks, masks.frames),
            (clip, masks.frequency_masks, masks.bands),
        ):
            for width in random.integers(widest + 1, size=count):
                view[random.integers(len(view) - width + 1) :][:width] = 0
    return mel * torch.from_numpy(kept).to(mel)

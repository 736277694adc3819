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
    """The log-mel spectrogram of each example's first ten seconds. Each takes 64 kB in the cache."""

    def __init__(self, folder: Path | None = None) -> None:
        self._front_end = LogMel(MEL)
        self._cached = Cache("act-log-mel", self._compute, folder)

    def __call__(self, examples: Iterable[Example]) -> Tensor:
        return torch.from_numpy(np.stack([self._cached(example.path) for example in examples])).float()

    def _compute(self, path: Path) -> NDArray[np.float16]:
        size = WINDOW_S * MEL.rate_hz
        wave = read_wave(path, MEL.rate_hz, seconds=WINDOW_S)[:size]
        padded = torch.from_numpy(np.pad(wave, (0, size - len(wave))))
        log_mel = self._front_end.forward(padded[None])[0]
        return log_mel.half().numpy()


def spec_augment(mel: Tensor, masks: SpecAugment, random: np.random.Generator) -> Tensor:
    """Set stripes of a normalised [batch, mels, frames] to zero, differently in each clip."""
    keep = np.ones(mel.shape, np.float32)
    for clip in keep:
        _zero_rows(clip.T, masks.time_masks, masks.frames, random)
        _zero_rows(clip, masks.frequency_masks, masks.bands, random)
    return mel * torch.from_numpy(keep).to(mel)


def _zero_rows(array: NDArray[np.float32], stripes: int, max_width: int, random: np.random.Generator) -> None:
    for width in random.integers(max_width + 1, size=stripes):
        start = random.integers(len(array) - width + 1)
        array[start : start + width] = 0

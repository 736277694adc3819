"""Taggers: a batch of windows to clip scores, a tag track and an embedding."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from act_core.audio.stream import Samples
from act_core.audio.windows import WINDOW_S
from act_core.models.config import ActConfig, EfficientAtConfig
from act_core.models.efficientat import MobileNet
from act_core.models.encoder import ActEncoder
from act_core.models.frontends import KaldiLogMel, LogMel
from act_core.timeline import STEP_S


class Tagging(NamedTuple):
    logits: Tensor  # [clips, 1 + tokens, classes]: the clip's, then each moment's
    embedding: Tensor  # [clips, width]


class Tagger(nn.Module, ABC):
    front_end: nn.Module  # always runs in float32: its powers overflow half precision
    rate_hz: int
    normalises_level: bool
    tokens_per_step = 1

    @abstractmethod
    def pad(self, wave: Samples) -> Samples:
        """Extend a window as this tagger needs. The result depends on no other window of the batch."""

    @abstractmethod
    def forward(self, log_mel: Tensor) -> Tagging: ...

    def track(self, logits: Tensor, steps: int) -> Tensor:
        """One clip's probabilities over time, [steps, classes]. Each class peaks at its clip score.

        Scores of single moments are good for timing only, so the clip's score says how likely a sound is.
        """
        moments = logits[1:].sigmoid().T
        moments = functional.avg_pool1d(moments, self.tokens_per_step, ceil_mode=True)[:, :steps]
        moments = functional.pad(moments, (0, steps - moments.shape[1]), mode="replicate")
        return (moments / moments.amax(1, keepdim=True).clamp(min=1e-12)).T * logits[0].sigmoid()


class ActTagger(Tagger):
    def __init__(self, config: ActConfig, classes: int) -> None:
        super().__init__()
        self.front_end = LogMel(config.mel)
        self.encoder = ActEncoder(config, classes)
        self.rate_hz, self.normalises_level = config.mel.rate_hz, config.normalise_level
        self._step = round(STEP_S * self.rate_hz)
        self._fixed_length = config.stem == "patch"
        self.tokens_per_step = self._step // (config.mel.hop_size * self.encoder.stem.frames_per_token)

    def pad(self, wave: Samples) -> Samples:
        whole_steps = max(4, math.ceil(len(wave) / self._step)) * self._step
        return np.pad(wave, (0, (WINDOW_S * self.rate_hz if self._fixed_length else whole_steps) - len(wave)))

    def forward(self, log_mel: Tensor) -> Tagging:
        features = self.encoder.forward_features(log_mel)
        return Tagging(self.encoder.head(features), features[:, 0])


class EfficientAtTagger(Tagger):
    rate_hz = 32_000
    normalises_level = True

    def __init__(self, config: EfficientAtConfig, classes: int) -> None:
        super().__init__()
        self.front_end = KaldiLogMel()
        self.network = MobileNet(config.width_factor, classes)

    def pad(self, wave: Samples) -> Samples:
        return np.resize(wave, WINDOW_S * self.rate_hz)  # repeated: docs/models.md compares this with zeros

    def forward(self, log_mel: Tensor) -> Tagging:
        moments = self.network.forward_features(log_mel)
        embedding = moments.mean(2)
        nearby = functional.avg_pool1d(moments, 3, stride=1, padding=1, count_include_pad=False)
        return Tagging(self.network.classifier(torch.cat([embedding[:, None], nearby.mT], dim=1)), embedding)


def build_tagger(config: ActConfig | EfficientAtConfig, classes: int) -> Tagger:
    return ActTagger(config, classes) if isinstance(config, ActConfig) else EfficientAtTagger(config, classes)

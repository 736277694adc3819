"""Taggers: a batch of windows to clip scores, a tag track and an embedding."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from act_core.audio.stream import Samples
from act_core.audio.windows import WINDOW_S
from act_core.models.config import ActConfig, EfficientAtConfig
from act_core.models.efficientat import MobileNet
from act_core.models.encoder import ActEncoder
from act_core.models.frontends import KaldiLogMel, LogMel
from act_core.models.taught import statistics
from act_core.timeline import STEP_S

STRETCH_STEPS = 5


class Tagging(NamedTuple):
    logits: Tensor  # [clips, 1 + tokens, classes]: the clip's, then each moment's
    embedding: Tensor  # [clips, 1 + tokens, width]: what the head reads, then statistics of inner layers


class Tagger(nn.Module, ABC):
    front_end: nn.Module  # always runs in float32: its powers overflow half precision
    rate_hz: int
    normalises_level: bool
    embedding_width: int
    tokens_per_step = 1

    def __init__(self) -> None:
        super().__init__()
        self.taught = nn.ModuleList()

    @abstractmethod
    def pad(self, wave: Samples) -> Samples:
        """Extend a window as this tagger needs. The result depends on no other window of the batch."""

    @abstractmethod
    def analyse(self, log_mel: Tensor) -> Tagging:
        """With logits for the classes that it was trained on."""

    def forward(self, log_mel: Tensor) -> Tagging:
        logits, embedding = self.analyse(log_mel)
        return Tagging(
            torch.cat([logits.float(), *(head(embedding) for head in self.taught)], dim=-1), embedding
        )

    def scores(self, logits: Tensor) -> Tensor:
        """One clip's probabilities, [classes]."""
        return logits[0].sigmoid()

    def track(self, logits: Tensor, audible: NDArray[np.bool_]) -> Tensor:
        """One clip's probabilities over time, [steps, classes]. Each class peaks at its clip score.

        Scores of single moments are good for timing only, so the clip's score says how likely a sound is.
        Nothing is heard in a step that is not `audible`.
        """
        moments, steps = logits[1:].sigmoid().T, len(audible)
        moments = functional.avg_pool1d(moments, self.tokens_per_step, ceil_mode=True)[:, :steps]
        moments = functional.pad(moments, (0, steps - moments.shape[1]), mode="replicate") * torch.from_numpy(
            audible
        )
        return (moments / moments.amax(1, keepdim=True).clamp(min=1e-12)).T * self.scores(logits)


class ActTagger(Tagger):
    def __init__(self, config: ActConfig, classes: int) -> None:
        super().__init__()
        self.front_end = LogMel(config.mel)
        self.encoder = ActEncoder(config, classes)
        self.rate_hz, self.normalises_level = config.mel.rate_hz, config.normalise_level
        self._step = round(STEP_S * self.rate_hz)
        self.embedding_width = config.width + 2 * self.encoder.stem.stage_channels
        self._fixed_length = config.stem == "patch"
        self.tokens_per_step = self._step // (config.mel.hop_size * self.encoder.stem.frames_per_token)

    def scores(self, logits: Tensor) -> Tensor:
        """The class token favours one sound. Where moments were trained too, they bring out a second."""
        scores, own = super().scores(logits), self.encoder.head.out_features
        if not self._fixed_length:
            moments = logits[1:, :own].sigmoid().T
            stretches = functional.avg_pool1d(moments, min(STRETCH_STEPS, moments.shape[1]), stride=1)
            scores[:own] = torch.maximum(scores[:own], stretches.amax(1))
        return scores

    def pad(self, wave: Samples) -> Samples:
        whole_steps = max(4, math.ceil(len(wave) / self._step)) * self._step
        return np.pad(wave, (0, (WINDOW_S * self.rate_hz if self._fixed_length else whole_steps) - len(wave)))

    def analyse(self, log_mel: Tensor) -> Tagging:
        tokens, stages = self.encoder.stem(self.encoder.mel_norm(log_mel), self.encoder.class_token)
        features = self.encoder.attend(tokens)
        inner = [statistics(maps, maps.shape[-1] // (tokens.shape[1] - 1)) for maps in stages]
        return Tagging(self.encoder.head(features), torch.cat([features.float(), *inner], dim=-1))


class EfficientAtTagger(Tagger):
    rate_hz = 32_000
    normalises_level = True

    def __init__(self, config: EfficientAtConfig, classes: int) -> None:
        super().__init__()
        self.front_end = KaldiLogMel()
        self.network = MobileNet(config.width_factor, classes)
        self.embedding_width = self.network.width + 2 * self.network.stage_channels

    def pad(self, wave: Samples) -> Samples:
        """Repeated, unless it is so short that repeating it would make a rattle. See docs/models.md."""
        size = WINDOW_S * self.rate_hz
        return (
            np.resize(wave, size) if len(wave) >= 0.6 * self.rate_hz else np.pad(wave, (0, size - len(wave)))
        )

    def analyse(self, log_mel: Tensor) -> Tagging:
        moments, stages = self.network.forward_features(log_mel)
        nearby = functional.avg_pool1d(moments, 3, stride=1, padding=1, count_include_pad=False)
        pooled = torch.cat([moments.mean(2, keepdim=True), nearby], dim=2).mT
        inner = [statistics(maps, round(maps.shape[-1] / moments.shape[-1])) for maps in stages]
        return Tagging(self.network.classifier(pooled), torch.cat([pooled.float(), *inner], dim=-1))


def build_tagger(config: ActConfig | EfficientAtConfig, classes: int) -> Tagger:
    return ActTagger(config, classes) if isinstance(config, ActConfig) else EfficientAtTagger(config, classes)

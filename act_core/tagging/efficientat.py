"""EfficientAT (Schmid, Koutini and Widmer, ICASSP 2023) as a tagger."""

from typing import Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor
from torch.nn import functional

from act_core import class_ids as ids
from act_core.audio.stream import Samples
from act_core.audio.windows import WINDOW_S
from act_core.models.config import TaggerConfig
from act_core.models.frontends import KaldiLogMel
from act_core.models.mobilenet import MobileNet
from act_core.models.pooling import statistics
from act_core.tagging.network import NetworkOutput, TaggerNetwork

REPEATED_FROM_S = 0.6  # repeating a shorter sound would make a rattle; docs/models.md has the comparison


class EfficientAtConfig(TaggerConfig):
    kind: Literal["efficientat"] = "efficientat"
    width_factor: float = Field(gt=0, le=4)


class EfficientAtNetwork(TaggerNetwork):
    config_type = EfficientAtConfig
    rate_hz = 32_000
    normalises_level = True
    # It hears a synthesizer in a third of clean human readings, and a mantra in a voice that `pad` repeats.
    mistaken_ids = frozenset([ids.SPEECH_SYNTHESIZER, ids.MANTRA])

    def __init__(self, config: EfficientAtConfig, classes: int) -> None:
        super().__init__(config, classes)
        self.front_end = KaldiLogMel()
        self.network = MobileNet(config.width_factor, classes)
        self.embedding_width = self.network.width + 2 * self.network.stage_channels

    def pad(self, wave: Samples) -> Samples:
        length = WINDOW_S * self.rate_hz
        if len(wave) >= REPEATED_FROM_S * self.rate_hz:
            return np.resize(wave, length)
        return np.pad(wave, (0, length - len(wave)))

    def analyse(self, features: Tensor) -> NetworkOutput:
        by_step, stage_maps = self.network.forward_features(features)
        steps = by_step.shape[-1]
        smoothed = functional.avg_pool1d(by_step, 3, stride=1, padding=1, count_include_pad=False)
        pooled = torch.cat([by_step.mean(2, keepdim=True), smoothed], dim=2).mT
        inner_statistics = [statistics(maps.mean(2), round(maps.shape[-1] / steps)) for maps in stage_maps]
        embedding = torch.cat([pooled.float(), *inner_statistics], dim=-1)
        return NetworkOutput(self.network.classifier(pooled), embedding)

"""An ACT encoder as a tagger: the paper's, or one on a pretrained stem."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from act_core.audio.stream import Samples
from act_core.audio.windows import WINDOW_S
from act_core.models.config import ActConfig
from act_core.models.encoder import ActEncoder
from act_core.models.frontends import LogMel
from act_core.tagging.network import NetworkOutput, TaggerNetwork
from act_core.timeline import STEP_S

CHUNK_STEPS = 4  # the shortest input that the encoder was trained on


class Encoding(NamedTuple):
    tokens: Tensor  # [windows, 1 + tokens, width]: what a head reads
    embedding: Tensor  # as in `NetworkOutput`


class ActNetwork(TaggerNetwork):
    config_type = ActConfig

    def __init__(self, config: ActConfig, classes: int) -> None:
        super().__init__(config, classes)
        self.front_end = LogMel(config.mel)
        self.encoder = ActEncoder(config, classes)
        self.rate_hz = config.mel.rate_hz
        self.normalises_level = config.normalise_level
        self.embedding_width = config.width + self.encoder.stem.inner_width
        self._step_samples = round(STEP_S * self.rate_hz)
        self._has_fixed_length = config.stem == "patch"
        self.tokens_per_step = self._step_samples // (
            config.mel.hop_size * self.encoder.stem.frames_per_token
        )

    def pad(self, wave: Samples) -> Samples:
        if self._has_fixed_length:
            length = WINDOW_S * self.rate_hz
        else:
            length = max(CHUNK_STEPS, math.ceil(len(wave) / self._step_samples)) * self._step_samples
        return np.pad(wave, (0, length - len(wave)))

    def analyse(self, features: Tensor) -> NetworkOutput:
        tokens, embedding = self.encode(features)
        return NetworkOutput(self.encoder.head(tokens), embedding)

    def encode(self, features: Tensor) -> Encoding:
        stem_features, inner_statistics = self.encoder.stem.features(self.encoder.mel_norm(features))
        tokens = self.encoder.encode_features(stem_features)
        embedding = torch.cat([tokens.float(), *inner_statistics], dim=-1)
        if not self._has_fixed_length and stem_features.shape[2] > CHUNK_STEPS:
            tokens = torch.cat([tokens[:, :1], self._encode_by_chunk(stem_features)], dim=1)
        return Encoding(tokens, embedding)

    def _encode_by_chunk(self, stem_features: Tensor) -> Tensor:
        """Each step's token from a short chunk encoded alone. In a whole window, one sound masks others."""
        windows, _, steps = stem_features.shape
        last_start = steps - CHUNK_STEPS  # the last chunk may overlap the one before it
        starts = torch.arange(0, steps, CHUNK_STEPS).clamp(max=last_start)
        chunks = stem_features.unfold(2, CHUNK_STEPS, 1)[:, :, starts].transpose(1, 2).flatten(0, 1)
        encoded = self.encoder.encode_features(chunks)
        with_class_token = (encoded[:, :1] + encoded[:, 1:]) / 2
        by_step = with_class_token.reshape(windows, -1, encoded.shape[-1])
        return torch.cat([by_step[:, :last_start], by_step[:, -CHUNK_STEPS:]], dim=1)

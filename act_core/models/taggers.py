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
from act_core.models.config import ActConfig, EfficientAtConfig, EnsembleConfig, TaggerConfig
from act_core.models.efficientat import MobileNet
from act_core.models.encoder import ActEncoder
from act_core.models.frontends import KaldiLogMel, LogMel
from act_core.models.pooling import statistics
from act_core.timeline import STEP_S

GLANCE_STEPS, STRETCH_STEPS = 4, 5
STRETCH_PENALTY = 1.5  # in logits: the best of many stretches is often best by chance
RIVAL_PENALTY, RIVAL_SLOPE = 2.0, 4.0  # in logits; with them, second sounds are right as often as they score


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

    def track(self, logits: Tensor, scores: Tensor, audible: NDArray[np.bool_]) -> Tensor:
        """One clip's probabilities over time, [steps, classes]. Each class peaks at its clip score.

        Scores of single moments are good for timing only, so the clip's score says how likely a sound is.
        Nothing is heard in a step that is not `audible`.
        """
        moments, steps = logits[1:].sigmoid().T, len(audible)
        moments = functional.avg_pool1d(moments, self.tokens_per_step, ceil_mode=True)[:, :steps]
        moments = functional.pad(moments, (0, steps - moments.shape[1]), mode="replicate") * torch.from_numpy(
            audible
        )
        return (moments / moments.amax(1, keepdim=True).clamp(min=1e-12)).T * scores


class ActTagger(Tagger):
    def __init__(self, config: ActConfig, classes: int) -> None:
        super().__init__()
        self.front_end = LogMel(config.mel)
        self.encoder = ActEncoder(config, classes)
        self.rate_hz, self.normalises_level = config.mel.rate_hz, config.normalise_level
        self._step = round(STEP_S * self.rate_hz)
        self.embedding_width = config.width + self.encoder.stem.inner_width
        self._fixed_length = config.stem == "patch"
        self.tokens_per_step = self._step // (config.mel.hop_size * self.encoder.stem.frames_per_token)

    def pad(self, wave: Samples) -> Samples:
        whole_steps = max(4, math.ceil(len(wave) / self._step)) * self._step
        return np.pad(wave, (0, (WINDOW_S * self.rate_hz if self._fixed_length else whole_steps) - len(wave)))

    def analyse(self, log_mel: Tensor) -> Tagging:
        features, inner = self.encoder.stem.listen(self.encoder.mel_norm(log_mel))
        encoded = self.encoder.read(features)
        embedding, logits = torch.cat([encoded.float(), *inner], dim=-1), self.encoder.head(encoded)
        if not self._fixed_length and features.shape[2] > GLANCE_STEPS:
            logits[:, 1:] = self._glances(features)
        return Tagging(logits, embedding)

    def _glances(self, features: Tensor) -> Tensor:
        """Each step's logits from a short stretch read alone: in the whole, one sound drowns out the next."""
        steps = features.shape[2]
        starts = torch.arange(0, steps, GLANCE_STEPS).clamp(max=steps - GLANCE_STEPS)
        stretches = features.unfold(2, GLANCE_STEPS, 1)[:, :, starts].transpose(1, 2).flatten(0, 1)
        encoded = self.encoder.read(stretches)
        mixed = ((encoded[:, :1] + encoded[:, 1:]) / 2).reshape(len(features), -1, encoded.shape[-1])
        whole = steps - GLANCE_STEPS  # the last stretch reaches back into the one before it
        logits: Tensor = self.encoder.head(torch.cat([mixed[:, :whole], mixed[:, -GLANCE_STEPS:]], dim=1))
        return logits


class EnsembleTagger(Tagger):
    """Encoders on different stems err on different sounds, and are sure only where they agree."""

    def __init__(self, config: EnsembleConfig, classes: int) -> None:
        super().__init__()
        self._config, self._members = config, [ActTagger(member, classes) for member in config.members]
        self.members, self.front_end = nn.ModuleList(self._members), nn.Identity()  # each has its own
        self.rate_hz, self.normalises_level = self._members[0].rate_hz, self._members[0].normalises_level
        self.embedding_width = sum(member.embedding_width for member in self._members)

    def scores(self, logits: Tensor) -> Tensor:
        """The best of the class token's and of any stretch's, since the token favours one sound."""
        scores, own = super().scores(logits), self._members[0].encoder.head.out_features
        moments = logits[1:, :own].sigmoid().T
        stretches = functional.avg_pool1d(moments, min(STRETCH_STEPS, moments.shape[1]), stride=1).T
        views = torch.cat([logits[:1, :own], stretches.logit(eps=1e-7) - STRETCH_PENALTY])
        # A class that trails another at the same moment is more often its rival than its company.
        behind = views.amax(1, keepdim=True) - views
        scores[:own] = (views - (RIVAL_SLOPE * behind).clamp(max=RIVAL_PENALTY)).amax(0).sigmoid()
        return scores

    def pad(self, wave: Samples) -> Samples:
        return self._members[0].pad(wave)

    def analyse(self, log_mel: Tensor) -> Tagging:
        with torch.autocast(log_mel.device.type, enabled=False):
            spectrograms = [member.front_end(log_mel) for member in self._members]
        logits, embeddings = zip(*map(ActTagger.analyse, self._members, spectrograms), strict=True)
        weighted = [weight * own.float() for weight, own in zip(self._config.weights, logits, strict=True)]
        return Tagging(torch.stack(weighted).sum(0), torch.cat(embeddings, dim=-1))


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
        inner = [statistics(maps.mean(2), round(maps.shape[-1] / moments.shape[-1])) for maps in stages]
        return Tagging(self.network.classifier(pooled), torch.cat([pooled.float(), *inner], dim=-1))


def build_tagger(config: TaggerConfig, classes: int) -> Tagger:
    match config:
        case ActConfig():
            return ActTagger(config, classes)
        case EnsembleConfig():
            return EnsembleTagger(config, classes)
        case EfficientAtConfig():
            return EfficientAtTagger(config, classes)

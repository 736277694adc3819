"""ACT encoders with summed logits. Different stems make different mistakes."""

from typing import Annotated, ClassVar, Literal, Self

import torch
from pydantic import Field, model_validator
from torch import Tensor, nn
from torch.nn import functional

from act_core.audio.stream import Samples
from act_core.models.config import ActConfig, TaggerConfig
from act_core.tagging.act import ActNetwork, Encoding
from act_core.tagging.network import NetworkOutput, TaggerNetwork

STRETCH_STEPS = 5
# The penalties are in logits. With them, second sounds are right about as often as their scores say.
STRETCH_PENALTY = 1.5  # the best of many stretches is often the best by chance
MAX_RUNNER_UP_PENALTY = 2.0
RUNNER_UP_SLOPE = 4.0


class EnsembleConfig(TaggerConfig):
    kind: Literal["ensemble"] = "ensemble"
    members: tuple[ActConfig, ...] = Field(min_length=1, max_length=8)
    weights: tuple[Annotated[float, Field(ge=-100, le=100)], ...]  # which also calibrate the sum

    @model_validator(mode="after")
    def _members_agree(self) -> Self:
        if len(self.weights) != len(self.members):
            raise ValueError("each member needs one weight")
        if len({member.mel.rate_hz for member in self.members}) > 1:
            raise ValueError("the members must share a sample rate")
        return self

    @property
    def least_weights(self) -> int:
        return sum(member.least_weights for member in self.members)


class EnsembleNetwork(TaggerNetwork):
    config_type: ClassVar[type[EnsembleConfig]] = EnsembleConfig

    def __init__(self, config: EnsembleConfig, classes: int) -> None:
        super().__init__(config, classes)
        self._weights = config.weights
        self._members = [ActNetwork(member, classes) for member in config.members]
        self.members = nn.ModuleList(self._members)
        self.front_end = nn.Identity()  # each member has its own
        self.rate_hz = self._members[0].rate_hz
        self.normalises_level = self._members[0].normalises_level
        self.embedding_width = sum(member.embedding_width for member in self._members)

    def pad(self, wave: Samples) -> Samples:
        return self._members[0].pad(wave)

    def analyse(self, features: Tensor) -> NetworkOutput:
        tokens, embedding = self.encode(features)
        return NetworkOutput(self.summed_logits(tokens), embedding)

    def encode(self, waves: Tensor) -> Encoding:
        """The members' encodings, side by side."""
        encodings = []
        for member in self._members:
            with torch.autocast(waves.device.type, enabled=False):
                log_mel = member.front_end(waves)
            encodings.append(member.encode(log_mel))
        return Encoding(
            tokens=torch.cat([encoding.tokens for encoding in encodings], dim=-1),
            embedding=torch.cat([encoding.embedding for encoding in encodings], dim=-1),
        )

    def summed_logits(self, tokens: Tensor) -> Tensor:
        by_member = tokens.split([member.encoder.head.in_features for member in self._members], dim=-1)
        weighted = [
            weight * member.encoder.head(own_tokens).float()
            for weight, member, own_tokens in zip(self._weights, self._members, by_member, strict=True)
        ]
        return torch.stack(weighted).sum(0)

    def scores(self, logits: Tensor) -> Tensor:
        """Each class's best score in the whole window or any stretch. The class token favours one sound."""
        own_logits = logits[:, : self.class_count]
        by_step = own_logits[1:].sigmoid().T
        stretches = functional.avg_pool1d(by_step, min(STRETCH_STEPS, by_step.shape[1]), stride=1).T
        views = torch.cat([own_logits[:1], stretches.logit(eps=1e-7) - STRETCH_PENALTY])
        # A class that trails another at the same moment is more often a second guess than a second sound.
        behind_best = views.amax(1, keepdim=True) - views
        penalty = (RUNNER_UP_SLOPE * behind_best).clamp(max=MAX_RUNNER_UP_PENALTY)
        scores = super().scores(logits)
        scores[: self.class_count] = (views - penalty).amax(0).sigmoid()
        return scores

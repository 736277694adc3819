"""The built-in tagger: an ensemble's encoders, and a joint head that reads the tokens of them all."""

from typing import Literal

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from act_core.models.config import Size
from act_core.tagging.ensemble import EnsembleConfig, EnsembleNetwork
from act_core.tagging.network import NetworkOutput

# Logits above zero are multiplied by this. On unseen sources, a raw 99% is right nine times in ten.
HIGH_LOGIT_SCALE = 0.5


class JointConfig(EnsembleConfig):
    kind: Literal["joint"] = "joint"  # type: ignore[assignment]
    head_width: Size
    cat_ids: tuple[str, ...] = Field(default=(), max_length=1_000)  # the UCS categories that it scores


class JointHead(nn.Module):
    """From tokens to corrections of the members' class logits, and to the categories' logits."""

    token_mean: Tensor
    token_deviation: Tensor

    def __init__(self, config: JointConfig, classes: int, *, dropout: float = 0) -> None:
        super().__init__()
        token_width = sum(member.width for member in config.members)
        self.register_buffer("token_mean", torch.zeros(token_width))
        self.register_buffer("token_deviation", torch.ones(token_width))
        self.dropout = nn.Dropout(dropout)
        self.hidden = nn.Linear(token_width, config.head_width)
        self.output = nn.Linear(config.head_width, classes + len(config.cat_ids))
        self._output_sizes = [classes, len(config.cat_ids)]

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        standard = (tokens - self.token_mean) / self.token_deviation
        hidden = functional.gelu(self.hidden(self.dropout(standard)))
        corrections, category_logits = self.output(self.dropout(hidden)).split(self._output_sizes, dim=-1)
        return corrections, category_logits


class JointNetwork(EnsembleNetwork):
    config_type = JointConfig

    def __init__(self, config: JointConfig, classes: int) -> None:
        super().__init__(config, classes)
        self.cat_ids = config.cat_ids
        self.joint = JointHead(config, classes)

    def analyse(self, features: Tensor) -> NetworkOutput:
        tokens, embedding = self.encode(features)
        corrections, category_logits = self.joint(tokens)
        return NetworkOutput(self.summed_logits(tokens) + corrections, embedding, category_logits[:, 0])

    def scores(self, logits: Tensor) -> Tensor:
        scores = super().scores(logits)
        own_logits = scores[: self.class_count].logit(eps=1e-7)
        scores[: self.class_count] = torch.minimum(own_logits, HIGH_LOGIT_SCALE * own_logits).sigmoid()
        return scores

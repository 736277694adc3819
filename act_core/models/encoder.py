"""The ACT encoder: a stem, a class token, Transformer blocks and a tag head."""

import torch
from torch import Tensor, nn

from act_core.models.config import ActConfig
from act_core.models.stems import STEMS
from act_core.models.transformer import Block


class ActEncoder(nn.Module):
    def __init__(self, config: ActConfig, classes: int, *, dropout: float = 0) -> None:
        super().__init__()
        self.mel_norm = nn.Identity() if config.stem == "whisper" else nn.BatchNorm1d(config.mel.mels)
        self.stem = STEMS[config.stem](config)
        self.class_token = nn.Parameter(torch.zeros(1, 1, config.width))
        self.blocks = nn.Sequential(
            *(Block(config.width, config.heads, dropout=dropout) for _ in range(config.depth))
        )
        self.norm = nn.LayerNorm(config.width)
        self.head = nn.Linear(config.width, classes)

    def attend(self, tokens: Tensor) -> Tensor:
        features: Tensor = self.norm(self.blocks(tokens))
        return features

    def encode_features(self, features: Tensor) -> Tensor:
        return self.attend(self.stem.tokens(features, self.class_token))

    def encode(self, mel: Tensor) -> Tensor:
        """A normalised [batch, mels, frames] to [batch, 1 + tokens, width], the class token first."""
        return self.encode_features(self.stem.features(mel)[0])

    def forward(self, log_mel: Tensor) -> Tensor:
        """Every token's tag logits: [batch, 1 + tokens, classes]."""
        logits: Tensor = self.head(self.encode(self.mel_norm(log_mel)))
        return logits

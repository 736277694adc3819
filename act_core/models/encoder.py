"""The ACT encoder: a stem, a class token, Transformer blocks and a tag head."""

from typing import cast

import torch
from timm.models.resnet import BasicBlock, ResNet
from timm.models.vision_transformer import Block
from torch import Tensor, nn

from act_core.audio.windows import WINDOW_S
from act_core.models.config import ActConfig

Stemmed = tuple[Tensor, list[Tensor]]  # the tokens, class token first; and any convolutional stages' maps


class PatchStem(nn.Module):
    """The paper's stem: each patch is four frames of every mel band, and has a learned position."""

    frames_per_token, stage_channels = 4, 0

    def __init__(self, config: ActConfig) -> None:
        super().__init__()
        patches = WINDOW_S * config.mel.rate_hz // config.mel.hop_size // self.frames_per_token
        self.project = nn.Linear(self.frames_per_token * config.mel.mels, config.width)
        self.positions = nn.Parameter(0.02 * torch.randn(1, 1 + patches, config.width))

    def forward(self, mel: Tensor, class_token: Tensor) -> Stemmed:
        patches = mel.transpose(1, 2).reshape(len(mel), -1, self.project.in_features)
        return torch.cat(
            [class_token.expand(len(mel), -1, -1), self.project(patches)], dim=1
        ) + self.positions, []


class ResNetStem(nn.Module):
    """A ResNet-18 over the spectrogram. It needs no positions, so it takes a window of any length."""

    frames_per_token, stage_channels = 16, 128 + 256 + 512

    def __init__(self, config: ActConfig) -> None:
        super().__init__()
        self.resnet = ResNet(BasicBlock, (2, 2, 2, 2), in_chans=1, num_classes=0)  # type: ignore[arg-type]
        # The last stage halves frequency only, which leaves a token for each step of the tag track.
        for name in ("layer4.0.conv1", "layer4.0.downsample.0"):
            self.resnet.get_submodule(name).stride = (2, 1)  # type: ignore[assignment]
        self.project = nn.Linear(self.resnet.num_features * config.mel.mels // 32, config.width)
        self.norm = nn.LayerNorm(config.width)

    def forward(self, mel: Tensor, class_token: Tensor) -> Stemmed:
        stages = cast(
            list[Tensor], self.resnet.forward_intermediates(mel[:, None], 3, intermediates_only=True)
        )
        features = stages[-1]  # [batch, channels, bands, tokens]
        tokens = self.norm(self.project(features.flatten(1, 2).transpose(1, 2)))
        # Starting the class token from a summary saves attention from learning to pool on little data.
        summary = (tokens.mean(1, keepdim=True) + tokens.amax(1, keepdim=True)) / 2
        return torch.cat([class_token + summary, tokens], dim=1), stages


class ActEncoder(nn.Module):
    def __init__(self, config: ActConfig, classes: int, *, dropout: float = 0) -> None:
        super().__init__()
        self.mel_norm = nn.BatchNorm1d(config.mel.mels)
        self.stem = PatchStem(config) if config.stem == "patch" else ResNetStem(config)
        self.class_token = nn.Parameter(torch.zeros(1, 1, config.width))
        self.blocks = nn.Sequential(
            *(
                Block(config.width, config.heads, qkv_bias=True, proj_drop=dropout, norm_layer=nn.LayerNorm)
                for _ in range(config.depth)
            )
        )
        self.norm = nn.LayerNorm(config.width)
        self.head = nn.Linear(config.width, classes)

    def attend(self, tokens: Tensor) -> Tensor:
        features: Tensor = self.norm(self.blocks(tokens))
        return features

    def encode(self, mel: Tensor) -> Tensor:
        """A normalised [batch, mels, frames] to [batch, 1 + tokens, width], the class token first."""
        return self.attend(self.stem(mel, self.class_token)[0])

    def forward(self, log_mel: Tensor) -> Tensor:
        """Every token's tag logits: [batch, 1 + tokens, classes]."""
        logits: Tensor = self.head(self.encode(self.mel_norm(log_mel)))
        return logits

"""The ACT encoder's stems: a spectrogram [batch, mels, frames] to tokens, the class token first."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from act_core.audio.windows import WINDOW_S
from act_core.models.config import FRAMES_PER_TOKEN, ActConfig
from act_core.models.pooling import around_each_step, statistics, step_moments
from act_core.models.resnet import ResNet18
from act_core.models.transformer import Block


class Stem(nn.Module, ABC):
    """In two halves, so that the costly features can be computed once, and cut into chunks afterwards."""

    frames_per_token: int
    inner_width = 0

    @abstractmethod
    def features(self, mel: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Features [batch, channels, tokens], and `statistics` of inner layers."""

    @abstractmethod
    def tokens(self, features: Tensor, class_token: Tensor) -> Tensor:
        """[batch, 1 + tokens, width]"""


class PatchStem(Stem):
    """The paper's stem: each patch is four frames of every mel band, and has a learned position."""

    frames_per_token = FRAMES_PER_TOKEN["patch"]

    def __init__(self, config: ActConfig) -> None:
        super().__init__()
        patches = WINDOW_S * config.mel.rate_hz // config.mel.hop_size // self.frames_per_token
        self.project = nn.Linear(self.frames_per_token * config.mel.mels, config.width)
        self.positions = nn.Parameter(0.02 * torch.randn(1, 1 + patches, config.width))

    def features(self, mel: Tensor) -> tuple[Tensor, list[Tensor]]:
        return self.project(mel.mT.reshape(len(mel), -1, self.project.in_features)).mT, []

    def tokens(self, features: Tensor, class_token: Tensor) -> Tensor:
        return torch.cat([class_token.expand(len(features), -1, -1), features.mT], dim=1) + self.positions


class ResNetStem(Stem):
    """A ResNet-18 over the spectrogram. It needs no positions, so it takes a window of any length."""

    frames_per_token = FRAMES_PER_TOKEN["resnet18"]
    inner_width = 2 * (128 + 256 + 512)  # a mean and a deviation for each channel of the last three stages

    def __init__(self, config: ActConfig) -> None:
        super().__init__()
        self.resnet = ResNet18()
        self.project = nn.Linear(self.resnet.width * config.mel.mels // 32, config.width)
        self.norm = nn.LayerNorm(config.width)

    def features(self, mel: Tensor) -> tuple[Tensor, list[Tensor]]:
        stages = self.resnet(mel)
        features = stages[-1]  # [batch, channels, bands, tokens]
        tokens = self.norm(self.project(features.flatten(1, 2).transpose(1, 2)))
        return tokens.mT, [statistics(maps.mean(2), maps.shape[-1] // tokens.shape[1]) for maps in stages]

    def tokens(self, features: Tensor, class_token: Tensor) -> Tensor:
        # Starting the class token from a summary saves attention from learning to pool on little data.
        summary = (features.mean(2, keepdim=True) + features.amax(2, keepdim=True)) / 2
        return torch.cat([class_token + summary.mT, features.mT], dim=1)


class WhisperStem(Stem):
    """The start of Whisper-base's encoder, frozen. Its later layers encode words more than sounds."""

    positions: Tensor
    width = 512
    depth = 2
    heads = 8
    frames_per_token = FRAMES_PER_TOKEN["whisper"]
    inner_width = 2 * depth * width

    def __init__(self, config: ActConfig) -> None:
        super().__init__()
        self.conv1 = nn.Conv1d(config.mel.mels, self.width, 3, padding=1)
        self.conv2 = nn.Conv1d(self.width, self.width, 3, stride=2, padding=1)
        self.blocks = nn.ModuleList(Block(self.width, self.heads) for _ in range(self.depth))
        self.requires_grad_(False)
        angles = torch.arange(1_500)[:, None] * torch.logspace(0, -4, self.width // 2)
        self.register_buffer("positions", torch.cat([angles.sin(), angles.cos()], dim=1), persistent=False)
        self.standardise = nn.BatchNorm1d(self.inner_width, affine=False)
        self.project = nn.Linear(self.inner_width, config.width)

    def features(self, mel: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The frozen half. Its features are its layers' `step_moments`."""
        x = functional.gelu(self.conv2(functional.gelu(self.conv1(mel / 40 + 1)))).mT
        x = x + self.positions[: x.shape[1]].to(x.dtype)
        x = x.unflatten(1, (-1, 2)).mean(2)  # half of Whisper's rate tags as well, in half the time
        layers = []
        for block in self.blocks:
            x = block(x)
            layers.append(functional.layer_norm(x, [self.width]))
        moments = step_moments(torch.cat(layers, dim=2).mT, self.frames_per_token // 4)
        return moments, [around_each_step(moments)]

    def tokens(self, features: Tensor, class_token: Tensor, dropout: float = 0) -> Tensor:
        nearby = around_each_step(features)
        standard = self.standardise(nearby.flatten(0, 1)).view_as(nearby)
        tokens = self.project(functional.dropout(standard, dropout))
        return torch.cat([class_token + tokens[:, :1], tokens[:, 1:]], dim=1)


STEMS: dict[str, Callable[[ActConfig], Stem]] = {
    "patch": PatchStem,
    "resnet18": ResNetStem,
    "whisper": WhisperStem,
}

"""EfficientAT's MobileNetV3 (Schmid, Koutini and Widmer, ICASSP 2023), with torchvision's weight names."""

from typing import NamedTuple

import torch
from torch import Tensor, nn


class _Shape(NamedTuple):
    kernel: int
    expanded: int  # channels
    outputs: int
    excites: bool
    activation: type[nn.ReLU | nn.Hardswish]
    stride: int


# MobileNetV3-large
_BLOCKS = (
    _Shape(3, 16, 16, False, nn.ReLU, 1),
    _Shape(3, 64, 24, False, nn.ReLU, 2),
    _Shape(3, 72, 24, False, nn.ReLU, 1),
    _Shape(5, 72, 40, True, nn.ReLU, 2),
    _Shape(5, 120, 40, True, nn.ReLU, 1),
    _Shape(5, 120, 40, True, nn.ReLU, 1),
    _Shape(3, 240, 80, False, nn.Hardswish, 2),
    _Shape(3, 200, 80, False, nn.Hardswish, 1),
    _Shape(3, 184, 80, False, nn.Hardswish, 1),
    _Shape(3, 184, 80, False, nn.Hardswish, 1),
    _Shape(3, 480, 112, True, nn.Hardswish, 1),
    _Shape(3, 672, 112, True, nn.Hardswish, 1),
    _Shape(5, 672, 160, True, nn.Hardswish, 2),
    _Shape(5, 960, 160, True, nn.Hardswish, 1),
    _Shape(5, 960, 160, True, nn.Hardswish, 1),
)
_STAGE_ENDS = (6, 10, 12, 15)


class SqueezeExcitation(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        squeezed = _rounded(channels // 4)
        self.fc1 = nn.Conv2d(channels, squeezed, 1)
        self.fc2 = nn.Conv2d(squeezed, channels, 1)

    def forward(self, maps: Tensor) -> Tensor:
        gains: Tensor = self.fc2(self.fc1(maps.mean((2, 3), keepdim=True)).relu()).sigmoid()
        return maps * gains


class InvertedResidual(nn.Module):
    def __init__(self, inputs: int, shape: _Shape) -> None:
        super().__init__()
        kernel, expanded, outputs, excites, activation, stride = shape
        self.block = nn.Sequential()
        if expanded != inputs:
            self.block.append(_convolution(inputs, expanded, activation))
        self.block.append(_convolution(expanded, expanded, activation, kernel, stride, groups=expanded))
        if excites:
            self.block.append(SqueezeExcitation(expanded))
        self.block.append(_convolution(expanded, outputs, None))
        self._is_residual = stride == 1 and inputs == outputs

    def forward(self, maps: Tensor) -> Tensor:
        output: Tensor = self.block(maps)
        return output + maps if self._is_residual else output


class MobileNet(nn.Module):
    def __init__(self, width_factor: float, classes: int) -> None:
        super().__init__()

        def scaled(channels: int) -> int:
            return _rounded(width_factor * channels)

        blocks = [one._replace(expanded=scaled(one.expanded), outputs=scaled(one.outputs)) for one in _BLOCKS]
        *inputs, last = scaled(16), *(block.outputs for block in blocks)
        hidden = scaled(1280)
        self.features = nn.Sequential(
            _convolution(1, inputs[0], nn.Hardswish, kernel=3, stride=2),
            *map(InvertedResidual, inputs, blocks),
            _convolution(last, 6 * last, nn.Hardswish),
        )
        self.classifier = nn.Sequential(
            nn.Linear(6 * last, hidden), nn.Hardswish(), nn.Linear(hidden, classes)
        )
        self.width = 6 * last
        self.stage_channels = sum(blocks[layer - 1].outputs for layer in _STAGE_ENDS)
        self.features.to(memory_format=torch.channels_last)  # type: ignore[call-overload, unused-ignore]

    def forward_features(self, log_mel: Tensor) -> tuple[Tensor, list[Tensor]]:
        """[batch, mels, frames] to [batch, width, frames / 32], and the maps at the end of each stage."""
        maps = log_mel[:, None]
        stages = []
        for index, layer in enumerate(self.features):
            maps = layer(maps)
            if index in _STAGE_ENDS:
                stages.append(maps)
        return maps.mean(2), stages


def _convolution(
    inputs: int,
    outputs: int,
    activation: type[nn.ReLU | nn.Hardswish] | None,
    kernel: int = 1,
    stride: int = 1,
    groups: int = 1,
) -> nn.Sequential:
    layers = nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs, eps=1e-3, momentum=0.01),
    )
    return layers.append(activation(inplace=True)) if activation else layers


def _rounded(channels: float) -> int:
    """To a multiple of 8, and never down by more than a tenth."""
    nearest = max(8, int(channels + 4) // 8 * 8)
    return nearest + 8 if nearest < 0.9 * channels else nearest

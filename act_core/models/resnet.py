"""ResNet-18 (He et al., 2016) for spectrograms, with timm's names for its weights."""

import torch
from torch import Tensor, nn
from torch.nn import functional

Stride = tuple[int, int]  # in frequency and in time


class BasicBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: Stride = (1, 1)) -> None:
        super().__init__()
        self.conv1 = _convolution(inputs, outputs, 3, stride)
        self.bn1 = nn.BatchNorm2d(outputs)
        self.conv2 = _convolution(outputs, outputs, 3)
        self.bn2 = nn.BatchNorm2d(outputs)
        nn.init.zeros_(self.bn2.weight)  # the block starts as the identity
        self.downsample = nn.Sequential()
        if inputs != outputs:
            self.downsample.extend([_convolution(inputs, outputs, 1, stride), nn.BatchNorm2d(outputs)])

    def forward(self, x: Tensor) -> Tensor:
        hidden = self.bn1(self.conv1(x)).relu_()
        output: Tensor = self.bn2(self.conv2(hidden)).add_(self.downsample(x)).relu_()
        return output


class ResNet18(nn.Module):
    width = 512

    def __init__(self) -> None:
        super().__init__()
        self.conv1 = _convolution(1, 64, 7, (2, 2))
        self.bn1 = nn.BatchNorm2d(64)
        self.layer1 = _stage(64, 64, (1, 1))
        self.layer2 = _stage(64, 128, (2, 2))
        self.layer3 = _stage(128, 256, (2, 2))
        # The last stage halves frequency only, which leaves a column for each step of the tag track.
        self.layer4 = _stage(256, self.width, (2, 1))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload, unused-ignore]

    def forward(self, mel: Tensor) -> list[Tensor]:
        """From [batch, mels, frames] to the last three stages' maps: [batch, channels, bands, columns]."""
        maps = functional.max_pool2d(self.bn1(self.conv1(mel[:, None])), 3, stride=2, padding=1).relu()
        second = self.layer2(self.layer1(maps))
        third = self.layer3(second)
        return [second, third, self.layer4(third)]


def _stage(inputs: int, outputs: int, stride: Stride) -> nn.Sequential:
    return nn.Sequential(BasicBlock(inputs, outputs, stride), BasicBlock(outputs, outputs))


def _convolution(inputs: int, outputs: int, size: int, stride: Stride = (1, 1)) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, bias=False)
    nn.init.kaiming_normal_(layer.weight, mode="fan_out", nonlinearity="relu")
    return layer

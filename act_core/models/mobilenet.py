"""EfficientAT's MobileNetV3 (Schmid, Koutini and Widmer, ICASSP 2023), from torchvision's blocks."""

from functools import partial

from timm.layers import make_divisible  # type: ignore[attr-defined]
from torch import Tensor, nn
from torchvision.models.mobilenetv3 import InvertedResidual, InvertedResidualConfig
from torchvision.ops import Conv2dNormActivation, SqueezeExcitation

# MobileNetV3-large: kernel, expanded channels, output channels, squeeze-and-excite, activation, stride.
_BLOCKS = (
    (3, 16, 16, False, "RE", 1),
    (3, 64, 24, False, "RE", 2),
    (3, 72, 24, False, "RE", 1),
    (5, 72, 40, True, "RE", 2),
    (5, 120, 40, True, "RE", 1),
    (5, 120, 40, True, "RE", 1),
    (3, 240, 80, False, "HS", 2),
    (3, 200, 80, False, "HS", 1),
    (3, 184, 80, False, "HS", 1),
    (3, 184, 80, False, "HS", 1),
    (3, 480, 112, True, "HS", 1),
    (3, 672, 112, True, "HS", 1),
    (5, 672, 160, True, "HS", 2),
    (5, 960, 160, True, "HS", 1),
    (5, 960, 160, True, "HS", 1),
)
_STAGE_ENDS = (6, 10, 12, 15)


class MobileNet(nn.Module):
    def __init__(self, width_factor: float, classes: int) -> None:
        super().__init__()
        norm = partial(nn.BatchNorm2d, eps=1e-3, momentum=0.01)
        convolution = partial(Conv2dNormActivation, norm_layer=norm, activation_layer=nn.Hardswish)
        excite = partial(SqueezeExcitation, scale_activation=nn.Sigmoid)
        inputs = (16, *(block[2] for block in _BLOCKS))
        blocks = [
            InvertedResidualConfig(channels, *block, dilation=1, width_mult=width_factor)
            for channels, block in zip(inputs, _BLOCKS, strict=False)
        ]
        last = blocks[-1].out_channels
        hidden = make_divisible(1280 * width_factor)
        self.features = nn.Sequential(
            convolution(1, blocks[0].input_channels, stride=2),
            *(InvertedResidual(block, norm, excite) for block in blocks),
            convolution(last, 6 * last, kernel_size=1),
        )
        self.classifier = nn.Sequential(
            nn.Linear(6 * last, hidden), nn.Hardswish(), nn.Linear(hidden, classes)
        )
        self.width = 6 * last
        self.stage_channels = sum(blocks[layer - 1].out_channels for layer in _STAGE_ENDS)

    def forward_features(self, log_mel: Tensor) -> tuple[Tensor, list[Tensor]]:
        """[batch, mels, frames] to [batch, width, frames / 32], and the maps at the end of each stage."""
        maps = log_mel[:, None]
        stages = []
        for index, layer in enumerate(self.features):
            maps = layer(maps)
            if index in _STAGE_ENDS:
                stages.append(maps)
        return maps.mean(2), stages

"""A tagger's large layers in 8-bit integers, which oneDNN multiplies twice as fast on an x86 CPU.

Each token or clip is scaled by its own peak, so nothing is calibrated and no clip affects another.
Inputs keep to 7 bits, since without VNNI a pair of products is summed in 16.
The maintained alternatives are slower: docs/benchmarks.md compares them.
"""

import platform
from collections.abc import Sequence
from functools import cache

import torch
from torch import Tensor, nn

TOP = 127  # the highest level of 7 bits
MIDDLE = 64  # the level of zero, for a signed input
LEAST_PEAK = 1e-12
_PLAIN_FLOATS = (1.0, 0, torch.float32, "none", (), "")  # the output: not scaled, and with nothing fused


class _Convolution(nn.Module):
    """oneDNN's, over inputs with their channels last, where `zero` is the level that stands for zero."""

    def __init__(
        self, weight: Tensor, bias: Tensor | None, zero: int, stride: Sequence[int], padding: Sequence[int]
    ) -> None:
        super().__init__()
        outputs, inputs = weight.shape[:2]
        rows = weight.detach().flatten(1)
        scales = _peaks(rows) / 127
        levels = (rows / scales).round_()
        form = (list(stride), list(padding), [1, 1], 1)
        packed = torch.ops.onednn.qconv_prepack(
            levels.to(torch.int8).view(weight.shape), scales[:, 0], 1.0, 0, *form, None
        )
        offsets = -zero * levels.sum(1) * scales[:, 0]  # cheaper than oneDNN's own zero point
        self._arguments = (packed, scales[:, 0], torch.zeros(outputs, dtype=torch.long), offsets, *form)
        self._rounding = torch.full([inputs], zero + 0.5)  # addcmul is slow with a single number here
        self._bias = torch.zeros(outputs) if bias is None else bias.detach()

    def _convolve(self, x: Tensor, step: Tensor) -> Tensor:
        """[batch, height, width, channels], in and out. One level of the input is worth `step`."""
        # Seven bits are the same signed or not, and torch converts to signed ones ten times as fast.
        levels = torch.addcmul(self._rounding, x, step.reciprocal()).to(torch.int8).view(torch.uint8)
        product: Tensor = torch.ops.onednn.qconv2d_pointwise(
            levels.permute(0, 3, 1, 2), 1.0, 0, *self._arguments, *_PLAIN_FLOATS
        ).permute(0, 2, 3, 1)
        return torch.addcmul(self._bias, product, step, out=product)


class Int8Linear(_Convolution):
    """As a 1 x 1 convolution, since oneDNN's matrix product packs its weights again at every call."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__(weight[..., None, None], bias, MIDDLE, (1, 1), (0, 0))
        self.out_features, self.in_features = weight.shape

    def forward(self, x: Tensor) -> Tensor:
        rows = x.reshape(1, 1, -1, self.in_features)
        return self._convolve(rows, _peaks(rows).div_(MIDDLE - 1)).view(*x.shape[:-1], -1)


class Int8Conv2d(_Convolution):
    """Its input must come from a ReLU, and is best with its channels last."""

    def __init__(self, layer: nn.Conv2d) -> None:
        super().__init__(layer.weight, layer.bias, 0, layer.stride, list(map(int, layer.padding)))

    def forward(self, x: Tensor) -> Tensor:
        maps = x.permute(0, 2, 3, 1)
        step = maps.flatten(1).amax(1).clamp_(min=LEAST_PEAK).div_(TOP).view(-1, 1, 1, 1)
        return self._convolve(maps, step).permute(0, 3, 1, 2)


def _peaks(rows: Tensor) -> Tensor:
    return torch.maximum(rows.amax(-1, keepdim=True), rows.amin(-1, keepdim=True).neg_()).clamp_(
        min=LEAST_PEAK
    )


@cache
def is_available() -> bool:
    """These operators are not among PyTorch's stable ones, so they are tried before they are trusted."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return False
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        x = torch.rand(1, 32, 4, 32)
        convolution = nn.Conv2d(32, 32, 3).eval()
        weight = convolution.weight[:, :, 0, 0].contiguous()
        try:
            errors = (
                Int8Conv2d(convolution)(x) - convolution(x),
                Int8Linear(weight, None)(x) - x @ weight.T,
            )
        except (AttributeError, RuntimeError, TypeError):
            return False
    return all(float(error.abs().max()) < 0.02 for error in errors)

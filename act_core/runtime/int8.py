"""A tagger's large layers in 8-bit integers, which oneDNN multiplies twice as fast on an x86 CPU.

Each token or clip is scaled by its own peak, so nothing is calibrated and no clip affects another.
Inputs keep to 7 bits, since without VNNI a pair of products is summed in 16.
The maintained alternatives are slower: docs/benchmarks.md compares them.
"""

import platform
from functools import cache

import torch
from torch import Tensor, nn

TOP = 127  # the highest level of 7 bits
MIDDLE = 64  # the level of zero, for a signed input
_PLAIN_FLOATS = (1.0, 0, torch.float32, "none", (), "")  # the output: not scaled, and with nothing fused


def _levels(x: Tensor, scale: Tensor, zero: int) -> Tensor:
    """Seven bits are the same signed or not, and torch converts to signed ones ten times as fast."""
    return torch.addcmul(x.new_tensor(zero + 0.5), x, scale).to(torch.int8).view(torch.uint8)


class _Layer(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        rows = weight.detach().flatten(1)
        self._scales = rows.abs().amax(1).clamp(min=1e-12) / 127
        self._weight = (rows / self._scales[:, None]).round().to(torch.int8).reshape(weight.shape)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._bias = torch.zeros(len(weight)) if bias is None else bias.detach()

    @property
    def _weights(self) -> tuple[Tensor, Tensor, Tensor]:
        return self._weight, self._scales, self._zeros


class Int8Linear(_Layer):
    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__(weight, bias)
        self.out_features, self.in_features = weight.shape
        self._weight = torch.ops.onednn.qlinear_prepack(self._weight, None)

    def forward(self, x: Tensor) -> Tensor:
        rows = x.reshape(-1, self.in_features)
        peaks = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
        step = peaks.clamp_(min=1e-12).div_(MIDDLE - 1)
        inputs = (_levels(rows, step.reciprocal(), MIDDLE), 1.0, MIDDLE)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(*inputs, *self._weights, None, *_PLAIN_FLOATS)
        return torch.addcmul(self._bias, product, step, out=product).view(*x.shape[:-1], -1)


class Int8Conv2d(_Layer):
    """Its input must come from a ReLU, and is best with its channels last."""

    def __init__(self, layer: nn.Conv2d) -> None:
        super().__init__(layer.weight.contiguous(), layer.bias)
        self._form = (list(layer.stride), list(layer.padding), [1, 1], 1)
        self._weight = torch.ops.onednn.qconv_prepack(self._weight, self._scales, 1.0, 0, *self._form, None)

    def forward(self, x: Tensor) -> Tensor:
        peaks = x.permute(0, 2, 3, 1).flatten(1).amax(1)
        step = peaks.clamp_(min=1e-12).div_(TOP).view(-1, 1, 1, 1)
        inputs = (_levels(x, step.reciprocal(), 0), 1.0, 0)
        product: Tensor = torch.ops.onednn.qconv2d_pointwise(
            *inputs, *self._weights, None, *self._form, *_PLAIN_FLOATS
        )
        return torch.addcmul(self._bias[:, None, None], product, step, out=product)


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

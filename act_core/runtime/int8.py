"""A tagger's large layers in 8-bit integers, which oneDNN multiplies twice as fast on an x86 CPU.

Each token or clip is scaled by its own peak, so nothing is calibrated and no clip affects another.
Inputs keep to 7 bits, since without VNNI a pair of products is summed in 16.
The maintained alternatives are slower: docs/benchmarks.md compares them.
"""

import platform
from functools import cache, partial

import torch
from torch import Tensor, nn
from torch.nn import functional

LARGE = 30_000  # weights
TOP = 127  # the highest level of 7 bits
MIDDLE = 64  # the level of zero, for a signed input
_PLAIN_FLOATS = (1.0, 0, torch.float32, "none", (), "")  # the output: not scaled, and with nothing fused


def _levels(x: Tensor, scale: Tensor | float, zero: int) -> Tensor:
    """Seven bits are the same signed or not, and torch converts to signed ones ten times as fast."""
    return (x * scale).add_(zero + 0.5).to(torch.int8).view(torch.uint8)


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


class FramedConv1d(nn.Module):
    """As a product over frames. That leaves channels last, where the next layer wants them."""

    def __init__(self, layer: nn.Conv1d, *, in_int8: bool) -> None:
        super().__init__()
        self._size = layer.kernel_size[0]
        self._stride = layer.stride[0]
        self._padding = int(layer.padding[0])
        weight = layer.weight.detach().mT.flatten(1)
        bias = layer.bias
        self._linear = (
            Int8Linear(weight, bias) if in_int8 else partial(functional.linear, weight=weight, bias=bias)
        )

    def forward(self, x: Tensor) -> Tensor:
        frames = functional.pad(x.mT, (0, 0, self._padding, self._padding))
        output: Tensor = self._linear(frames.unfold(1, self._size, self._stride).mT.flatten(2))
        return output.mT


class Int8Conv2d(_Layer):
    """With the batch norm after it folded in. Its input must come from a ReLU."""

    def __init__(self, layer: nn.Conv2d, norm: nn.BatchNorm2d) -> None:
        fused = nn.utils.fuse_conv_bn_eval(layer, norm)
        super().__init__(fused.weight.contiguous(), fused.bias)
        self._form = (list(layer.stride), list(layer.padding), [1, 1], 1)
        self._weight = torch.ops.onednn.qconv_prepack(self._weight, self._scales, 1.0, 0, *self._form, None)

    def forward(self, x: Tensor) -> Tensor:
        outputs = list(map(self._convolve, x.split(1)))
        return outputs[0] if len(outputs) == 1 else torch.cat(outputs)

    def _convolve(self, clip: Tensor) -> Tensor:
        step = max(float(clip.permute(0, 2, 3, 1).amax()), 1e-12) / TOP
        inputs = (_levels(clip, 1 / step, 0), step, 0)
        output: Tensor = torch.ops.onednn.qconv2d_pointwise(
            *inputs, *self._weights, self._bias, *self._form, *_PLAIN_FLOATS
        )
        return output


@cache
def is_available() -> bool:
    """These operators are not among PyTorch's stable ones, so they are tried before they are trusted."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return False
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        x = torch.rand(1, 32, 4, 32)
        convolution = nn.Conv2d(32, 32, 3).eval()
        norm = nn.BatchNorm2d(32).eval()
        weight = convolution.weight[:, :, 0, 0].contiguous()
        try:
            errors = (
                Int8Conv2d(convolution, norm)(x) - convolution(x),
                Int8Linear(weight, None)(x) - x @ weight.T,
            )
        except (AttributeError, RuntimeError, TypeError):
            return False
    return all(float(error.abs().max()) < 0.02 for error in errors)


def quantise(module: nn.Module) -> None:
    """In place, for inference only. Heads stay as they are: they are cheap, and nearest to the result."""
    from timm.models.resnet import BasicBlock

    for name, child in module.named_children():
        if isinstance(child, BasicBlock):
            child.conv1 = Int8Conv2d(child.conv1, child.bn1)  # type: ignore[assignment,arg-type]
            child.conv2 = Int8Conv2d(child.conv2, child.bn2)  # type: ignore[assignment,arg-type]
            child.bn1 = child.bn2 = nn.Identity()
        elif (
            isinstance(child, nn.Linear) and child.weight.numel() >= LARGE and name not in ("head", "project")
        ):
            setattr(module, name, Int8Linear(child.weight, child.bias))
        elif isinstance(child, nn.Conv1d):
            setattr(module, name, FramedConv1d(child, in_int8=child.weight.numel() >= 10 * LARGE))
        elif name not in ("classifier", "joint", "taught", "front_end"):
            quantise(child)

"""Rewrite a tagger for inference on a CPU: batch norms folded away, and large layers in int8."""

from functools import partial
from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional

from act_core.runtime.int8 import Int8Conv2d, Int8Linear

LARGE = 30_000  # weights
# Heads are cheap, and nearest to the result.
KEPT_IN_FLOAT = ("classifier", "front_end", "head", "joint", "project", "taught")


def quantise(module: nn.Module) -> None:
    """In place. The module can no longer be trained, saved or moved to a GPU."""
    _fold_batch_norms(module)
    for name, child in module.named_children():
        if name in KEPT_IN_FLOAT:
            continue
        if isinstance(child, nn.Linear) and child.weight.numel() >= LARGE:
            setattr(module, name, Int8Linear(child.weight, child.bias))
        elif isinstance(child, nn.Conv1d):
            setattr(module, name, FramedConv1d(child, in_int8=child.weight.numel() >= 10 * LARGE))
        elif isinstance(child, nn.Conv2d) and child.kernel_size == (3, 3) and child.weight.numel() >= LARGE:
            setattr(module, name, Int8Conv2d(child))
        else:
            quantise(child)


def _fold_batch_norms(module: nn.Module) -> None:
    """Our networks list each batch norm straight after the convolution that feeds it."""
    for (name, layer), (norm_name, norm) in pairwise(list(module.named_children())):
        if isinstance(layer, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
            setattr(module, name, nn.utils.fuse_conv_bn_eval(layer, norm))
            setattr(module, norm_name, nn.Identity())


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

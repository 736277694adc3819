"""Tensors to safetensors and back. Compact ones have their large matrices in 8 bits, with a scale a row."""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

import torch
from safetensors.torch import load, save
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

SCALE = ":scale"
LARGE = 50_000  # weights in a matrix
_RANDOM_FILLS = (nn.init.kaiming_uniform_, Tensor.normal_)


def serialise(tensors: Mapping[str, Tensor], *, compact: bool = False) -> bytes:
    stored = {}
    for key, tensor in tensors.items():
        value = tensor.detach().cpu()
        if compact and value.is_floating_point() and value.ndim > 1 and value.numel() >= LARGE:
            scale = value.abs().amax(list(range(1, value.ndim)), keepdim=True).clamp(min=1e-12) / 127
            stored[key] = (value / scale).round().to(torch.int8)
            stored[key + SCALE] = scale
        else:
            stored[key] = value
    return save({key: value.contiguous() for key, value in stored.items()})


def deserialise(content: bytes) -> dict[str, Tensor]:
    tensors = load(content)
    for key in [key for key in tensors if key + SCALE in tensors]:
        scale = tensors.pop(key + SCALE)
        if scale.numel() != len(tensors[key]) or scale.ndim != tensors[key].ndim:
            raise ValueError(f"the scale of the weight {key} does not fit it")
        tensors[key] = tensors[key] * scale
    return tensors


def weights_hash(tensors: Mapping[str, Tensor]) -> str:
    """The SHA-256 of the values, which is the same however a model's file stores them."""
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(name.encode())
        digest.update(tensors[name].detach().cpu().contiguous().numpy().data)
    return digest.hexdigest()


def joined_hash(hashes: Iterable[str]) -> str:
    return hashlib.sha256("".join(hashes).encode()).hexdigest()


def stored_weights(module: nn.Module) -> dict[str, Tensor]:
    """The weights, less the front end's tables, which the config determines."""
    return {key: value for key, value in module.state_dict().items() if "front_end." not in key}


class NoRandomWeights(TorchFunctionMode):
    """For layers whose weights are about to be loaded. Filling them at random takes longer than loading."""

    def __torch_function__(self, function: Any, _: Any, arguments: Any = (), keywords: Any = None) -> Any:
        if function in _RANDOM_FILLS:
            return None
        return function(*arguments, **(keywords or {}))


def load_weights(module: nn.Module, weights: dict[str, Tensor]) -> None:
    """Load weights, or raise a ValueError that names the first that does not fit."""
    expected = stored_weights(module)
    for key in sorted(expected.keys() | weights.keys()):
        if key not in weights:
            raise ValueError(f"the weight {key} is missing")
        if key not in expected:
            raise ValueError(f"the weight {key} is not part of this model")
        if weights[key].shape != expected[key].shape:
            raise ValueError(
                f"the weight {key} has shape {list(weights[key].shape)}, not {list(expected[key].shape)}"
            )
        if not weights[key].sum().isfinite():
            raise ValueError(f"the weight {key} holds values that are not numbers")
    module.load_state_dict(weights, strict=False)

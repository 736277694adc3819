"""Tensors to safetensors and back. Compact ones have their large matrices in 8 bits, with a scale a row."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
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


class Unpacking(Mapping[str, Tensor]):
    """Serialised tensors, each expanded only when it is asked for, so no model is in memory twice."""

    def __init__(self, content: bytes) -> None:
        self._tensors = load(content)
        scaled = [key for key in self._tensors if key + SCALE in self._tensors]
        self._scales = {key: self._tensors.pop(key + SCALE) for key in scaled}

    def __getitem__(self, key: str) -> Tensor:
        tensor, scale = self._tensors[key], self._scales.get(key)
        if scale is None:
            return tensor
        if scale.numel() != len(tensor) or scale.ndim != tensor.ndim:
            raise ValueError(f"the scale of the weight {key} does not fit it")
        return tensor * scale

    def __iter__(self) -> Iterator[str]:
        return iter(self._tensors)

    def __len__(self) -> int:
        return len(self._tensors)


def deserialise(content: bytes) -> dict[str, Tensor]:
    return dict(Unpacking(content))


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


def load_weights(module: nn.Module, weights: Mapping[str, Tensor]) -> None:
    """Load weights, or raise a ValueError that names the first that does not fit."""
    expected = stored_weights(module)
    for key in sorted({*expected, *weights}):
        weight = weights.get(key)
        if weight is None:
            raise ValueError(f"the weight {key} is missing")
        if key not in expected:
            raise ValueError(f"the weight {key} is not part of this model")
        if weight.shape != expected[key].shape:
            raise ValueError(
                f"the weight {key} has shape {list(weight.shape)}, not {list(expected[key].shape)}"
            )
        if not expected[key].copy_(weight.detach()).sum().isfinite():
            raise ValueError(f"the weight {key} holds values that are not numbers")

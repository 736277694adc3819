"""Read other people's checkpoints and pickles without running anything in them."""

import io
import pickle
import re
import warnings
from typing import NoReturn

import torch
from safetensors import SafetensorError
from safetensors.torch import load
from torch import Tensor


def read_weights(file: io.BufferedReader | io.BytesIO, key: str = "model") -> dict[str, Tensor]:
    """The tensors of a torch or safetensors file, from under `key` if it has that."""
    is_safetensors = file.read(9)[8:] == b"{"  # the header's length, and then its JSON
    file.seek(0)
    try:
        with warnings.catch_warnings(action="ignore"):  # of pickle protocols, which users cannot act on
            content = load(file.read()) if is_safetensors else torch.load(file, "cpu", weights_only=True)
    except Exception as error:  # a damaged pickle can raise nearly anything
        code = re.search(r"GLOBAL (\S+)", str(error))  # how torch names a function that it refused
        if code and not isinstance(error, SafetensorError):
            raise ValueError(f"loading it would run code ({code[1]}), so it was refused") from error
        raise ValueError("it is cut off, damaged or not a checkpoint") from error
    weights = content.get(key, content) if isinstance(content, dict) else None
    if not isinstance(weights, dict) or not all(isinstance(value, Tensor) for value in weights.values()):
        raise ValueError("it holds no model weights")
    # Training on several GPUs leaves this prefix.
    return {str(name).removeprefix("module."): value for name, value in weights.items()}


def read_word_list(data: bytes) -> list[str]:
    try:
        words = _DataOnlyUnpickler(io.BytesIO(data)).load()
    except _WouldRunCode as error:
        raise ValueError(f"loading it would run code ({error}), so it was refused") from error
    except Exception as error:
        raise ValueError("it is cut off, damaged or not a pickled list of words") from error
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise ValueError("it is not a list of words")
    return words


def rename_keys(weights: dict[str, Tensor], rules: dict[str, str]) -> dict[str, Tensor]:
    """Apply each substitution, in order, to each key."""
    for pattern, replacement in rules.items():
        weights = {re.sub(pattern, replacement, key): value for key, value in weights.items()}
    return weights


class _WouldRunCode(Exception):
    pass


class _DataOnlyUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise _WouldRunCode(f"{module}.{name}")

"""OpenAI's hub weights to CTranslate2's format.

CTranslate2's own converter loads the model through `transformers`, which lets a config name code to fetch.
This one reads JSON and safetensors only.
"""

import json
import shutil
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from ctranslate2.specs import WhisperSpec
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, cat, zeros_like

COPIED = ("tokenizer.json", "preprocessor_config.json")
MOST_LAYERS_OR_HEADS = 64


class _Shape(NamedTuple):
    """Named as in config.json, in the order that `WhisperSpec` takes them."""

    encoder_layers: int
    encoder_attention_heads: int
    decoder_layers: int
    decoder_attention_heads: int


class _Weights:
    def __init__(self, folder: Path) -> None:
        files = sorted(folder.glob("model.safetensors")) or sorted(folder.glob("model-*.safetensors"))
        if not files:
            raise ValueError("it has no model.safetensors")
        self._tensors = {
            name.removeprefix("model."): tensor.half()
            for file in files
            for name, tensor in load_file(file).items()
        }

    def __getitem__(self, name: str) -> Tensor:
        if name not in self._tensors:
            raise ValueError(f"the weight {name} is missing")
        return self._tensors[name]

    def linear(self, spec: Any, *names: str) -> None:
        """Fuse the named layers. Whisper's key projections have no bias, so theirs is zero."""
        spec.weight = cat([self[f"{name}.weight"] for name in names])
        spec.bias = cat(
            [self._tensors.get(f"{name}.bias", zeros_like(self[f"{name}.weight"][:, 0])) for name in names]
        )

    def norm(self, spec: Any, name: str) -> None:
        spec.gamma = self[f"{name}.weight"]
        spec.beta = self[f"{name}.bias"]

    def attention(self, spec: Any, name: str, *groups: tuple[str, ...]) -> None:
        self.norm(spec.layer_norm, f"{name}_layer_norm")
        for linear, parts in zip(spec.linear, (*groups, ("out",)), strict=True):
            self.linear(linear, *(f"{name}.{part}_proj" for part in parts))


def convert_whisper(source: Path, target: Path) -> None:
    """Raises OSError, ValueError, KeyError or the readers' own errors if `source` is not a whole model."""
    config = json.loads((source / "config.json").read_bytes())
    if not isinstance(config, dict) or config.get("model_type") != "whisper":
        raise ValueError("it is not a Whisper model")
    shape = _Shape(*(config[key] for key in _Shape._fields))
    if not all(isinstance(number, int) and 0 < number <= MOST_LAYERS_OR_HEADS for number in shape):
        raise ValueError("config.json gives an impossible shape")
    spec = WhisperSpec(*shape)
    weights = _Weights(source)
    _fill(spec, weights)
    _add_vocabulary(spec, source / "tokenizer.json", len(weights["decoder.embed_tokens.weight"]))
    spec.config.alignment_heads = _alignment_heads(source / "generation_config.json", shape)
    spec.config.suppress_ids = []
    spec.config.suppress_ids_begin = config.get("begin_suppress_tokens") or []

    spec.validate()
    spec.optimize(quantization="float16")
    spec.save(str(target))
    for name in COPIED:
        shutil.copyfile(source / name, target / name)


def _add_vocabulary(spec: Any, path: Path, size: int) -> None:
    tokenizer = Tokenizer.from_str(path.read_text(encoding="utf-8"))
    tokens = map(tokenizer.id_to_token, range(size))
    # One token is empty, and CTranslate2 knows a multilingual model by it.
    spec.register_vocabulary([f"<|{id_}|>" if token is None else token for id_, token in enumerate(tokens)])
    ids = tokenizer.get_vocab()
    spec.config.lang_ids = list(range(ids["<|startoftranscript|>"] + 1, ids["<|translate|>"]))


def _alignment_heads(path: Path, shape: _Shape) -> Any:
    """The attention heads that give word times. By default, those of the decoder's later half."""
    later_layers = range(shape.decoder_layers // 2, shape.decoder_layers)
    default = list(product(later_layers, range(shape.decoder_attention_heads)))
    generation = json.loads(path.read_bytes()) if path.exists() else {}
    return generation.get("alignment_heads", default)


def _fill(spec: Any, weights: _Weights) -> None:
    for name in ("conv1", "conv2"):
        convolution = getattr(spec.encoder, name)
        convolution.weight = weights[f"encoder.{name}.weight"]
        convolution.bias = weights[f"encoder.{name}.bias"]
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    for half in ("encoder", "decoder"):
        stack = getattr(spec, half)
        stack.position_encodings.encodings = weights[f"{half}.embed_positions.weight"]
        weights.norm(stack.layer_norm, f"{half}.layer_norm")
        for index, layer in enumerate(stack.layer):
            name = f"{half}.layers.{index}"
            weights.attention(layer.self_attention, f"{name}.self_attn", ("q", "k", "v"))
            if half == "decoder":
                weights.attention(layer.attention, f"{name}.encoder_attn", ("q",), ("k", "v"))
            weights.norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            weights.linear(layer.ffn.linear_0, f"{name}.fc1")
            weights.linear(layer.ffn.linear_1, f"{name}.fc2")

"""OpenAI's hub weights to CTranslate2's format.

CTranslate2's own converter loads the model through `transformers`, which lets a config name code to fetch.
This one reads JSON and safetensors only.
"""

import json
import shutil
from itertools import product
from pathlib import Path
from typing import Any

from ctranslate2.specs import WhisperSpec
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, cat, zeros_like

COPIED = ("tokenizer.json", "preprocessor_config.json")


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
        """Several layers become one. Whisper's keys have no bias."""
        spec.weight = cat([self[f"{name}.weight"] for name in names])
        spec.bias = cat(
            [self._tensors.get(f"{name}.bias", zeros_like(self[f"{name}.weight"][:, 0])) for name in names]
        )

    def norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self[f"{name}.weight"], self[f"{name}.bias"]

    def attention(self, spec: Any, name: str, *groups: tuple[str, ...]) -> None:
        self.norm(spec.layer_norm, f"{name}_layer_norm")
        for linear, parts in zip(spec.linear, (*groups, ("out",)), strict=True):
            self.linear(linear, *(f"{name}.{part}_proj" for part in parts))


def convert_whisper(source: Path, target: Path) -> None:
    """Raises OSError, ValueError, KeyError or the readers' own errors if `source` is no whole Whisper."""
    config = json.loads((source / "config.json").read_bytes())
    if not isinstance(config, dict) or config.get("model_type") != "whisper":
        raise ValueError("it is not a Whisper model")
    shape = [
        config[f"{half}_{key}"] for half in ("encoder", "decoder") for key in ("layers", "attention_heads")
    ]
    if not all(isinstance(number, int) and 0 < number <= 64 for number in shape):
        raise ValueError("config.json gives an impossible shape")
    spec, weights = WhisperSpec(*shape), _Weights(source)
    _fill(spec, weights)

    tokenizer = Tokenizer.from_str((source / "tokenizer.json").read_text(encoding="utf-8"))
    ids = range(len(weights["decoder.embed_tokens.weight"]))
    # One token is empty, and CTranslate2 knows a multilingual model by it.
    tokens = map(tokenizer.id_to_token, ids)
    spec.register_vocabulary([f"<|{at}|>" if token is None else token for at, token in enumerate(tokens)])
    settings = source / "generation_config.json"
    generation = json.loads(settings.read_bytes()) if settings.exists() else {}
    later_heads = list(product(range(shape[2] // 2, shape[2]), range(shape[3])))
    spec.config.alignment_heads = generation.get("alignment_heads", later_heads)
    spec.config.suppress_ids, spec.config.suppress_ids_begin = [], config.get("begin_suppress_tokens") or []
    first, last = (tokenizer.get_vocab()[token] for token in ("<|startoftranscript|>", "<|translate|>"))
    spec.config.lang_ids = list(range(first + 1, last))

    spec.validate()
    spec.optimize(quantization="float16")
    spec.save(str(target))
    for name in COPIED:
        shutil.copyfile(source / name, target / name)


def _fill(spec: Any, weights: _Weights) -> None:
    for name in ("conv1", "conv2"):
        convolution = getattr(spec.encoder, name)
        convolution.weight, convolution.bias = (
            weights[f"encoder.{name}.{key}"] for key in ("weight", "bias")
        )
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

"""A model as a folder of JSON, text and safetensors: nothing in it can run. See docs/models.md."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import torch
from pydantic import TypeAdapter, ValidationError
from safetensors import SafetensorError
from torch import nn

from act_core.atomic import staged
from act_core.classes import SoundClass, audioset_classes
from act_core.errors import ModelError, cause_of
from act_core.model_store.catalogue import CARD, CONFIG
from act_core.models.config import FORMAT_VERSION, ModelConfig, TransformerConfig
from act_core.models.model import Model, Writer
from act_core.models.vocabulary import Vocabulary
from act_core.models.weights import deserialise, serialise
from act_resources import BUILTIN_MODEL

CLASSES, VOCABULARY = "classes.json", "vocabulary.json"
TAGGER, WRITER = "tagger.safetensors", "decoder.safetensors"
BACKGROUND = "background.safetensors"  # optional, and read only by fine-tuning
_WAY_ON = "Install it again, or choose another model"
FILES = (CONFIG, CARD, CLASSES, VOCABULARY, TAGGER, WRITER, BACKGROUND)


def save_model(
    model: Model, folder: Path, *, card: str, compact: bool = False, extras: dict[str, bytes] | None = None
) -> None:
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with staged(folder) as partial:
            partial.mkdir()
            _write_list(partial / CLASSES, [asdict(sound) for sound in model.classes])
            (partial / TAGGER).write_bytes(serialise(_stored(model.tagger), compact=compact))
            if model.config.decoder:
                _write_list(partial / VOCABULARY, list(model.writer.vocabulary.words))
                (partial / WRITER).write_bytes(serialise(_stored(model.writer), compact=compact))
            for name, content in (extras or {}).items():
                (partial / name).write_bytes(content)
            (partial / CARD).write_text(card, encoding="utf-8", errors="replace")
            (partial / CONFIG).write_text(model.config.model_dump_json(indent=2) + "\n", encoding="utf-8")
    except OSError as error:
        raise ModelError(f"{folder}: the model could not be saved: {cause_of(error)}") from error


def load_model(folder: Path) -> Model:
    try:
        config = _read_config(folder)
        classes = TypeAdapter(list[SoundClass]).validate_json((folder / CLASSES).read_bytes())
        _check_size(folder / TAGGER, getattr(config.tagger, "members", [config.tagger]))
        model = Model(
            config, classes, _load_writer(folder, len(classes)) if config.decoder else builtin_writer()
        )
        if not config.decoder and [c.mid for c in classes] != [c.mid for c in audioset_classes()]:
            raise ValueError("it has no decoder, and the built-in one serves only AudioSet's classes")
        _load_weights(model.tagger, folder / TAGGER)
    except OSError as error:
        raise ModelError(f"{error.filename or folder}: {cause_of(error)}") from error
    except ValidationError as error:
        problem = error.errors()[0]
        raise ModelError(
            f"{folder}: damaged model: {'.'.join(map(str, problem['loc']))} {problem['msg']}. {_WAY_ON}"
        ) from error
    except (ValueError, RuntimeError) as error:
        raise ModelError(f"{folder}: damaged model: {error}. {_WAY_ON}") from error
    return model.eval()


def builtin_writer() -> Writer:
    return _load_writer(BUILTIN_MODEL, len(audioset_classes()))


def _read_config(folder: Path) -> ModelConfig:
    try:
        fields = json.loads((folder / CONFIG).read_bytes())
    except ValueError as error:
        raise ValueError(f"{CONFIG} is not JSON ({error})") from error
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if not isinstance(version, int):
        raise ModelError(f"{folder}: this is not a model for ACT Captioner")
    if version > FORMAT_VERSION:
        raise ModelError(
            f"{folder}: this model needs a newer ACT Captioner (its format is version {version})"
        )
    return ModelConfig.model_validate(fields)


def _load_writer(folder: Path, classes: int) -> Writer:
    config = _read_config(folder).decoder
    assert config is not None
    words = TypeAdapter(list[str]).validate_json((folder / VOCABULARY).read_bytes())
    _check_size(folder / WRITER, [config])
    writer = Writer(config, classes, Vocabulary(words))
    _load_weights(writer, folder / WRITER)
    return writer


def _check_size(file: Path, parts: Iterable[object]) -> None:
    """Before anything is allocated: a damaged config can ask for more memory than there is."""
    if sum(part.least_weights for part in parts if isinstance(part, TransformerConfig)) > file.stat().st_size:
        raise ValueError(f"{file.name} is too small for the shapes in {CONFIG}")


def _stored(module: nn.Module) -> dict[str, torch.Tensor]:
    """The weights, less the front end's tables, which the config determines."""
    return {key: value for key, value in module.state_dict().items() if "front_end." not in key}


def _load_weights(module: nn.Module, path: Path) -> None:
    try:
        fill(module, deserialise(path.read_bytes()))
    except (SafetensorError, ValueError) as error:
        raise ValueError(f"{path.name}: {error}") from error


def fill(module: nn.Module, weights: dict[str, torch.Tensor]) -> None:
    """Load weights, or raise a ValueError that names the first that does not fit."""
    expected = _stored(module)
    for key in sorted(expected.keys() | weights.keys()):
        if key not in weights or key not in expected:
            raise ValueError(
                f"the weight {key} is {'missing' if key in expected else 'not part of this model'}"
            )
        if weights[key].shape != expected[key].shape:
            raise ValueError(
                f"the weight {key} has shape {list(weights[key].shape)}, not {list(expected[key].shape)}"
            )
        if not weights[key].isfinite().all():
            raise ValueError(f"the weight {key} holds values that are not numbers")
    module.load_state_dict(weights, strict=False)


def _write_list(path: Path, items: list[object]) -> None:
    lines = ",\n".join(json.dumps(item, ensure_ascii=False) for item in items)
    path.write_text(f"[\n{lines}\n]\n", encoding="utf-8", errors="replace")

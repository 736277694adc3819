"""A model as a folder of JSON, text and safetensors: nothing in it can run. See docs/storage.md."""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import torch
from pydantic import TypeAdapter, ValidationError
from safetensors import SafetensorError
from torch import nn

from act_core.atomic import staged
from act_core.errors import ModelError, cause_of
from act_core.model_store.catalogue import CARD, CONFIG
from act_core.model_store.model import FORMAT_VERSION, Model, ModelConfig
from act_core.model_store.upgrade import OutdatedWriter, is_outdated, upgrade
from act_core.models.vocabulary import Vocabulary
from act_core.models.weights import NoRandomWeights, Unpacking, load_weights, serialise, stored_weights
from act_core.models.writer import CaptionWriter
from act_core.ontology import ClassId, Ontology, SoundClass, audioset
from act_core.tagging.taught.background import BACKGROUND
from act_resources import BUILTIN_MODEL

CLASSES = "classes.json"
VOCABULARY = "vocabulary.json"
UNTRAINED = "untrained.json"
TAGGER = "tagger.safetensors"
WRITER = "decoder.safetensors"
UPGRADED = "upgraded"  # a folder within a model of version 0.1.0
_ADVICE = "Install it again, or choose another model"
FILES = (CONFIG, CARD, CLASSES, VOCABULARY, UNTRAINED, TAGGER, WRITER, BACKGROUND)


def save_model(
    model: Model, folder: Path, *, card: str, compact: bool = False, extras: dict[str, bytes] | None = None
) -> None:
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with staged(folder) as partial:
            partial.mkdir()
            _write_list(partial / CLASSES, [_without_nones(asdict(sound)) for sound in model.ontology])
            (partial / TAGGER).write_bytes(serialise(stored_weights(model.tagger), compact=compact))
            if model.untrained_ids:
                _write_list(partial / UNTRAINED, list(model.untrained_ids))
            if model.config.decoder:
                _write_writer(model.writer, partial, compact=compact)
            for name, content in (extras or {}).items():
                (partial / name).write_bytes(content)
            (partial / CARD).write_text(card, encoding="utf-8", errors="replace")
            _write_config(model.config, partial)
    except OSError as error:
        raise ModelError(f"{folder}: the model could not be saved: {cause_of(error)}") from error


def load_model(folder: Path) -> Model:
    """The model in evaluation mode, on the CPU, in float32."""
    try:
        # A network starts from random weights, which must not use up the caller's random numbers.
        with torch.random.fork_rng(devices=[]):
            return _load_model(folder).eval()
    except OSError as error:
        raise ModelError(f"{error.filename or folder}: {cause_of(error)}") from error
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"]))
        raise ModelError(f"{folder}: damaged model: {field} {problem['msg']}. {_ADVICE}") from error
    except (ValueError, RuntimeError) as error:
        raise ModelError(f"{folder}: damaged model: {error}. {_ADVICE}") from error


def builtin_writer() -> CaptionWriter:
    return _load_writer(BUILTIN_MODEL, audioset())


def read_untrained_ids(folder: Path) -> list[ClassId]:
    file = folder / UNTRAINED
    return TypeAdapter(list[str]).validate_json(file.read_bytes()) if file.exists() else []


def _load_model(folder: Path) -> Model:
    config = _read_config(folder)
    ontology = Ontology(TypeAdapter(list[SoundClass]).validate_json((folder / CLASSES).read_bytes()))
    if not config.decoder and ontology.ids != audioset().ids:
        raise ValueError("it has no decoder, and the built-in one serves only AudioSet's classes")
    _check_size(folder / TAGGER, config.tagger.least_weights)
    if config.decoder and is_outdated(config.decoder):
        writer = _upgraded_writer(folder, config, ontology)
        config = _with_writer(config, writer)
    else:
        writer = _load_writer(folder, ontology) if config.decoder else builtin_writer()
    with NoRandomWeights():
        model = Model(config, ontology, writer)
    _read_weights(model.tagger, folder / TAGGER)
    model.untrained_ids = read_untrained_ids(folder)
    return model


def _load_writer(folder: Path, ontology: Ontology) -> CaptionWriter:
    config = _read_config(folder).decoder
    assert config is not None
    _check_size(folder / WRITER, config.least_weights)
    writer = CaptionWriter(config, ontology.ids, _read_vocabulary(folder))
    _read_weights(writer, folder / WRITER)
    return writer


def _upgraded_writer(folder: Path, config: ModelConfig, ontology: Ontology) -> CaptionWriter:
    """Upgrading takes seconds, so its result is kept beside the model's files, which stay as they are."""
    assert config.decoder is not None
    if not config.taught:
        return builtin_writer()
    with suppress(OSError, ValueError, ModelError):
        return _load_writer(folder / UPGRADED, ontology)
    _check_size(folder / WRITER, config.decoder.least_weights)
    old = OutdatedWriter(config.decoder, ontology.ids, _read_vocabulary(folder))
    _read_weights(old, folder / WRITER)
    writer = upgrade(old, builtin_writer())
    with suppress(OSError), staged(folder / UPGRADED) as partial:  # a read-only model is upgraded each time
        partial.mkdir()
        _write_writer(writer, partial)
        _write_config(_with_writer(config, writer), partial)
    return writer


def _with_writer(config: ModelConfig, writer: CaptionWriter) -> ModelConfig:
    return config.model_copy(update={"decoder": writer.config, "format_version": FORMAT_VERSION})


def _read_vocabulary(folder: Path) -> Vocabulary:
    return Vocabulary(TypeAdapter(list[str]).validate_json((folder / VOCABULARY).read_bytes()))


def _write_writer(writer: CaptionWriter, folder: Path, *, compact: bool = False) -> None:
    _write_list(folder / VOCABULARY, list(writer.vocabulary.words))
    (folder / WRITER).write_bytes(serialise(stored_weights(writer), compact=compact))


def _write_config(config: ModelConfig, folder: Path) -> None:
    (folder / CONFIG).write_text(config.model_dump_json(indent=2) + "\n", encoding="utf-8")


def _check_size(file: Path, least_weights: int) -> None:
    """Call before building a network: a damaged config can ask for more memory than there is."""
    if least_weights > file.stat().st_size:
        raise ValueError(f"{file.name} is too small for the shapes in {CONFIG}")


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


def _read_weights(module: nn.Module, path: Path) -> None:
    try:
        load_weights(module, Unpacking(path.read_bytes()))
    except (SafetensorError, ValueError) as error:
        raise ValueError(f"{path.name}: {error}") from error


def _without_nones(fields: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}


def _write_list(path: Path, items: list[object]) -> None:
    lines = ",\n".join(json.dumps(item, ensure_ascii=False) for item in items)
    path.write_text(f"[\n{lines}\n]\n", encoding="utf-8", errors="replace")

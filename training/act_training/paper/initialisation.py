"""An encoder's initial weights: random, from an image Transformer, or from a tagger."""

import re
from pathlib import Path

import torch
from torch import Tensor

from act_core.errors import cause_of
from act_core.model_store.card import quoted, terms_of
from act_core.model_store.catalogue import CONFIG, installed_models
from act_core.model_store.folder import TAGGER, read_untrained_ids
from act_core.model_store.foreign import read_weights, rename_keys
from act_core.model_store.import_act import convert_encoder
from act_core.models.weights import load_weights
from act_core.ontology import ClassId
from act_training.errors import TrainingError
from act_training.paper.hub import HUB_FILES, fetch_weights, repository_of
from act_training.paper.network import Network
from act_training.paper.saving import WEIGHTS
from act_training.paper.start import Start
from act_training.progress import Note, Report

Weights = dict[str, Tensor]

_FILES = (TAGGER, WEIGHTS, *HUB_FILES)
_TRANSFORMERS_TO_TIMM = {
    r"^(vit|deit)\.": "",
    r"^embeddings\.cls_token": "cls_token",
    r"^embeddings\.patch_embeddings\.projection": "patch_embed.proj",
    r"^encoder\.layer\.": "blocks.",
    r"layernorm_before": "norm1",
    r"layernorm_after": "norm2",
    r"^layernorm": "norm",
    r"attention\.attention": "attn",
    r"attention\.output\.dense": "attn.proj",
    r"intermediate\.dense": "mlp.fc1",
    r"output\.dense": "mlp.fc2",
}


def initialise_encoder(network: Network, log_mels: Tensor, report: Report) -> Start:
    """`log_mels` are a sample of the training data, which give a new encoder its mel bands' statistics."""
    encoder = network.encoder
    start = network.config.encoder.start
    norm = encoder.mel_norm
    norm.running_var, norm.running_mean = torch.var_mean(log_mels, dim=(0, 2))
    norm.running_var += 1  # a band that is silent in all of them must not be amplified without limit
    if not network.config.decoder:
        torch.nn.init.constant_(encoder.head.bias, -5)  # nearly every class is absent from any one clip
    if start == "scratch":
        return Start(terms="they were random.")
    try:
        path, terms = _locate(start, report)
        with path.open("rb") as file:
            weights = read_weights(file)
        own = encoder.state_dict()
        if any(key.endswith(("mel_norm.weight", "bn0.weight")) for key in weights):
            load_weights(encoder, own | _from_tagger(weights, own))
            return Start(terms=terms, trained_ids=_trained_ids(path, weights, network))
        if network.config.encoder.kind == "act":
            load_weights(encoder, own | _from_vit(weights, own, report))
            return Start(terms=terms)
        raise ValueError("only an ACT encoder can start from an image Transformer")
    except (OSError, ValueError) as error:
        raise TrainingError(f"encoder.start = {start}: {cause_of(error)}") from error


def _locate(start: str, report: Report) -> tuple[Path, str]:
    """The file of weights, and a note on their terms."""
    path = {model.name: model.folder for model in installed_models()}.get(start, Path(start))
    if path.is_file():
        return path, f"{path.name}, whose terms were not stated."
    if path.is_dir():
        files = [folder / name for folder in (path, path / "model") for name in _FILES]
        if found := next((file for file in files if file.is_file()), None):
            terms = terms_of(found.parent) or "Its terms were not stated."
            return found, f"those of {path.name}.\n\n{quoted(terms)}"
        hint = "" if (path / CONFIG).exists() else "; has its run finished an epoch?"
        raise ValueError(f"this folder has no weights{hint}")
    if not re.fullmatch(r"[\w.-]+(/[\w.-]+)?", start) or path.suffix in (".pt", ".pth", ".safetensors"):
        raise ValueError("there is no such file or folder")
    repository, licence = repository_of(start)
    terms = f"{repository}, under {licence or 'the licence on its page at the model hub'}."
    return fetch_weights(repository, report), terms


def _trained_ids(file: Path, weights: Weights, network: Network) -> tuple[ClassId, ...]:
    """The classes that the tag head in `weights` knows. One that has fed a decoder knows none."""
    heads = [value for key, value in weights.items() if key.endswith(("head.bias", "mlp_head.1.bias"))]
    classes = network.config.classes
    has_fed_decoder = any(key.startswith(("bridge.", "encoder_linear.")) for key in weights)
    if has_fed_decoder or all(len(head) != len(classes) for head in heads):
        return ()
    untrained_ids = set(read_untrained_ids(file.parent))
    return tuple(sound.mid for sound in classes if sound.mid not in untrained_ids)


def _from_tagger(weights: Weights, own: Weights) -> Weights:
    """From our checkpoint or the authors', with or without a decoder. A head for other classes is dropped."""
    prefix = "encoder."
    found = {key.removeprefix(prefix): value for key, value in weights.items() if key.startswith(prefix)}
    is_authors_layout = any("bn0" in key for key in weights)
    if is_authors_layout:
        found = convert_encoder(found or weights)
    if missing := sorted(own.keys() - found.keys()):
        raise ValueError(f"it is an encoder of another kind or depth: it lacks {missing[0]}")
    if len(found["head.bias"]) != len(own["head.bias"]):
        return {key: value for key, value in found.items() if not key.startswith("head.")}
    return found


def _from_vit(weights: Weights, own: Weights, report: Report) -> Weights:
    """The position embeddings, the mel norm and the tag head keep their random values."""
    weights = _in_timm_layout(weights)
    patches = weights.get("patch_embed.proj.weight")
    if patches is None or patches.shape[2:] != (16, 16):
        raise ValueError("it is neither a tagger nor a ViT or DeiT with patches of 16 by 16")
    weights["patch_embed.proj.weight"] = patches.mean(1).flatten(1)  # 16 x 16 pixels are 4 x 64 mel values
    weights = rename_keys(weights, {r"^patch_embed\.proj": "stem.project", r"^cls_token": "class_token"})

    wanted = [key for key in own if not key.startswith(("mel_norm.", "head.", "stem.positions"))]
    vit_width = len(patches)
    own_width = len(own["norm.weight"])
    lacks_weights = any(key not in weights for key in wanted)
    has_layer_scale = any("ls1" in key for key in weights)
    if vit_width < own_width or lacks_weights or has_layer_scale:
        raise ValueError(f"this ViT, of width {vit_width}, is smaller than the encoder or has other blocks")
    if vit_width > own_width or _depth(weights) > _depth(own):
        report(Note("The ViT is larger than the encoder, which takes its first blocks, heads and channels."))
    return {key: _crop(weights[key], own[key].shape, stacked=3 if ".qkv." in key else 1) for key in wanted}


def _in_timm_layout(weights: Weights) -> Weights:
    """transformers has other names, and keeps the query, key and value projections apart."""
    weights = rename_keys(weights, _TRANSFORMERS_TO_TIMM)
    for key in [key for key in weights if ".attn.query." in key]:
        parts = [weights[key.replace("query", part)] for part in ("query", "key", "value")]
        weights[key.replace("query", "qkv")] = torch.cat(parts)
    return weights


def _depth(weights: Weights) -> int:
    return sum(key.startswith("blocks.") and key.endswith("fc1.bias") for key in weights)


def _crop(weight: Tensor, shape: torch.Size, *, stacked: int) -> Tensor:
    """The first rows and columns of each of the `stacked` matrices in `weight`."""
    slices = tuple(slice(size) for size in (shape[0] // stacked, *shape[1:]))
    return torch.cat([matrix[slices] for matrix in weight.chunk(stacked)])

"""Convert a checkpoint of ACT's authors (Mei, Liu, Huang, Plumbley and Wang, DCASE 2021)."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from torch import Tensor

from act_core.errors import ModelError, cause_of
from act_core.formats.tables import read_table
from act_core.model_store.catalogue import new_folder_for
from act_core.model_store.folder import save_model
from act_core.model_store.foreign import read_weights, read_word_list, rename_keys
from act_core.model_store.model import Model
from act_core.model_store.presets import paper_preset
from act_core.models.vocabulary import Vocabulary
from act_core.models.weights import load_weights
from act_core.models.writer import CaptionWriter
from act_core.ontology import audioset

_ENCODER_KEYS = {
    r"pos_embedding": "stem.positions",
    r"cls_token": "class_token",
    r"bn0": "mel_norm",
    r"patch_embed\.proj": "stem.project",
    r"layers\.(\d+)\.0\.norm": r"\1.norm1",
    r"layers\.(\d+)\.0\.fn\.qkv": r"\1.attn.qkv",
    r"layers\.(\d+)\.0\.fn\.proj\.0": r"\1.attn.proj",
    r"layers\.(\d+)\.1\.norm": r"\1.norm2",
    r"layers\.(\d+)\.1\.fn\.mlp": r"\1.mlp",
    r"mlp_head\.0": "norm",
    r"mlp_head\.1": "head",
}
_WRITER_KEYS = {
    r"^encoder_linear": "bridge.project",
    r"^word_emb": "decoder.embedding",
    r"^dec_fc": "decoder.output",
    r"^transformer_decoder\.layers": "decoder.stack",
    r"self_attn": "self_attention",
    r"multihead_attn": "cross_attention",
    r"out_proj": "out",
    r"linear1": "expand",
    r"linear2": "contract",
}
_CARD = """# ACT, imported from {source}

The Audio Captioning Transformer of Mei, Liu, Huang, Plumbley and Wang (DCASE Workshop 2021), with
{depth} decoder layers and {heads} heads. Its terms are those of the checkpoint that it came from.
"""


def import_act(checkpoint: Path, vocabulary: Path, *, name: str, heads: int | None = None) -> Path:
    folder = new_folder_for(name)
    model = convert_act(checkpoint, vocabulary, heads=heads)
    save_model(model, folder, card=_CARD.format(source=ascii(checkpoint.name), **dict(model.writer.config)))
    return folder


def convert_act(checkpoint: Path, vocabulary: Path, *, heads: int | None = None) -> Model:
    with _errors_naming(checkpoint), checkpoint.open("rb") as file:
        weights = read_weights(file)
        if "word_emb.weight" not in weights:
            is_encoder = any(key.endswith("cls_token") for key in weights)
            raise ValueError("it holds an encoder alone, with no decoder" if is_encoder else "it is not ACT")
    with _errors_naming(vocabulary):
        words = _read_vocabulary(vocabulary, len(weights["word_emb.weight"]))
    with _errors_naming(checkpoint):
        depth = sum(key.endswith("linear1.weight") for key in weights)
        heads = heads or (4 if depth <= 2 else 8)  # a checkpoint does not record it
        if not depth or heads not in (1, 2, 4, 8, 16, 32, 64):
            raise ValueError(f"a decoder of width 512 cannot have {depth} layers and {heads} heads")
        config = paper_preset(depth=depth, heads=heads)
        assert config.decoder is not None
        model = Model(config, audioset(), CaptionWriter(config.decoder, audioset().ids, words))
        encoder = {key: value for key, value in weights.items() if key.startswith("encoder.")}
        load_weights(model.tagger, convert_encoder(encoder))
        rest = {
            key: value for key, value in weights.items() if key not in encoder and key != "pos_encoder.pe"
        }
        load_weights(model.writer, _split_projections(rename_keys(rest, _WRITER_KEYS)))
    return model.eval()


def convert_encoder(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    return rename_keys(weights, _ENCODER_KEYS)


def _split_projections(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """torch packs the query's projection with the key's and value's, which we cache and so keep apart."""
    split = {}
    for key, value in weights.items():
        if "in_proj_" in key:
            third = len(value) // 3
            split[key.replace("in_proj_", "query.")] = value[:third]
            split[key.replace("in_proj_", "key_value.")] = value[third:]
        else:
            split[key] = value
    return split


def _read_vocabulary(path: Path, size: int) -> Vocabulary:
    if path.is_dir():
        candidates = list(_rebuild_vocabularies(path))
    else:
        candidates = [Vocabulary(read_word_list(path.read_bytes()))]
    for vocabulary in candidates:
        if len(vocabulary) == size:
            return vocabulary
    found = " or ".join(f"{count:,}" for count in sorted(set(map(len, candidates))))
    raise ValueError(f"this vocabulary has {found} words, but the checkpoint was trained with {size:,}")


def _rebuild_vocabularies(folder: Path) -> Iterator[Vocabulary]:
    """From the authors' csv_files: the words of train.csv, then with those of val.csv and test.csv."""
    captions: list[str] = []
    for split in ("train", "val", "test"):
        if split == "train" or (folder / f"{split}.csv").exists():
            for row in read_table(folder / f"{split}.csv", needs=[("caption", "caption_1")]):
                captions += filter(None, row.numbered("caption"))
            yield Vocabulary.from_captions(captions)


@contextmanager
def _errors_naming(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise ModelError(f"{path}: {cause_of(error)}") from error

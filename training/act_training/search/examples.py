"""The corpus's training clips, each with descriptions, UCS categories and the sketch of its embedding."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from act_core import Captioner
from act_core.atomic import staged
from act_core.audio.decoding import decode
from act_core.audio.files.opening import open_file
from act_core.audio.mono import MonoAudio
from act_core.meaning.sentences import Vectors
from act_core.ontology import audioset
from act_core.tagging.sketch import SKETCH_WIDTH, sketch
from act_core.tagging.tagger import Tagger
from act_training.data.corpus import ancestors, parse_labels, read_rows

TABLES = ("effects.csv", "everyday.csv", "clips.csv")


@dataclass(frozen=True)
class Described:
    path: Path
    descriptions: tuple[tuple[str, str], ...]  # each a text, with its CatID or ""


def read_examples(corpus: Path) -> list[Described]:
    examples = []
    for table in TABLES:
        for row in read_rows(corpus / table, "file", "split", "labels", "source_label"):
            if row["split"] == "train" and (descriptions := _descriptions(row)):
                examples.append(Described(corpus / row["file"], descriptions))
    return examples


def sketch_examples(examples: Sequence[Described], run: Path) -> tuple[Vectors, str]:
    """With the hash of the encoder. They are saved in `run`, since making them is most of the work."""
    tagger = Captioner("builtin").pipeline.tagger
    file = run / f"sketches-{tagger.encoder_hash[:16]}-{len(examples)}.npy"
    if not file.exists():
        sketches = [_sketch_of(example.path, tagger) for example in tqdm(examples, disable=None)]
        with staged(file) as partial, partial.open("wb") as output:
            np.save(output, sketches)
    return np.load(file), tagger.encoder_hash


def _descriptions(row: dict[str, str]) -> tuple[tuple[str, str], ...]:
    if row.get("ucs"):
        return ((row["source_label"], row["ucs"]),)
    labels = parse_labels(row["labels"])
    descriptions = []
    for label in sorted(set(labels) - ancestors(labels)):
        category = audioset().category(label)
        descriptions.append((audioset().name(label).lower(), category.cat_id if category else ""))
    if descriptions and "ucs" in row:  # in clips.csv, a source's label is often only a file's name
        descriptions.append((row["source_label"], descriptions[0][1] if len(descriptions) == 1 else ""))
    return tuple(descriptions)


def _sketch_of(path: Path, tagger: Tagger) -> Vectors:
    with open_file(path) as stream:
        audio = MonoAudio.join([block.audio for block in decode(stream, [tagger.rate_hz])])
    [tags] = tagger.tag([audio.at(tagger.rate_hz)])
    return np.zeros(SKETCH_WIDTH, np.float32) if tags.embedding is None else sketch(tags.embedding)

"""The built-in tagger's embeddings of alert windows. They are saved in shards, so that a run resumes."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from act_core import Captioner
from act_core.atomic import staged
from act_core.ontology import audioset
from act_core.tagging.tagger import Tagger
from act_training.alerts.clips import read_clip, read_part
from act_training.alerts.home import BACKDROPS
from act_training.alerts.windows import WindowComposer
from act_training.data.corpus import columns_of

SHARD_SIZE = 2_000


class EmbeddedWindows(NamedTuple):
    embeddings: Tensor  # [windows, width]
    labels: Tensor  # [windows, AudioSet's classes]: those of the sound in front
    backdrops: Tensor  # [windows, `BACKDROPS`]
    is_recorded: Tensor  # [windows]


def embed_windows(corpus: Path, folder: Path, shard_count: int) -> EmbeddedWindows:
    files = [folder / f"windows-{number}.safetensors" for number in range(shard_count)]
    if missing := [number for number, file in enumerate(files) if not file.exists()]:
        composer = WindowComposer(read_part(corpus, "train"), cache(read_clip))
        tagger = Captioner("builtin").pipeline.tagger
        for number in missing:
            shard = _embed_shard(tagger, composer, np.random.default_rng(number))
            with staged(files[number]) as partial:
                save_file(shard._asdict(), partial)
    shards = [load_file(file) for file in files]
    return EmbeddedWindows(
        *(torch.cat([shard[name] for shard in shards]) for name in EmbeddedWindows._fields)
    )


def _embed_shard(tagger: Tagger, composer: WindowComposer, random: np.random.Generator) -> EmbeddedWindows:
    composed = [composer.compose(random) for _ in range(SHARD_SIZE)]
    embeddings = []
    windows = []
    for tags, window in zip(tagger.tag([window.wave for window in composed]), composed, strict=True):
        if tags.embedding is not None:  # silence has none
            embeddings.append(tags.embedding)
            windows.append(window)
    labels = torch.zeros(len(windows), len(audioset().ids), dtype=torch.bool)
    for row, window in zip(labels, windows, strict=True):
        row[columns_of(window.labels)] = True
    return EmbeddedWindows(
        embeddings=torch.from_numpy(np.stack(embeddings)).half(),
        labels=labels,
        backdrops=torch.tensor([[window.backdrop == each for each in BACKDROPS] for window in windows]),
        is_recorded=torch.tensor([window.is_recorded for window in windows]),
    )

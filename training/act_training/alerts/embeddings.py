"""The built-in tagger's embeddings of alert windows. They are saved in shards, so that a run resumes."""

from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from act_core import Captioner
from act_core.atomic import staged
from act_core.tagging.tagger import Tagger
from act_training.alerts.windows import AlertClip, WindowComposer, load_alert_clips

SHARD_SIZE = 2_000
HELD_OUT_ONE_IN = 7  # recordings


class EmbeddedWindows(NamedTuple):
    embeddings: Tensor  # [windows, width]
    targets: Tensor  # [windows, kinds]
    is_recorded: Tensor  # [windows]
    is_held_out: Tensor  # [windows]


def embed_windows(corpus: Path, folder: Path, shard_count: int) -> EmbeddedWindows:
    files = [folder / f"windows-{number}.safetensors" for number in range(shard_count)]
    if missing := [number for number, file in enumerate(files) if not file.exists()]:
        composer = WindowComposer(load_alert_clips(corpus))
        tagger = Captioner("builtin", precision="float32").pipeline.tagger
        for number in missing:
            shard = _embed_shard(tagger, composer, np.random.default_rng(number))
            with staged(files[number]) as partial:
                save_file(shard._asdict(), partial)
    shards = [load_file(file) for file in files]
    return EmbeddedWindows(
        *(torch.cat([shard[name] for shard in shards]) for name in EmbeddedWindows._fields)
    )


def _embed_shard(tagger: Tagger, composer: WindowComposer, random: np.random.Generator) -> EmbeddedWindows:
    windows = [composer.compose(random) for _ in range(SHARD_SIZE)]
    embeddings = []
    clips = []
    for tags, (_, clip) in zip(tagger.tag([wave for wave, _ in windows]), windows, strict=True):
        if tags.embedding is not None:  # silence has none
            embeddings.append(tags.embedding)
            clips.append(clip)
    return EmbeddedWindows(
        embeddings=torch.from_numpy(np.stack(embeddings)).half(),
        targets=torch.from_numpy(np.stack([clip.targets for clip in clips])),
        is_recorded=torch.tensor([clip.is_recorded for clip in clips]),
        is_held_out=torch.tensor([_is_held_out(clip) for clip in clips]),
    )


def _is_held_out(clip: AlertClip) -> bool:
    return clip.is_recorded and crc32(clip.group.encode()) % HELD_OUT_ONE_IN == 0

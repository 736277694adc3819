"""The built-in tagger's embeddings of composed glances, kept in shards so that a run resumes."""

from pathlib import Path
from zlib import crc32

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from act_core import Captioner
from act_core.atomic import staged
from act_training.alerts.windows import GlanceComposer, gather

SHARD = 2_000
HELD_OUT = 7  # one recording in this many


def hear_glances(corpus: Path, folder: Path, shards: int) -> dict[str, Tensor]:
    """`embeddings`, `targets`, and which are `recorded` and `held_out`."""
    files = [folder / f"glances-{number}.safetensors" for number in range(shards)]
    if missing := [number for number, file in enumerate(files) if not file.exists()]:
        tagger, composer = (
            Captioner("builtin", precision="float32").pipeline.tagger,
            GlanceComposer(gather(corpus)),
        )
        for number in missing:
            random = np.random.default_rng(number)
            waves, indices = zip(*(composer.compose(random) for _ in range(SHARD)), strict=True)
            heard = [
                (hearing.embedding, composer.sources[index])
                for hearing, index in zip(tagger.tag(waves), indices, strict=True)
                if hearing.embedding is not None
            ]
            groups = [source.group for _, source in heard]
            shard = {
                "embeddings": torch.from_numpy(np.stack([embedding for embedding, _ in heard])).half(),
                "targets": torch.from_numpy(np.stack([source.targets for _, source in heard])),
                "recorded": torch.tensor([bool(group) for group in groups]),
                "held_out": torch.tensor([bool(g) and crc32(g.encode()) % HELD_OUT == 0 for g in groups]),
            }
            with staged(files[number]) as partial:
                save_file(shard, partial)
    parts = [load_file(file) for file in files]
    return {key: torch.cat([part[key] for part in parts]) for key in parts[0]}

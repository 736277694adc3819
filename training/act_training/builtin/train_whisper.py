"""Train the ACT encoder with the Whisper stem. The stem is frozen, so its features are computed only once."""

import math
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file
from torch import Tensor

from act_core.atomic import staged
from act_core.models.config import ActConfig
from act_core.models.frontends import LogMel
from act_core.models.stems import WhisperStem
from act_training.builtin.sound.scenes import SceneComposer
from act_training.builtin.tagging_loss import TaggingLoss
from act_training.builtin.train_resnet import new_encoder, randomly_equalised
from act_training.progress import Report, with_progress
from act_training.schema import WhisperSchedule
from act_training.trainer.objective import GENERATED_EXAMPLE_COUNT, Objective
from act_training.trainer.plan import Indices

# How many scenes of each length a shard of the cache has. Lengths are in steps of the tag track.
SCENES_BY_LENGTH = {4: 60, 8: 90, 16: 44, 31: 6}
SHARD_SIZE = sum(SCENES_BY_LENGTH.values())
STEPS_PER_PASS = 128  # through the stem, summed over scenes
_WHISPER_LAYER_NAMES = {
    "attn.proj": "self_attn.out_proj",
    "norm1": "self_attn_layer_norm",
    "norm2": "final_layer_norm",
    "mlp.fc1": "fc1",
    "mlp.fc2": "fc2",
}


class SceneFeatures(NamedTuple):
    moments: Tensor  # [scenes, channels, steps]: the means and standard deviations of the stem's layers
    track: Tensor  # [scenes, steps, classes]


class WhisperObjective(Objective):
    example_count = GENERATED_EXAMPLE_COUNT

    def __init__(self, config: ActConfig, recipe: WhisperSchedule, loss: TaggingLoss) -> None:
        super().__init__()
        torch.manual_seed(recipe.seed)
        self.encoder = new_encoder(config)
        self.front_end = LogMel(config.mel)
        self.loss = loss
        self._recipe = recipe
        self._features_by_length: dict[int, SceneFeatures] = {}

    @property
    def stem(self) -> WhisperStem:
        return cast(WhisperStem, self.encoder.stem)

    def load_pretrained_stem(self, name: str) -> None:
        published = load_file(hf_hub_download(name, "model.safetensors"))
        weights = {key.removeprefix("model.encoder."): value for key, value in published.items()}
        no_bias = torch.zeros(self.stem.width)  # Whisper's key projection has none
        for kind in ("weight", "bias"):
            for conv in ("conv1", "conv2"):
                self.stem.get_parameter(f"{conv}.{kind}").copy_(weights[f"{conv}.{kind}"])
            for depth, block in enumerate(self.stem.blocks):
                layer = f"layers.{depth}"
                for ours, theirs in _WHISPER_LAYER_NAMES.items():
                    block.get_parameter(f"{ours}.{kind}").copy_(weights[f"{layer}.{theirs}.{kind}"])
                qkv = [weights.get(f"{layer}.self_attn.{part}_proj.{kind}", no_bias) for part in "qkv"]
                block.get_parameter(f"attn.qkv.{kind}").copy_(torch.cat(qkv))

    def cache_features(self, composer: SceneComposer, cache: Path, report: Report) -> None:
        """Compute the shards that `cache` does not have yet."""
        cache.mkdir(parents=True, exist_ok=True)
        files = self._shard_files(cache)
        for number, file in enumerate(with_progress(files, len(files), "Computing Whisper features", report)):
            if not file.exists():
                shard = self._compute_shard(composer, np.random.default_rng([self._recipe.seed, number]))
                with staged(file, durable=False) as partial:
                    save_file(shard, partial)

    def load_features(self, cache: Path) -> None:
        shards = [load_file(file) for file in self._shard_files(cache)]
        for steps in SCENES_BY_LENGTH:  # popped, so that only one length is ever in memory twice
            self._features_by_length[steps] = SceneFeatures(
                moments=torch.cat([shard.pop(f"moments{steps}") for shard in shards]),
                track=torch.cat([shard.pop(f"track{steps}") for shard in shards]),
            )

    def forward(self, batch: Indices, random: np.random.Generator) -> Tensor:
        counts = {
            steps: max(2, len(batch) * count // SHARD_SIZE) for steps, count in SCENES_BY_LENGTH.items()
        }
        losses = [count * self._mean_loss(count, steps, random) for steps, count in counts.items()]
        return torch.stack(losses).sum() * len(batch) / sum(counts.values())

    def _mean_loss(self, count: int, steps: int, random: np.random.Generator) -> Tensor:
        device = self.encoder.class_token.device
        features = self._features_by_length[steps]
        chosen = random.integers(len(features.track), size=count)
        moments = features.moments[chosen].to(device, torch.float32)
        track = features.track[chosen].to(device, torch.float32)
        tokens = self.stem.tokens(moments, self.encoder.class_token, self._recipe.dropout)
        logits = self.encoder.head(self.encoder.attend(tokens))
        return self.loss.forward(logits.float(), track)

    def _shard_files(self, cache: Path) -> list[Path]:
        count = math.ceil(self._recipe.scenes / SHARD_SIZE)
        return [cache / f"{number}.safetensors" for number in range(count)]

    @torch.no_grad()
    def _compute_shard(self, composer: SceneComposer, random: np.random.Generator) -> dict[str, Tensor]:
        device = self.encoder.class_token.device
        shard = {}
        for steps, count in SCENES_BY_LENGTH.items():
            waves, tracks = composer.compose_batch(count, steps, random)
            moments = []
            for batch in torch.from_numpy(waves).to(device).split(STEPS_PER_PASS // steps):
                batch_moments, _ = self.stem.features(randomly_equalised(self.front_end(batch), random))
                moments.append(batch_moments)
            shard[f"moments{steps}"] = torch.cat(moments).half().cpu().contiguous()
            shard[f"track{steps}"] = torch.from_numpy(tracks).half()
        return shard

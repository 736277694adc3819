"""Train the ACT encoder with the Whisper stem. The stem is frozen, so each scene is heard once and kept."""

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
from act_training.builtin.train_resnet import colour, fresh_encoder
from act_training.progress import Report, counted
from act_training.schema import WhisperSchedule
from act_training.trainer.objective import Objective
from act_training.trainer.plan import Indices

SHARD = {4: 60, 8: 90, 16: 44, 31: 6}  # scenes of each length, in steps of the tag track
_LAYERS = {
    "attn.proj": "self_attn.out_proj",
    "norm1": "self_attn_layer_norm",
    "norm2": "final_layer_norm",
    "mlp.fc1": "fc1",
    "mlp.fc2": "fc2",
}


class Heard(NamedTuple):
    moments: Tensor  # [scenes, channels, steps]
    track: Tensor  # [scenes, steps, classes]


class HeardObjective(Objective):
    """It draws from the scenes that were heard, so a batch's indices tell it only how many."""

    examples = 10_000

    def __init__(self, config: ActConfig, recipe: WhisperSchedule, loss: TaggingLoss) -> None:
        super().__init__()
        torch.manual_seed(recipe.seed)
        self.encoder, self.front_end, self.loss = fresh_encoder(config), LogMel(config.mel), loss
        self._recipe, self._heard = recipe, dict[int, Heard]()

    @property
    def stem(self) -> WhisperStem:
        return cast(WhisperStem, self.encoder.stem)

    def start_stem(self, name: str) -> None:
        published = load_file(hf_hub_download(name, "model.safetensors"))
        weights = {key.removeprefix("model.encoder."): value for key, value in published.items()}
        for kind in ("weight", "bias"):
            for conv in ("conv1", "conv2"):
                self.stem.get_parameter(f"{conv}.{kind}").copy_(weights[f"{conv}.{kind}"])
            for depth, block in enumerate(self.stem.blocks):
                for ours, theirs in _LAYERS.items():
                    block.get_parameter(f"{ours}.{kind}").copy_(weights[f"layers.{depth}.{theirs}.{kind}"])
                no_bias = torch.zeros(self.stem.width)  # Whisper's keys have none
                parts = [
                    weights.get(f"layers.{depth}.self_attn.{part}_proj.{kind}", no_bias) for part in "qkv"
                ]
                block.get_parameter(f"attn.qkv.{kind}").copy_(torch.cat(parts))

    def hear(self, composer: SceneComposer, cache: Path, report: Report) -> None:
        """A shard that is in `cache` is not heard again."""
        cache.mkdir(parents=True, exist_ok=True)
        files = self._files(cache)
        for number, file in enumerate(counted(files, len(files), "Listening with Whisper", report)):
            if not file.exists():
                with staged(file, durable=False) as partial:
                    save_file(
                        self._shard(composer, np.random.default_rng([self._recipe.seed, number])), partial
                    )

    def recall(self, cache: Path) -> None:
        shards = list(map(load_file, self._files(cache)))
        for steps in SHARD:
            fields = (torch.cat([shard.pop(f"{name}{steps}") for shard in shards]) for name in Heard._fields)
            self._heard[steps] = Heard(*fields)

    def _files(self, cache: Path) -> list[Path]:
        return [
            cache / f"{shard}.safetensors" for shard in range(-(-self._recipe.scenes // sum(SHARD.values())))
        ]

    @torch.no_grad()
    def _shard(self, composer: SceneComposer, random: np.random.Generator) -> dict[str, Tensor]:
        shard, device = {}, self.encoder.class_token.device
        for steps, count in SHARD.items():
            scenes = [composer.compose(steps, random) for _ in range(count)]
            waves = torch.from_numpy(np.stack([scene.wave for scene in scenes])).to(device)
            moments = [
                self.stem.features(colour(self.front_end(few), random))[0]
                for few in waves.split(128 // steps)
            ]
            shard[f"moments{steps}"] = torch.cat(moments).half().cpu().contiguous()
            shard[f"track{steps}"] = torch.from_numpy(np.stack([scene.track for scene in scenes])).half()
        return shard

    def forward(self, batch: Indices, random: np.random.Generator) -> Tensor:
        device, losses = self.encoder.class_token.device, []
        counts = {steps: max(2, len(batch) * count // sum(SHARD.values())) for steps, count in SHARD.items()}
        for steps, count in counts.items():
            chosen = random.integers(len(self._heard[steps].track), size=count)
            moments, track = (field[chosen].to(device, torch.float32) for field in self._heard[steps])
            tokens = self.stem.tokens(moments, self.encoder.class_token, self._recipe.dropout)
            losses.append(count * self.loss(self.encoder.head(self.encoder.attend(tokens)).float(), track))
        return torch.stack(losses).sum() * len(batch) / sum(counts.values())

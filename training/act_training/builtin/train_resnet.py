"""Train the ACT encoder with the ResNet stem, all of it, on scenes composed as it goes."""

import numpy as np
import timm
import torch
from torch import Tensor
from torch.nn import functional

from act_core.models.config import ActConfig
from act_core.models.encoder import ActEncoder
from act_core.models.frontends import LogMel
from act_core.ontology import audioset
from act_training.builtin.sound.scenes import SceneComposer
from act_training.builtin.tagging_loss import TaggingLoss
from act_training.trainer.objective import Objective
from act_training.trainer.plan import Indices

# Each step's scenes, as their lengths in steps of the tag track. A step takes some of every length.
SCENE_STEPS = {4: 0.3125, 8: 0.375, 16: 0.3125}
LONG_STEPS, LONG_SHARE = 31, 0.2  # now and then, the longest are half as many and a whole window long


def fresh_encoder(config: ActConfig) -> ActEncoder:
    encoder = ActEncoder(config, len(audioset()))
    torch.nn.init.constant_(encoder.head.bias, -6)  # nearly every class is absent from any one clip
    for block in encoder.blocks:  # they start as the identity, so the stem learns from the first step
        for name in ("attn.proj", "mlp.fc2"):
            torch.nn.init.zeros_(block.get_parameter(f"{name}.weight"))
    return encoder


class SceneObjective(Objective):
    """It composes its own scenes, so a batch's indices tell it only how many."""

    examples = 10_000

    def __init__(self, config: ActConfig, composer: SceneComposer, loss: TaggingLoss, seed: int) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.encoder, self.front_end = fresh_encoder(config), LogMel(config.mel)
        self._composer, self.loss = composer, loss

    def start_stem(self, name: str) -> None:
        start = timm.create_model(name, pretrained=True, in_chans=1, num_classes=0)
        self.encoder.get_submodule("stem.resnet").load_state_dict(start.state_dict())

    def freeze_first_stage(self) -> None:
        """It has soon learnt what it will, and it costs a quarter of each step."""
        for name in ("mel_norm", "stem.resnet.conv1", "stem.resnet.bn1", "stem.resnet.layer1"):
            self.encoder.get_submodule(name).requires_grad_(False)

    def forward(self, batch: Indices, random: np.random.Generator) -> Tensor:
        device = self.encoder.class_token.device
        counts = {steps: max(2, round(share * len(batch))) for steps, share in SCENE_STEPS.items()}
        if random.random() < LONG_SHARE:
            counts[LONG_STEPS] = max(2, counts.pop(max(counts)) // 2)
        losses = []
        for steps, count in counts.items():
            scenes = [self._composer.compose(steps, random) for _ in range(count)]
            waves = torch.from_numpy(np.stack([scene.wave for scene in scenes])).to(device)
            track = torch.from_numpy(np.stack([scene.track for scene in scenes])).to(device)
            with torch.autocast(device.type, enabled=False):
                log_mel = self.front_end(waves)
            losses.append(
                count * self.loss(self.encoder(_mask(colour(log_mel, random), random)).float(), track)
            )
        return torch.stack(losses).sum() * len(batch) / sum(counts.values())


def colour(log_mel: Tensor, random: np.random.Generator) -> Tensor:
    """Random equalisation."""
    knots = torch.from_numpy(random.normal(0, 3, (len(log_mel), 1, 6))).to(log_mel)
    return log_mel + functional.interpolate(knots, log_mel.shape[1], mode="linear", align_corners=True).mT


def _mask(log_mel: Tensor, random: np.random.Generator) -> Tensor:
    """SpecAugment's masks."""
    _, mels, frames = log_mel.shape
    for clip in log_mel:
        if random.random() < 0.5:
            mean, band, frame = clip.mean(), random.integers(mels), random.integers(frames)
            clip[band : band + random.integers(mels // 6)] = mean
            clip[:, frame : frame + random.integers(frames // 8)] = mean
    return log_mel

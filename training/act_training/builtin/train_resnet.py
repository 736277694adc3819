"""Train the ACT encoder with the ResNet stem, end to end, on scenes that are mixed for each step."""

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
from act_training.trainer.objective import GENERATED_EXAMPLE_COUNT, Objective
from act_training.trainer.plan import Indices

# The share of a batch for each length of scene. Lengths are in steps of the tag track.
SHARE_BY_LENGTH = {4: 0.3125, 8: 0.375, 16: 0.3125}
WHOLE_WINDOW_STEPS = 31
WHOLE_WINDOW_SHARE = 0.2  # of batches swap their longest scenes for half as many whole windows
EQUALISER_BANDS = 6
EQUALISER_SPREAD_DB = 3


def new_encoder(config: ActConfig) -> ActEncoder:
    encoder = ActEncoder(config, len(audioset()))
    torch.nn.init.constant_(encoder.head.bias, -6)  # nearly every class is absent from any one clip
    for block in encoder.blocks:  # they start as the identity, so the stem learns from the first step
        for name in ("attn.proj", "mlp.fc2"):
            torch.nn.init.zeros_(block.get_parameter(f"{name}.weight"))
    return encoder


class ResNetObjective(Objective):
    example_count = GENERATED_EXAMPLE_COUNT

    def __init__(self, config: ActConfig, composer: SceneComposer, loss: TaggingLoss, seed: int) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.encoder = new_encoder(config)
        self.front_end = LogMel(config.mel)
        self.loss = loss
        self._composer = composer

    def load_pretrained_stem(self, name: str) -> None:
        pretrained = timm.create_model(name, pretrained=True, in_chans=1, num_classes=0)
        self.encoder.get_submodule("stem.resnet").load_state_dict(pretrained.state_dict())

    def freeze_first_stage(self) -> None:
        """It converges early, and it takes a quarter of each step's time."""
        for name in ("mel_norm", "stem.resnet.conv1", "stem.resnet.bn1", "stem.resnet.layer1"):
            self.encoder.get_submodule(name).requires_grad_(False)

    def forward(self, batch: Indices, random: np.random.Generator) -> Tensor:
        counts = {steps: max(2, round(share * len(batch))) for steps, share in SHARE_BY_LENGTH.items()}
        if random.random() < WHOLE_WINDOW_SHARE:
            longest_count = counts.pop(max(counts))
            counts[WHOLE_WINDOW_STEPS] = max(2, longest_count // 2)
        losses = [count * self._mean_loss(count, steps, random) for steps, count in counts.items()]
        return torch.stack(losses).sum() * len(batch) / sum(counts.values())

    def _mean_loss(self, count: int, steps: int, random: np.random.Generator) -> Tensor:
        device = self.encoder.class_token.device
        waves, tracks = self._composer.compose_batch(count, steps, random)
        with torch.autocast(device.type, enabled=False):
            log_mel = self.front_end(torch.from_numpy(waves).to(device))
        augmented = _spec_augment(randomly_equalised(log_mel, random), random)
        return self.loss.forward(self.encoder(augmented).float(), torch.from_numpy(tracks).to(device))


def randomly_equalised(log_mel: Tensor, random: np.random.Generator) -> Tensor:
    clips, mels, _ = log_mel.shape
    band_gains_db = torch.from_numpy(random.normal(0, EQUALISER_SPREAD_DB, (clips, 1, EQUALISER_BANDS)))
    gains_db = functional.interpolate(band_gains_db.to(log_mel), mels, mode="linear", align_corners=True)
    return log_mel + gains_db.mT


def _spec_augment(log_mel: Tensor, random: np.random.Generator) -> Tensor:
    """In half of the clips, set one stripe of bands and one of frames to the clip's mean, in place."""
    _, mels, frames = log_mel.shape
    for clip in log_mel:
        if random.random() < 0.5:
            mean = clip.mean()
            band = random.integers(mels)
            frame = random.integers(frames)
            clip[band : band + random.integers(mels // 6)] = mean
            clip[:, frame : frame + random.integers(frames // 8)] = mean
    return log_mel

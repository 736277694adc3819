"""Train an ACT encoder with a ResNet stem to tag composed scenes."""

from pathlib import Path

import numpy as np
import timm
import torch
from torch import Tensor
from torch.nn import functional

from act_core.classes import audioset_classes
from act_core.errors import cause_of
from act_core.models.config import ActConfig
from act_core.models.encoder import ActEncoder
from act_core.models.frontends import LogMel
from act_training.builtin.scenes import SceneComposer
from act_training.data.check import read_wave
from act_training.data.corpus import read_clips
from act_training.errors import TrainingError
from act_training.progress import Report, counted
from act_training.schema import BuiltinTagger
from act_training.trainer.objective import Objective
from act_training.trainer.plan import Indices

# Scenes of 1.3 to 10 s, as steps of the tag track, and how often each is drawn.
SCENE_STEPS = {4: 0.12, 8: 0.38, 16: 0.42, 31: 0.08}


class SceneObjective(Objective):
    """It composes its own scenes, so a batch's indices tell it only how many."""

    def __init__(self, config: ActConfig, recipe: BuiltinTagger, corpus: Path, report: Report) -> None:
        super().__init__()
        torch.manual_seed(recipe.seed)
        self._recipe, self.encoder = recipe, ActEncoder(config, len(audioset_classes()))
        torch.nn.init.constant_(self.encoder.head.bias, -6)  # nearly every class is absent from any one clip
        for (
            block
        ) in self.encoder.blocks:  # they start as the identity, so the stem learns from the first step
            for name in ("attn.proj", "mlp.fc2"):
                torch.nn.init.zeros_(block.get_parameter(f"{name}.weight"))
        self.encoder.to(memory_format=torch.channels_last)
        self.front_end = LogMel(config.mel)

        clips = [clip for clip in read_clips(corpus, "train") if clip.labels]
        read = (read_wave(clip.path, config.mel.rate_hz, seconds=60) for clip in clips)
        self.waves = list(counted(read, len(clips), "Reading the clips", report))
        self._composer, self.examples = SceneComposer(self.waves, [clip.labels for clip in clips]), len(clips)

    def start_stem(self) -> None:
        if name := self._recipe.pretrained_stem:
            try:
                start = timm.create_model(name, pretrained=True, in_chans=1, num_classes=0)
                self.encoder.get_submodule("stem.resnet").load_state_dict(start.state_dict())
            except (
                Exception
            ) as error:  # the hub's client raises its transport's errors, which vary by release
                raise TrainingError(
                    f"tagger.pretrained_stem = {name}: {cause_of(error).splitlines()[0]}"
                ) from error

    def forward(self, batch: Indices, random: np.random.Generator) -> Tensor:
        steps, device = (
            int(random.choice(list(SCENE_STEPS), p=list(SCENE_STEPS.values()))),
            self.encoder.class_token.device,
        )
        scenes = [self._composer.compose(steps, random) for _ in (batch if steps <= 16 else batch[::2])]
        with torch.autocast(device.type, enabled=False):
            log_mel = self.front_end(torch.from_numpy(np.stack([scene.wave for scene in scenes])).to(device))
        track = torch.from_numpy(np.stack([scene.track for scene in scenes])).to(device)
        return len(batch) * tagging_loss(self.encoder(_colour_and_mask(log_mel, random)), track)


def tagging_loss(logits: Tensor, track: Tensor) -> Tensor:
    """Cross-entropy on the class token and on the track, from logits [batch, 1 + steps, classes]."""
    present = track.amax(1)
    clip = functional.binary_cross_entropy_with_logits(logits[:, 0], present, reduction="none")
    steps = functional.binary_cross_entropy_with_logits(logits[:, 1:], track, reduction="none")
    # Binary losses keep the scores probabilities; a softmax teaches which class leads, in far fewer steps.
    named = (present == 1).float()
    ranking = functional.cross_entropy(logits[:, 0], named / named.sum(1, keepdim=True))
    return 0.4 * clip.sum(-1).mean() + 0.3 * steps.sum(-1).mean() + ranking


def _colour_and_mask(log_mel: Tensor, random: np.random.Generator) -> Tensor:
    """Random equalisation, a telephone's bandwidth now and then, and SpecAugment's masks."""
    clips, mels, frames = log_mel.shape
    knots = 3 * torch.randn(clips, 1, 6, device=log_mel.device)
    log_mel = log_mel + functional.interpolate(knots, mels, mode="linear", align_corners=True).transpose(1, 2)
    for clip in log_mel:
        if random.random() < 0.1:
            clip[random.integers(int(0.72 * mels), mels) :] = clip.max() - 80
        if random.random() < 0.5:
            mean, band, frame = clip.mean(), random.integers(mels), random.integers(frames)
            clip[band : band + random.integers(mels // 8)] = mean
            clip[:, frame : frame + random.integers(frames // 10)] = mean
    return log_mel

"""Train an ACT encoder with a ResNet stem to tag composed scenes."""

import logging
from pathlib import Path

import numpy as np
import soundfile
import timm
import torch
from torch import Tensor
from torch.nn import functional

from act_core.classes import audioset_classes
from act_core.models.config import ActConfig
from act_core.models.encoder import ActEncoder
from act_core.models.frontends import LogMel
from act_training.corpus import read_clips
from act_training.loop import Schedule, fit
from act_training.scenes import SceneComposer

# Scenes of 1.3 to 10 s, as steps of the tag track, and how often each is drawn.
SCENE_STEPS = {4: 0.12, 8: 0.38, 16: 0.42, 31: 0.08}
log = logging.getLogger(__name__)


class TaggerRecipe(Schedule):
    pretrained_stem: str | None = None  # a timm name


def train_tagger(
    config: ActConfig, recipe: TaggerRecipe, corpus: Path, checkpoint: Path, device: torch.device
) -> ActEncoder:
    torch.manual_seed(recipe.seed)
    encoder = ActEncoder(config, len(audioset_classes()))
    torch.nn.init.constant_(encoder.head.bias, -6)  # nearly every class is absent from any one clip
    for block in encoder.blocks:  # the blocks start as the identity, so the stem learns from the first step
        for name in ("attn.proj", "mlp.fc2"):
            torch.nn.init.zeros_(block.get_parameter(f"{name}.weight"))
    if recipe.pretrained_stem and not checkpoint.exists():
        start = timm.create_model(recipe.pretrained_stem, pretrained=True, in_chans=1, num_classes=0)
        encoder.get_submodule("stem.resnet").load_state_dict(start.state_dict())
    encoder.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    front_end = LogMel(config.mel).to(device)

    clips = [clip for clip in read_clips(corpus, "train") if clip.labels]
    log.info("reading %d clips", len(clips))
    waves = [soundfile.read(clip.path, dtype="float32")[0] for clip in clips]
    composer = SceneComposer(waves, [clip.labels for clip in clips])

    def batch_loss(random: np.random.Generator) -> Tensor:
        steps = int(random.choice(list(SCENE_STEPS), p=list(SCENE_STEPS.values())))
        size = recipe.batch_size if steps <= 16 else recipe.batch_size // 2
        scenes = [composer.compose(steps, random) for _ in range(size)]
        log_mel = front_end(torch.from_numpy(np.stack([scene.wave for scene in scenes])).to(device))
        track = torch.from_numpy(np.stack([scene.track for scene in scenes])).to(device)
        return tagging_loss(encoder(_colour_and_mask(log_mel, random)), track)

    fit(encoder, batch_loss, recipe, checkpoint)
    return encoder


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

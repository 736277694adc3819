"""Tags to show the decoder: those of the examples, and imagined ones that keep its old captions alive."""

from collections.abc import Sequence
from random import Random

from torch import Tensor

from act_core.classes import audioset_classes
from act_core.models.bridges import MAX_SOUNDS, MIN_SCORE, Sound, TagBridge
from act_core.models.decoder import Memory
from act_core.models.model import Writer
from act_training.builtin.mishearing import Mishearing
from act_training.builtin.stories import compose_story

Prompt = list[Sound]

PATCHES = 24  # for the paper's bridge, which has no positions and so takes any number


def prompt_of(scores: Tensor, random: Random) -> Prompt:
    """Each sound at any time, since an example's timing says nothing of its wording."""
    best = scores.topk(MAX_SOUNDS)
    return strongest([Sound(int(c), float(s), any_time(random)) for s, c in zip(*best, strict=True)])


def any_time(random: Random) -> tuple[float, float]:
    return 0.5 * random.random() ** 3, 1 - 0.5 * random.random() ** 3


def strongest(sounds: Sequence[Sound]) -> Prompt:
    first, *others = sorted(sounds, key=lambda sound: -sound.score)[:MAX_SOUNDS]
    return [first, *(sound for sound in others if sound.score >= MIN_SCORE)]


def imagine(count: int, classes: int, random: Random) -> list[Prompt]:
    """What a tagger might report of one or two sounds. Those taught earlier are a good share of them."""
    known, mishear, prompts = len(audioset_classes()), Mishearing([]), []
    for _ in range(count):
        story = compose_story(
            random.sample(range(known), random.choice([1, 1, 2])), random, in_sequence=random.random() < 0.2
        )
        sounds = mishear(story, random)
        if classes > known and random.random() < 0.25:
            sounds.append(Sound(random.randrange(known, classes), random.uniform(0.5, 1), any_time(random)))
        prompts.append(strongest(sounds))
    return prompts


def memory_of(prompts: Sequence[Prompt], writer: Writer, floor: Tensor) -> Memory:
    """`floor` has the score of each class when it is absent."""
    if isinstance(writer.bridge, TagBridge):
        return writer.bridge.forward(prompts)
    scores = floor[: writer.bridge.project.in_features].repeat(len(prompts), 1 + PATCHES, 1)
    for clip, sounds in zip(scores, prompts, strict=True):
        for index, score, span in sounds:
            start, end = (1 + round(PATCHES * time) for time in span or (0, 1))
            clip[0, index] = clip[start : end + 1, index] = score
    return writer.bridge.forward(scores.logit(eps=1e-6).to(writer.bridge.project.weight.device))

"""Tags to show the decoder: those of the examples, and imagined ones that keep its old captions alive."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from torch import Tensor

from act_core.captioning.selection import Selector
from act_core.models.bridges import Sound, TagBridge
from act_core.models.decoder import Memory
from act_core.models.writer import CaptionWriter
from act_core.ontology import ClassId, audioset
from act_core.tagging.scores import ClassScores

Prompt = list[Sound]  # a tagger's best tags, strongest first

TAGS = 10
PATCHES = 24  # for the paper's bridge, which has no positions and so takes any number


def prompt_of(scores: Tensor, class_ids: Sequence[ClassId], random: Random) -> Prompt:
    """Each sound at any time, since an example's timing says nothing of its wording."""
    return [Sound(class_ids[c], float(s), any_time(random)) for s, c in zip(*scores.topk(TAGS), strict=True)]


def any_time(random: Random) -> tuple[float, float]:
    return 0.5 * random.random() ** 3, 1 - 0.5 * random.random() ** 3


def strongest(sounds: Sequence[Sound]) -> Prompt:
    return sorted(sounds, key=lambda sound: -sound.score)[:TAGS]


def imagine(count: int, class_ids: Sequence[ClassId], random: Random) -> list[Prompt]:
    """What a tagger might report of a few sounds. Those taught earlier are a good share of them."""
    known, prompts = len(audioset()), []
    for _ in range(count):
        heard = random.sample(range(known), random.choice([1, 1, 2, 2, 3]))
        if len(class_ids) > known and random.random() < 0.25:
            heard[0] = random.randrange(known, len(class_ids))
        in_turn = random.random() < 0.2
        spans = [
            (n / len(heard), (n + 1) / len(heard)) if in_turn else any_time(random) for n in range(len(heard))
        ]
        prompts.append(
            strongest(
                [
                    Sound(class_ids[c], random.uniform(0.3, 1), span)
                    for c, span in zip(heard, spans, strict=True)
                ]
            )
        )
    return prompts


class Prompter(NamedTuple):
    """Gives prompts to a writer as the engine would give it a tagger's findings."""

    writer: CaptionWriter
    selector: Selector
    floor: Tensor  # each class's score when it is absent

    def sounds(self, prompts: Sequence[Prompt]) -> list[list[Sound]]:
        return list(map(self._select, prompts)) if isinstance(self.writer.bridge, TagBridge) else []

    def memory(self, prompts: Sequence[Prompt]) -> Memory:
        bridge = self.writer.bridge
        if isinstance(bridge, TagBridge):
            return bridge.forward(self.sounds(prompts))
        scores = self.floor.repeat(len(prompts), 1 + PATCHES, 1)
        for clip, sounds in zip(scores, prompts, strict=True):
            for class_id, score, span in sounds:
                index = self.writer.class_ids.index(class_id)
                start, end = (1 + round(PATCHES * time) for time in span or (0, 1))
                clip[0, index] = clip[start : end + 1, index] = score
        return bridge.forward(scores.logit(eps=1e-6).to(bridge.project.weight.device))

    def _select(self, prompt: Prompt) -> list[Sound]:
        scores = ClassScores.of(self.writer.class_ids, {sound.class_id: sound.score for sound in prompt})
        spans = {sound.class_id: sound.span for sound in prompt}
        return self.selector.timed_sounds(scores, lambda choice: spans.get(choice.class_id, (0, 1)))

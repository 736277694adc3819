"""The decoder's input during fine-tuning: the examples' tags, and random tags for replay."""

from collections.abc import Collection, Sequence
from random import Random

import torch
from torch import Tensor

from act_core.captioning.cues import leading_tags
from act_core.models.bridges import Cue, TagBridge, random_other_cues
from act_core.models.decoder import Memory
from act_core.models.writer import CaptionWriter
from act_core.ontology import ClassId, audioset
from act_core.tagging.scores import positions_of

Prompt = list[Cue]  # a tagger's best tags, strongest first

TAGS_PER_PROMPT = 10
PATCHES = 24  # for the paper's bridge, which has no positions and so takes any number
TAUGHT_SHARE = 0.25  # of random prompts have a sound from an earlier fine-tuning
SEQUENCE_SHARE = 0.2  # of random prompts have their sounds one after another


def prompt_of(scores: Tensor, class_ids: Sequence[ClassId], random: Random) -> Prompt:
    """The best tags, at random times: an example's timing says nothing about its wording."""
    best = scores.topk(TAGS_PER_PROMPT)
    return [
        Cue(class_ids[column], score, *random_span(random))
        for score, column in zip(best.values.tolist(), best.indices.tolist(), strict=True)
    ]


def random_span(random: Random) -> tuple[float, float]:
    """Usually most of the clip."""
    start = 0.5 * random.random() ** 3
    end = 1 - 0.5 * random.random() ** 3
    return start, end


def strongest(sounds: Sequence[Cue]) -> Prompt:
    return sorted(sounds, key=lambda sound: -sound.score)[:TAGS_PER_PROMPT]


def random_prompt(class_ids: Sequence[ClassId], random: Random) -> Prompt:
    """One to three sounds, as a tagger might report them. `class_ids` begins with AudioSet's."""
    audioset_ids = class_ids[: len(audioset())]
    later_ids = class_ids[len(audioset()) :]
    count = random.choice([1, 1, 2, 2, 3])
    chosen = random.sample(audioset_ids, count)
    if later_ids and random.random() < TAUGHT_SHARE:
        chosen[0] = random.choice(later_ids)
    if random.random() < SEQUENCE_SHARE:
        spans = [(place / count, (place + 1) / count) for place in range(count)]
    else:
        spans = [random_span(random) for _ in chosen]
    return strongest(
        [Cue(class_id, random.uniform(0.3, 1), *span) for class_id, span in zip(chosen, spans, strict=True)]
    )


class PromptEncoder:
    """Turns prompts into a writer's memory, as the pipeline does with a tagger's output."""

    def __init__(self, writer: CaptionWriter, taught_ids: Collection[ClassId], absent_scores: Tensor) -> None:
        """`absent_scores` has the score of each of the writer's classes when a prompt lacks it."""
        self.writer = writer
        self._taught_ids = taught_ids
        self._absent_scores = absent_scores

    def memory(self, prompts: Sequence[Prompt]) -> Memory:
        bridge = self.writer.bridge
        if isinstance(bridge, TagBridge):
            return bridge.forward([self._cues(prompt) for prompt in prompts])
        scores = torch.stack([self._patch_scores(prompt) for prompt in prompts])
        return bridge.forward(scores.logit(eps=1e-6).to(bridge.project.weight.device))

    def _cues(self, prompt: Prompt) -> list[Cue]:
        by_name = {cue.name: cue for cue in prompt}
        tags = leading_tags({cue.name: cue.score for cue in prompt}, self._taught_ids)
        cues = [by_name[name]._replace(score=score) for name, score in tags.items()]
        if tags.keys().isdisjoint(self._taught_ids):
            # The same each time, so that the old writer and the new one read the same cues.
            cues += random_other_cues(self.writer.config.cues, Random(cues[0].score))
        return cues

    def _patch_scores(self, prompt: Prompt) -> Tensor:
        """[1 + patches, classes]: the class token's scores, and then each patch's."""
        columns = positions_of(self.writer.class_ids)
        scores = self._absent_scores.repeat(1 + PATCHES, 1)
        for sound in prompt:
            first, last = (1 + round(PATCHES * time) for time in (sound.onset, sound.offset))
            scores[0, columns[sound.name]] = sound.score
            scores[first : last + 1, columns[sound.name]] = sound.score
        return scores

"""The decoder's input during fine-tuning: the examples' cues, and random ones for replay."""

from collections.abc import Collection, Sequence
from itertools import cycle
from random import Random

import torch
from torch import Tensor

from act_core.captioning.cues import leading_tags
from act_core.models.bridges import LENGTH, Cue, TagBridge, random_other_cues
from act_core.models.decoder import Memory
from act_core.models.writer import CaptionWriter
from act_core.ontology import ClassId, Ontology, audioset
from act_core.tagging.scores import positions_of

Prompt = list[Cue]  # the leading tag comes first

SCORE_JITTER = 0.25
MISSED_SHARE = 0.2
MAX_FAINT_GUESSES = 6
PATCHES = 24  # for the paper's bridge, which has no positions and so takes any number
TAUGHT_SHARE = 0.25  # of random prompts have a sound from an earlier fine-tuning
SEQUENCE_SHARE = 0.2  # of random prompts have their sounds one after another


def varied(prompt: Prompt, random: Random) -> Prompt:
    """As the tagger might hear another recording of the same: the scores differ, and some cues are missed."""
    first, *others = (cue._replace(score=_jittered(cue.score, random)) for cue in prompt)
    return [first, *(cue for cue in others if random.random() >= MISSED_SHARE or cue.name.startswith(LENGTH))]


def _jittered(score: float, random: Random) -> float:
    return float(score ** random.lognormvariate(0, SCORE_JITTER))


def random_span(random: Random) -> tuple[float, float]:
    """Usually most of the clip."""
    start = 0.5 * random.random() ** 3
    end = 1 - 0.5 * random.random() ** 3
    return start, end


def random_prompts(ontology: Ontology, other_cues: Sequence[str], count: int, random: Random) -> list[Prompt]:
    """One to three sounds each, as a tagger might report them. Every class leads about equally often."""
    taught_ids = ontology.ids[len(audioset()) :]
    leaders = cycle(random.sample(audioset().ids, len(audioset())))
    prompts = []
    for _ in range(count):
        is_taught = taught_ids and random.random() < TAUGHT_SHARE
        leader = random.choice(taught_ids) if is_taught else next(leaders)
        tags = _random_tags(leader, ontology, random)
        prompts.append(tags + (random_other_cues(other_cues, random) if other_cues else []))
    return prompts


def _random_tags(leader: ClassId, ontology: Ontology, random: Random) -> Prompt:
    heard = [leader, *random.sample(audioset().ids, random.choice([0, 0, 0, 1, 1, 2]))]
    is_sequence = random.random() < SEQUENCE_SHARE
    best = random.uniform(0.3, 1)
    tags: dict[ClassId, Cue] = {}
    for place, class_id in enumerate(heard):
        span = (place / len(heard), (place + 1) / len(heard)) if is_sequence else random_span(random)
        score = best * random.uniform(0.4, 1) if place else best
        tags.setdefault(class_id, Cue(class_id, score, *span))
        for ancestor in ontology.ancestors(class_id):
            tags.setdefault(ancestor, Cue(ancestor, min(1, score * random.uniform(0.3, 1.1)), *span))
    for guess in random.sample(audioset().ids, random.randint(0, MAX_FAINT_GUESSES)):
        tags.setdefault(guess, Cue(guess, 0.25 * best * random.random(), *random_span(random)))
    return list(tags.values())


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
            return bridge.forward([bridge.known(self._cues(prompt)) for prompt in prompts])
        scores = torch.stack([self._patch_scores(prompt) for prompt in prompts])
        return bridge.forward(scores.logit(eps=1e-6).to(bridge.project.weight.device))

    def _cues(self, prompt: Prompt) -> list[Cue]:
        is_class = positions_of(self.writer.class_ids)
        by_name = {cue.name: cue for cue in prompt if cue.name in is_class}
        tags = leading_tags({name: cue.score for name, cue in by_name.items()}, self._taught_ids)
        cues = [by_name[name]._replace(score=score) for name, score in tags.items()]
        if tags.keys().isdisjoint(self._taught_ids):
            cues += [cue for cue in prompt if cue.name not in is_class]
        return cues

    def _patch_scores(self, prompt: Prompt) -> Tensor:
        """[1 + patches, classes]: the class token's scores, and then each patch's."""
        columns = positions_of(self.writer.class_ids)
        scores = self._absent_scores.repeat(1 + PATCHES, 1)
        for sound in (cue for cue in prompt if cue.name in columns):
            first, last = (1 + round(PATCHES * time) for time in (sound.onset, sound.offset))
            scores[0, columns[sound.name]] = sound.score
            scores[first : last + 1, columns[sound.name]] = sound.score
        return scores

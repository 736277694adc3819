"""Train the decoder on the new captions. Replaying its old ones keeps it from forgetting other sounds."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from act_core.models.bridges import Cue
from act_core.ontology import ClassId
from act_core.tagging.taught.head import ABSENT_SCORE, NAMED_FROM
from act_training.finetune.prompts import Prompt, PromptEncoder, random_span, varied
from act_training.trainer.distributed import ProcessGroup
from act_training.trainer.objective import Objective, python_random
from act_training.trainer.plan import Indices
from act_training.trainer.teacher_forcing import IGNORED, pad, target_count, word_loss

NEW_SHARE = 1 / 3  # of each batch; the rest is replay
OTHER_TAGS_SHARE = 0.25  # of a new sound's examples get another prompt's tags beside their class
DISTRACTOR_SHARE = 0.5
REWRITTEN_WEIGHT = 2
VALIDATION_SCORE = 0.9


class CaptionedPrompt(NamedTuple):
    prompt: Prompt  # of the old model's cues
    tokens: list[int]
    class_id: ClassId | None = None  # the new sound that it is, which is added to the prompt
    is_rewritten: bool = False  # for a replay: whether the tokens differ from the old decoder's


class FineTuningObjective(Objective):
    def __init__(
        self,
        new: PromptEncoder,
        old: PromptEncoder,
        *,
        examples: Sequence[CaptionedPrompt],
        replays: Sequence[CaptionedPrompt],
        held_out: Sequence[CaptionedPrompt],
    ) -> None:
        super().__init__()
        self.writer = new.writer
        self.example_count = len(replays)
        self._new = new
        self._old = old
        self._replays = replays
        self._held_out = held_out
        self._by_class: dict[ClassId | None, list[CaptionedPrompt]] = {}
        for example in examples:
            self._by_class.setdefault(example.class_id, []).append(example)
        self._new_class_ids = list(filter(None, self._by_class))
        # The new sounds are drawn equally often, and free captions as often as all of those together.
        free = [None] * max(1, len(self._new_class_ids)) if None in self._by_class else []
        self._kinds: list[ClassId | None] = [*self._new_class_ids, *free]

    def forward(self, batch: Indices, random: np.random.Generator) -> Tensor:
        sampler = python_random(random)
        new_count = max(1, round(NEW_SHARE * len(batch)))
        examples = [self._sample_example(sampler) for _ in range(new_count)]
        replays = [self._replays[index] for index in batch[new_count:]] or self._replays[:1]
        loss = self._caption_loss(examples)
        if rewritten := [replay for replay in replays if replay.is_rewritten]:
            loss = loss + REWRITTEN_WEIGHT * self._caption_loss(rewritten)
        if kept := [replay for replay in replays if not replay.is_rewritten]:
            loss = loss + self._distillation_loss(kept, sampler)
        return len(batch) * loss

    def validate(self, processes: ProcessGroup) -> dict[str, float]:
        held_out = [
            one._replace(prompt=[Cue(one.class_id, VALIDATION_SCORE), *one.prompt]) if one.class_id else one
            for one in self._held_out
        ]
        return {"validation_loss": self._caption_loss(held_out).item()} if held_out else {}

    def _sample_example(self, random: Random) -> CaptionedPrompt:
        class_id = random.choice(self._kinds)
        example = random.choice(self._by_class[class_id])
        if class_id is None:
            return example._replace(prompt=varied(example.prompt, random))
        # In another recording the old tags will differ, so the new one must be enough.
        old_tags = (random.choice(self._replays) if random.random() < OTHER_TAGS_SHARE else example).prompt
        # The paper's bridge reads logits, so scores near 1 must be as common as those near the threshold.
        doubt = NAMED_FROM * (ABSENT_SCORE / NAMED_FROM) ** random.random()
        new_tag = Cue(class_id, 1 - doubt, *random_span(random))
        distractors = self._distractors(random, max_score=1 - new_tag.score, other_than=class_id)
        return example._replace(prompt=[new_tag, *old_tags, *distractors])

    def _distractors(self, random: Random, *, max_score: float, other_than: ClassId | None = None) -> Prompt:
        """Nothing, or a new class whose score is too low for it to be named."""
        others = [class_id for class_id in self._new_class_ids if class_id != other_than]
        if not others or random.random() >= DISTRACTOR_SHARE:
            return []
        return [Cue(random.choice(others), max_score * random.random(), *random_span(random))]

    def _caption_loss(self, examples: Sequence[CaptionedPrompt]) -> Tensor:
        memory = self._new.memory([example.prompt for example in examples])
        captions = [example.tokens for example in examples]
        loss, _ = word_loss(self.writer.decoder, memory, captions)
        return loss / target_count(captions)

    def _distillation_loss(self, replays: Sequence[CaptionedPrompt], random: Random) -> Tensor:
        """The KL divergence between the old decoder's next-word distributions and the new one's."""
        tokens = pad([replay.tokens for replay in replays], self.writer.decoder.positions.device)
        inputs = tokens[:, :-1].clamp(min=0)
        is_target = tokens[:, 1:] != IGNORED
        with torch.no_grad():
            old_memory = self._old.memory([replay.prompt for replay in replays])
            old_logits, _ = self._old.writer.decoder(inputs, old_memory)
        prompts = [replay.prompt + self._distractors(random, max_score=NAMED_FROM) for replay in replays]
        new_logits, _ = self.writer.decoder(inputs, self._new.memory(prompts))
        old_word_count = old_logits.shape[-1]
        log_probabilities = new_logits[is_target].log_softmax(-1)[:, :old_word_count]
        return functional.kl_div(log_probabilities, old_logits[is_target].softmax(-1), reduction="batchmean")

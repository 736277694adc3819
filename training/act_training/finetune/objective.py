"""Train the decoder on the new captions. Replaying its old ones keeps it from forgetting other sounds."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from act_core.captioning.writing import write
from act_core.models.bridges import Cue
from act_core.ontology import ClassId
from act_core.options import Options, Style
from act_core.tagging.taught.head import NAMED_FROM
from act_training.batching import batched
from act_training.finetune.prompts import Prompt, PromptEncoder, random_span, strongest
from act_training.progress import Report, with_progress
from act_training.trainer.distributed import ProcessGroup
from act_training.trainer.objective import Objective, python_random
from act_training.trainer.plan import Indices
from act_training.trainer.teacher_forcing import IGNORED, pad, target_count, word_loss

NEW_SHARE = 1 / 3  # of each batch; the rest is replay
OTHER_TAGS_SHARE = 0.25  # of new examples get another prompt's tags beside their new class
DISTRACTOR_SHARE = 0.5
REPLAY_BATCH_SIZE = 50


class CaptionedPrompt(NamedTuple):
    prompt: Prompt
    tokens: list[int]


def style_at(index: int) -> Style:
    """Every fourth caption is a short label."""
    return "label" if index % 4 == 3 else "sentence"


@torch.no_grad()
def generate_replays(old: PromptEncoder, prompts: Sequence[Prompt], report: Report) -> list[CaptionedPrompt]:
    """The old decoder's own captions for these prompts."""
    vocabulary = old.writer.vocabulary
    batches = batched(prompts, REPLAY_BATCH_SIZE)
    replays = []
    for index, batch in enumerate(with_progress(batches, len(batches), "Sampling the old captions", report)):
        options = Options(beam_size=1, style=style_at(index))
        hypotheses = write(old.writer, old.memory(batch), options)
        for prompt, [best] in zip(batch, hypotheses, strict=True):
            tokens = [vocabulary.start_of(options.style), *best.tokens, vocabulary.end]
            replays.append(CaptionedPrompt(prompt, tokens))
    return replays


class FineTuningObjective(Objective):
    def __init__(
        self,
        new: PromptEncoder,
        old: PromptEncoder,
        *,
        examples_by_class: Mapping[ClassId, Sequence[CaptionedPrompt]],
        replays: Sequence[CaptionedPrompt],
        held_out: Sequence[CaptionedPrompt],
    ) -> None:
        """The prompts of `examples_by_class` have only the old tags. Those of `held_out` have all."""
        super().__init__()
        self.writer = new.writer
        self.example_count = len(replays)
        self._new = new
        self._old = old
        self._examples_by_class = examples_by_class
        self._new_class_ids = list(examples_by_class)
        self._replays = replays
        self._held_out = held_out

    def forward(self, batch: Indices, random: np.random.Generator) -> Tensor:
        sampler = python_random(random)
        new_count = max(1, round(NEW_SHARE * len(batch)))
        examples = [self._sample_example(sampler) for _ in range(new_count)]
        replays = [self._replays[index] for index in batch[new_count:]] or self._replays[:1]
        return len(batch) * (self._caption_loss(examples) + self._distillation_loss(replays, sampler))

    def validate(self, processes: ProcessGroup) -> dict[str, float]:
        if not self._held_out:
            return {}
        return {"validation_loss": self._caption_loss(self._held_out).item()}

    def _sample_example(self, random: Random) -> CaptionedPrompt:
        """An example of a new class, with that class added to its tags."""
        class_id = random.choice(self._new_class_ids)
        example = random.choice(self._examples_by_class[class_id])
        old_tags = example.prompt
        # In another recording the old tags will differ, so the new one must be enough.
        if random.random() < OTHER_TAGS_SHARE:
            old_tags = random.choice(self._replays).prompt
        new_tag = Cue(class_id, random.uniform(NAMED_FROM, 1), *random_span(random))
        distractors = self._distractors(random, max_score=1 - new_tag.score, other_than=class_id)
        return CaptionedPrompt(strongest([new_tag, *old_tags[:-1], *distractors]), example.tokens)

    def _distractors(self, random: Random, *, max_score: float, other_than: ClassId | None = None) -> Prompt:
        """Nothing, or a new class whose score is too low for it to be named."""
        class_id = random.choice(self._new_class_ids)
        if class_id == other_than or random.random() >= DISTRACTOR_SHARE:
            return []
        return [Cue(class_id, max_score * random.random(), *random_span(random))]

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
        prompts = [
            strongest(replay.prompt + self._distractors(random, max_score=NAMED_FROM)) for replay in replays
        ]
        new_logits, _ = self.writer.decoder(inputs, self._new.memory(prompts))
        old_word_count = old_logits.shape[-1]
        log_probabilities = new_logits[is_target].log_softmax(-1)[:, :old_word_count]
        return functional.kl_div(log_probabilities, old_logits[is_target].softmax(-1), reduction="batchmean")

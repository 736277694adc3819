"""Train the tag bridge and the decoder on text alone."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from act_core.models.config import DecoderConfig
from act_core.models.writer import CaptionWriter
from act_core.ontology import audioset
from act_training.batching import batched
from act_training.builtin.text.sampler import CaptionSampler, TextExample
from act_training.schema import BuiltinDecoder
from act_training.trainer.objective import GENERATED_EXAMPLE_COUNT, Objective, python_random
from act_training.trainer.plan import Indices
from act_training.trainer.teacher_forcing import IGNORED, pad, word_loss

LENGTH_BUCKETS = 3  # a batch is sorted by length and run in parts, which saves most of the padding


class DecoderObjective(Objective):
    example_count = GENERATED_EXAMPLE_COUNT

    def __init__(self, config: DecoderConfig, recipe: BuiltinDecoder, sampler: CaptionSampler) -> None:
        super().__init__()
        self._attention_weight = recipe.attention_weight
        self._sampler = sampler
        torch.manual_seed(recipe.seed)
        self.writer = CaptionWriter(config, audioset().ids, sampler.vocabulary)
        lexicon = sampler.lexicon.table(self.writer.class_ids, sampler.vocabulary.words)
        self.writer.get_buffer("lexicon").copy_(lexicon)

    def forward(self, batch: Indices, random: np.random.Generator) -> Tensor:
        text_random = python_random(random)
        examples = [self._sampler.sample(text_random) for _ in batch]
        examples.sort(key=lambda example: len(example.caption.words))
        buckets = batched(examples, math.ceil(len(examples) / LENGTH_BUCKETS))
        summed_loss = torch.stack([self._loss(bucket) for bucket in buckets]).sum()
        token_count = sum(len(example.caption.words) + 1 for example in examples)
        return len(batch) * summed_loss / token_count

    def _loss(self, examples: Sequence[TextExample]) -> Tensor:
        captions = [
            self.writer.vocabulary.encode(example.caption.words, example.style) for example in examples
        ]
        memory = self.writer.bridge([example.sounds for example in examples])
        caption_loss, attention = word_loss(self.writer.decoder, memory, captions)
        # A word learns to attend to the sound that it names, so that the window can show where that occurs.
        targets = pad([_attention_targets(example) for example in examples], attention.device)
        log_attention = (attention + 1e-6).log()
        attention_loss = functional.nll_loss(log_attention.flatten(0, 1), targets.flatten(), reduction="sum")
        return caption_loss + self._attention_weight * attention_loss


def _attention_targets(example: TextExample) -> list[int]:
    """For each word and the end token: the memory token of the sound that it names."""
    slots = {sound.class_id: slot for slot, sound in enumerate(example.sounds)}
    targets = [IGNORED] * (len(example.caption.words) + 1)
    for position, class_id in example.caption.class_of_word.items():
        targets[position] = slots.get(class_id, IGNORED)
    return targets

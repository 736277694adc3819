"""Train the tag bridge and the decoder on text alone."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from act_core.models.bridges import TagBridge
from act_core.models.config import DecoderConfig
from act_core.models.writer import CaptionWriter
from act_core.ontology import audioset
from act_core.timeline import FUNCTION_WORDS
from act_training.batching import batched
from act_training.builtin.text.phrases import effect_phrases, phrases
from act_training.builtin.text.sampler import CaptionSampler, TextExample
from act_training.data.corpus import ancestors
from act_training.schema import BuiltinDecoder
from act_training.trainer.objective import GENERATED_EXAMPLE_COUNT, Objective, python_random
from act_training.trainer.plan import Indices
from act_training.trainer.teacher_forcing import word_loss

LENGTH_BUCKETS = 3  # a batch is sorted by length and run in parts, which saves most of the padding


class DecoderObjective(Objective):
    example_count = GENERATED_EXAMPLE_COUNT

    def __init__(self, config: DecoderConfig, recipe: BuiltinDecoder, sampler: CaptionSampler) -> None:
        super().__init__()
        self._attention_weight = recipe.attention_weight
        self._sampler = sampler
        torch.manual_seed(recipe.seed)
        config = config.model_copy(update={"cues": sampler.cues})
        self.writer = CaptionWriter(config, audioset().ids, sampler.vocabulary)
        _start_by_copying(self.writer)

    def forward(self, batch: Indices, random: np.random.Generator) -> Tensor:
        text_random = python_random(random)
        examples = [self._sampler.sample(text_random) for _ in batch]
        examples.sort(key=lambda example: len(example.words))
        buckets = batched(examples, math.ceil(len(examples) / LENGTH_BUCKETS))
        summed_loss = torch.stack([self._loss(bucket) for bucket in buckets]).sum()
        token_count = sum(len(example.words) + 1 for example in examples)
        return len(batch) * summed_loss / token_count

    def _loss(self, examples: Sequence[TextExample]) -> Tensor:
        captions = [self.writer.vocabulary.encode(example.words, example.style) for example in examples]
        memory = self.writer.bridge([example.cues for example in examples])
        caption_loss, attention = word_loss(self.writer.decoder, memory, captions)
        # A word learns to attend to the sound that it names, so that the window can show where that occurs.
        targets = _attention_targets(examples, attention.shape).to(attention.device)
        on_target = (attention * targets).sum(-1)[targets.any(-1)]
        return caption_loss - self._attention_weight * (on_target + 1e-6).log().sum()


@torch.no_grad()
def _start_by_copying(writer: CaptionWriter) -> None:
    """Make attending to a sound favour its words from the first step, which saves most of the training.

    A sound starts as the sum of its words, and what attention reads passes unchanged to the output.
    """
    bridge, decoder = writer.bridge, writer.decoder
    assert isinstance(bridge, TagBridge)
    width = writer.config.width
    decoder.output.weight.copy_(decoder.embedding.weight * 0.7)
    for name, entry in (phrases() | effect_phrases()).items():
        if name in bridge.rows:
            words = set(f"{entry.clauses[0]} {entry.noun or ''} {entry.label}".split()) - FUNCTION_WORDS
            vectors = decoder.embedding.weight[sorted(writer.vocabulary.known(words))]
            row = bridge.embedding.weight[bridge.rows[name]]
            row.copy_(0.5 * row + vectors.sum(0) * math.sqrt(width / len(vectors)))
    decoder.embedding.weight.normal_(std=width**-0.5)  # or each word would predict itself
    for layer in decoder.layers:
        layer.cross_attention.key_value.weight[width:] = torch.eye(width)
        layer.cross_attention.out.weight.copy_(torch.eye(width))


def _attention_targets(examples: Sequence[TextExample], shape: torch.Size) -> Tensor:
    """[examples, words, cues]: whether the cue is one of the sound that the word speaks of."""
    targets = np.zeros(shape, bool)
    for row, example in zip(targets, examples, strict=True):
        position = 0
        for text, sound in example.parts:
            words = text.split()
            if sound:
                own = {sound.name, *sound.class_ids, *ancestors(sound.class_ids)}
                slots = [slot for slot, cue in enumerate(example.cues) if cue.name in own]
                named = {*sound.clause.split(), *sound.phrases.label.split()} - FUNCTION_WORDS
                for offset, word in enumerate(words):
                    row[position + offset, slots] = word in named
            position += len(words)
    return torch.from_numpy(targets)

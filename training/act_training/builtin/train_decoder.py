"""Train the tag bridge and the decoder on text alone."""

from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from act_core.models.config import DecoderConfig
from act_core.models.writer import CaptionWriter
from act_core.ontology import ClassId, audioset
from act_training.builtin.text.sampler import StorySource, Told
from act_training.schema import BuiltinDecoder
from act_training.trainer.objective import Objective
from act_training.trainer.plan import Indices
from act_training.trainer.teacher_forcing import IGNORED, pad, word_loss

PARTS = 3  # of a batch, by length, which go through apart to save most of the padding


class StoryObjective(Objective):
    """It draws its own stories, so a batch's indices tell it only how many."""

    examples = 10_000

    def __init__(self, config: DecoderConfig, recipe: BuiltinDecoder, source: StorySource) -> None:
        super().__init__()
        self._recipe, self._source = recipe, source
        torch.manual_seed(recipe.seed)
        self.writer = CaptionWriter(config, audioset().ids, source.vocabulary)
        self.writer.get_buffer("lexicon").copy_(source.lexicon.table(source.vocabulary.words))

    def forward(self, batch: Indices, random: np.random.Generator) -> Tensor:
        chance, size = Random(int(random.integers(2**62))), -(-len(batch) // PARTS)
        drawn = sorted((self._source.draw(chance) for _ in batch), key=lambda told: len(told.story.words))
        total = torch.stack([self._loss(drawn[at : at + size]) for at in range(0, len(drawn), size)]).sum()
        return len(batch) * total / sum(len(told.story.words) + 1 for told in drawn)

    def _loss(self, drawn: Sequence[Told]) -> Tensor:
        captions = [self.writer.vocabulary.encode(told.story.words, told.style) for told in drawn]
        memory = self.writer.bridge([told.sounds for told in drawn])
        words, attention = word_loss(self.writer.decoder, memory, captions)
        # A word is taught to attend to the sound that it names, so the window can show where it was heard.
        targets = pad(list(map(_attention_targets, drawn)), attention.device)
        looks = functional.nll_loss(
            (attention + 1e-6).log().flatten(0, 1), targets.flatten(), reduction="sum"
        )
        return words + self._recipe.attention_weight * looks


def _attention_targets(told: Told) -> list[int]:
    slots: dict[ClassId | None, int] = {sound.class_id: slot for slot, sound in enumerate(told.sounds)}
    return [slots.get(told.story.named_by.get(at), IGNORED) for at in range(len(told.story.words) + 1)]

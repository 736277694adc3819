"""The paper's two stages: tagging, then captioning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from act_core.models.decoder import MAX_TOKENS, Memory
from act_core.models.vocabulary import Vocabulary, split_words
from act_core.options import Options
from act_training.data.examples import Example
from act_training.data.labels import truth_table
from act_training.data.splits import Splits, fingerprint
from act_training.metrics.captions import cider_by_clip
from act_training.metrics.tags import score_tags
from act_training.paper.features import LogMels, spec_augment
from act_training.paper.network import Network
from act_training.schema import Captioning, Tagging
from act_training.trainer.distributed import Team
from act_training.trainer.objective import Objective
from act_training.trainer.plan import Indices
from act_training.trainer.teacher_forcing import word_loss

VALIDATION_BATCH = 32


def in_batches(examples: Sequence[Example]) -> list[Sequence[Example]]:
    return [examples[at : at + VALIDATION_BATCH] for at in range(0, len(examples), VALIDATION_BATCH)]


class NetworkObjective(Objective):
    def __init__(self, network: Network, recipe: Tagging | Captioning, splits: Splits) -> None:
        super().__init__()
        self.network, self._augment, self._splits = network, recipe.augment, splits
        self._log_mels = LogMels(recipe.data.cache)
        self.examples, self.fingerprint = len(splits.train), fingerprint([*splits.train, *splits.validation])

    def _augmented(self, log_mel: Tensor, random: np.random.Generator) -> Tensor:
        return spec_augment(self.network.normalise(log_mel), self._augment, random)


class TaggingObjective(NetworkObjective):
    watched = "mAP"

    def load(self, indices: Indices) -> tuple[Tensor, Tensor]:
        examples = [self._splits.train[index] for index in indices]
        return self._log_mels(examples), self._truth(examples)

    def forward(self, batch: tuple[Tensor, Tensor], random: np.random.Generator) -> Tensor:
        log_mel, truth = batch
        logits = self.network.tag(self._augmented(log_mel, random))
        return len(truth) * functional.binary_cross_entropy_with_logits(logits, truth.to(logits))

    def validate(self, team: Team) -> dict[str, float]:
        def tag(examples: Sequence[Example]) -> list[Tensor]:
            return [self.network.tag(self.network.normalise(self._log_mels(examples))).cpu()]

        logits = torch.cat(team.share(tag, in_batches(self._splits.validation)))
        truth = self._truth(self._splits.validation)
        loss = functional.binary_cross_entropy_with_logits(logits, truth.float()).item()
        return {"validation_loss": loss, **score_tags(logits.numpy(), truth.numpy())}

    def _truth(self, examples: Sequence[Example]) -> Tensor:
        return torch.from_numpy(
            truth_table([example.labels for example in examples], self.network.design.classes)
        )


@dataclass(frozen=True, slots=True)
class Pair:
    example: Example
    tokens: list[int]


class CaptioningObjective(NetworkObjective):
    """An epoch sees each caption once."""

    watched = "CIDEr-D"

    def __init__(self, network: Network, recipe: Captioning, splits: Splits) -> None:
        super().__init__(network, recipe, splits)
        self.pairs = [
            Pair(e, _encode(network.vocabulary, caption)) for e in splits.train for caption in e.captions
        ]
        self._recipe, self.examples = recipe, len(self.pairs)

    def load(self, indices: Indices) -> tuple[Tensor, list[list[int]]]:
        pairs = [self.pairs[index] for index in indices]
        return self._log_mels(pair.example for pair in pairs), [pair.tokens for pair in pairs]

    def weight(self, indices: Indices) -> float:
        return sum(len(self.pairs[index].tokens) - 1 for index in indices)

    def forward(self, batch: tuple[Tensor, list[list[int]]], random: np.random.Generator) -> Tensor:
        log_mel, captions = batch
        return self._loss(self.network.listen(self._augmented(log_mel, random)), captions)

    def validate(self, team: Team) -> dict[str, float]:
        def caption(examples: Sequence[Example]) -> list[tuple[Sequence[str], float, int]]:
            memory = self.network.listen(self.network.normalise(self._log_mels(examples)))
            firsts = [_encode(self.network.vocabulary, example.captions[0]) for example in examples]
            written = self.network.write(memory, Options(beam_size=self._recipe.beam_size))
            return [(written, self._loss(memory, firsts).item(), sum(len(tokens) - 1 for tokens in firsts))]

        batches, losses, words = zip(*team.share(caption, in_batches(self._splits.validation)), strict=True)
        references = [example.captions for example in self._splits.validation]
        cider = cider_by_clip([caption for batch in batches for caption in batch], references)
        return {"validation_loss": sum(losses) / sum(words), "CIDEr-D": float(np.mean(cider))}

    def _loss(self, memory: Memory, captions: list[list[int]]) -> Tensor:
        return word_loss(self.network.decoder, memory, captions, smoothing=self._recipe.label_smoothing)[0]


def _encode(vocabulary: Vocabulary, caption: str) -> list[int]:
    """Only a validation caption can have words that the vocabulary lacks, and its loss leaves them out."""
    return vocabulary.encode(
        [word for word in split_words(caption) if word in vocabulary.ids][: MAX_TOKENS - 1]
    )

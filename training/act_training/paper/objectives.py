"""The paper's two stages: tagging, then captioning."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from act_core.models.decoder import MAX_TOKENS, Memory
from act_core.models.vocabulary import split_words
from act_core.options import Options
from act_training.batching import batched
from act_training.data.examples import Example
from act_training.data.labels import multi_hot
from act_training.data.splits import Splits, fingerprint
from act_training.metrics.captions import cider_by_clip
from act_training.metrics.tags import score_tags
from act_training.paper.features import LogMels, spec_augment
from act_training.paper.network import Network
from act_training.schema import Captioning, Tagging
from act_training.trainer.distributed import ProcessGroup
from act_training.trainer.objective import Objective
from act_training.trainer.plan import Indices
from act_training.trainer.teacher_forcing import target_count, word_loss

VALIDATION_BATCH_SIZE = 32
MAX_WORDS = MAX_TOKENS - 1  # the start token takes one position


class NetworkObjective(Objective):
    def __init__(self, network: Network, recipe: Tagging | Captioning, splits: Splits) -> None:
        super().__init__()
        self.network = network
        self.example_count = len(splits.train)
        self.fingerprint = fingerprint(splits.train + splits.validation)
        self._masks = recipe.augment
        self._splits = splits
        self._validation_batches = batched(splits.validation, VALIDATION_BATCH_SIZE)
        self._log_mels = LogMels(recipe.data.cache)

    def _augmented(self, log_mel: Tensor, random: np.random.Generator) -> Tensor:
        return spec_augment(self.network.normalise(log_mel), self._masks, random)


class TaggingObjective(NetworkObjective):
    monitored_metric = "mAP"

    def load(self, indices: Indices) -> tuple[Tensor, Tensor]:
        examples = [self._splits.train[index] for index in indices]
        return self._log_mels(examples), self._targets(examples)

    def forward(self, batch: tuple[Tensor, Tensor], random: np.random.Generator) -> Tensor:
        log_mel, targets = batch
        logits = self.network.tag(self._augmented(log_mel, random))
        return len(targets) * functional.binary_cross_entropy_with_logits(logits, targets.to(logits))

    def validate(self, processes: ProcessGroup) -> dict[str, float]:
        logits = torch.cat(processes.map(self._logits, self._validation_batches))
        targets = self._targets(self._splits.validation)
        loss = functional.binary_cross_entropy_with_logits(logits, targets.float()).item()
        return {"validation_loss": loss, **score_tags(logits.numpy(), targets.numpy())}

    def _logits(self, examples: Sequence[Example]) -> Tensor:
        return self.network.tag(self.network.normalise(self._log_mels(examples))).cpu()

    def _targets(self, examples: Sequence[Example]) -> Tensor:
        labels_by_clip = [example.labels for example in examples]
        return torch.from_numpy(multi_hot(labels_by_clip, self.network.config.classes))


class AudioCaptionPair(NamedTuple):
    example: Example
    tokens: list[int]


class _ValidatedBatch(NamedTuple):
    captions: list[str]
    summed_loss: float
    token_count: int


class CaptioningObjective(NetworkObjective):
    """An epoch sees each caption once."""

    monitored_metric = "CIDEr-D"

    def __init__(self, network: Network, recipe: Captioning, splits: Splits) -> None:
        super().__init__(network, recipe, splits)
        self._recipe = recipe
        self.pairs = [
            AudioCaptionPair(example, self._tokenise(caption))
            for example in splits.train
            for caption in example.captions
        ]
        self.example_count = len(self.pairs)

    def load(self, indices: Indices) -> tuple[Tensor, list[list[int]]]:
        pairs = [self.pairs[index] for index in indices]
        return self._log_mels(pair.example for pair in pairs), [pair.tokens for pair in pairs]

    def term_count(self, indices: Indices) -> int:
        return target_count(self.pairs[index].tokens for index in indices)

    def forward(self, batch: tuple[Tensor, list[list[int]]], random: np.random.Generator) -> Tensor:
        log_mel, captions = batch
        return self._loss(self.network.encode(self._augmented(log_mel, random)), captions)

    def validate(self, processes: ProcessGroup) -> dict[str, float]:
        batches = processes.map(self._validate_batch, self._validation_batches)
        loss = sum(batch.summed_loss for batch in batches) / sum(batch.token_count for batch in batches)
        predictions = [caption for batch in batches for caption in batch.captions]
        references = [example.captions for example in self._splits.validation]
        return {"validation_loss": loss, "CIDEr-D": float(np.mean(cider_by_clip(predictions, references)))}

    def _validate_batch(self, examples: Sequence[Example]) -> _ValidatedBatch:
        memory = self.network.encode(self.network.normalise(self._log_mels(examples)))
        references = [self._tokenise(example.captions[0]) for example in examples]
        captions = self.network.generate(memory, Options(beam_size=self._recipe.beam_size))
        return _ValidatedBatch(captions, self._loss(memory, references).item(), target_count(references))

    def _loss(self, memory: Memory, captions: list[list[int]]) -> Tensor:
        loss, _ = word_loss(self.network.decoder, memory, captions, smoothing=self._recipe.label_smoothing)
        return loss

    def _tokenise(self, caption: str) -> list[int]:
        """Only a validation caption can have words that the vocabulary lacks. They are left out."""
        vocabulary = self.network.vocabulary
        known_words = [word for word in split_words(caption) if word in vocabulary.ids]
        return vocabulary.encode(known_words[:MAX_WORDS])

"""A whole model: a tagger, a bridge and a decoder, with the classes and words that they number."""

from collections.abc import Sequence

import torch
from torch import nn

from act_core.classes import SoundClass
from act_core.models.bridges import PaperBridge, TagBridge
from act_core.models.config import DecoderConfig, ModelConfig
from act_core.models.decoder import Decoder
from act_core.models.taggers import build_tagger
from act_core.models.vocabulary import Vocabulary
from act_core.tagging.taught.head import TaughtHead

SUPPORTS, NAMES = 1, 2  # an engine lets the decoder say "runs", but only "engine" or "motor" names it


class Writer(nn.Module):
    """The half of a model that puts a tagger's findings into words."""

    def __init__(
        self, config: DecoderConfig, classes: int, vocabulary: Vocabulary, *, dropout: float = 0
    ) -> None:
        super().__init__()
        self.config, self.vocabulary = config, vocabulary
        self.bridge = (TagBridge if config.bridge == "tag" else PaperBridge)(classes, config.width)
        self.decoder = Decoder(config, len(vocabulary), dropout=dropout)
        if config.bridge == "tag":  # for each class and word: 0, SUPPORTS or NAMES
            self.register_buffer("lexicon", torch.full((classes, len(vocabulary)), NAMES, dtype=torch.int8))


class Model(nn.Module):
    def __init__(self, config: ModelConfig, classes: Sequence[SoundClass], writer: Writer) -> None:
        super().__init__()
        self.config, self.classes = config, tuple(classes)
        self.tagger = build_tagger(config.tagger, len(classes) - sum(config.taught))
        self.tagger.taught.extend(TaughtHead(self.tagger.embedding_width, count) for count in config.taught)
        self.writer = writer

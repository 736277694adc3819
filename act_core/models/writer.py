"""The half of a model that turns tags into words: a bridge and a decoder."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

from act_core.models.bridges import PaperBridge, TagBridge
from act_core.models.config import DecoderConfig
from act_core.models.decoder import Decoder
from act_core.models.vocabulary import Vocabulary
from act_core.ontology import ClassId

# The lexicon's entry for a class and a word. An engine supports "runs", and "motor" names it.
SUPPORTS = 1
NAMES = 2


class CaptionWriter(nn.Module):
    def __init__(
        self,
        config: DecoderConfig,
        class_ids: Sequence[ClassId],
        vocabulary: Vocabulary,
        *,
        dropout: float = 0,
    ) -> None:
        super().__init__()
        self.config = config
        self.class_ids = tuple(class_ids)
        self.vocabulary = vocabulary
        self.bridge: TagBridge | PaperBridge
        if config.bridge == "tag":
            self.bridge = TagBridge(class_ids, config.width)
            lexicon = torch.full((len(class_ids), len(vocabulary)), NAMES, dtype=torch.int8)
            self.register_buffer("lexicon", lexicon)
        else:
            self.bridge = PaperBridge(len(class_ids), config.width)
        self.decoder = Decoder(config, len(vocabulary), dropout=dropout)

    def lexicon_of(self, class_ids: Iterable[ClassId]) -> Tensor:
        """For each of these classes and each word: 0, SUPPORTS or NAMES. It needs the tag bridge."""
        assert isinstance(self.bridge, TagBridge)
        return self.get_buffer("lexicon")[[self.bridge.rows[class_id] for class_id in class_ids]]

"""The half of a model that turns tags into words: a bridge and a decoder."""

from collections.abc import Sequence

from torch import nn

from act_core.models.bridges import PaperBridge, TagBridge
from act_core.models.config import DecoderConfig
from act_core.models.decoder import Decoder
from act_core.models.vocabulary import Vocabulary
from act_core.ontology import ClassId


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
            self.bridge = TagBridge(class_ids, config.cues, config.width)
        else:
            self.bridge = PaperBridge(len(class_ids), config.width)
        self.decoder = Decoder(config, len(vocabulary), dropout=dropout)

"""A whole model: a tagger network and a caption writer, with the classes that they share."""

from typing import Annotated

from pydantic import Field, SerializeAsAny, field_validator
from torch import nn

from act_core.models.config import DecoderConfig, Frozen, Size, TaggerConfig
from act_core.models.writer import CaptionWriter
from act_core.ontology import ClassId, Ontology
from act_core.tagging.registry import NETWORKS
from act_core.tagging.taught.head import TaughtHead

FORMAT_VERSION = 2


class ModelConfig(Frozen):
    """The contents of config.json."""

    format_version: int = FORMAT_VERSION
    tagger: SerializeAsAny[TaggerConfig]
    decoder: DecoderConfig | None  # None borrows the built-in model's, and so improves with it
    # How many classes each fine-tuning added, after the tagger's own.
    taught: Annotated[tuple[Size, ...], Field(max_length=200)] = ()
    fused: bool = False  # whether EfficientAT joins its tagger, where that is installed

    @field_validator("tagger", mode="before")
    @classmethod
    def _as_its_kind(cls, fields: object) -> object:
        if not isinstance(fields, dict):
            return fields
        kind = str(fields.get("kind"))
        if kind not in NETWORKS:
            raise ValueError(f"the kind {kind!r} is not one of {', '.join(NETWORKS)}")
        return NETWORKS[kind].config_type.model_validate(fields)


class Model(nn.Module):
    def __init__(self, config: ModelConfig, ontology: Ontology, writer: CaptionWriter) -> None:
        super().__init__()
        own_classes = len(ontology) - sum(config.taught)
        self.config = config
        self.ontology = ontology
        self.taught_ids = ontology.ids[own_classes:]
        self.untrained_ids: list[ClassId] = []  # the classes that had no training example, if that is known
        self.tagger = NETWORKS[config.tagger.kind](config.tagger, own_classes)
        self.tagger.taught.extend(TaughtHead(self.tagger.embedding_width, count) for count in config.taught)
        self.writer = writer

    @property
    def has_tags(self) -> bool:
        """False if it was trained on captions alone."""
        return len(self.untrained_ids) < self.tagger.class_count

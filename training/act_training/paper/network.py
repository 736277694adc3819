"""Any of the paper's encoders, with or without any of its decoders."""

from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor, nn

from act_core.captioning.beam_search import Search, beam_search
from act_core.models.bridges import PaperBridge
from act_core.models.config import ActConfig, DecoderConfig, Frozen
from act_core.models.decoder import Decoder, Memory
from act_core.models.encoder import ActEncoder
from act_core.models.vocabulary import Vocabulary
from act_core.ontology import SoundClass
from act_core.options import Options
from act_training.paper.baselines import CnnEncoder, RnnDecoder, RnnEncoder
from act_training.schema import DecoderRecipe, EncoderRecipe


class Design(Frozen):
    """All that is needed to build a network again."""

    format_version: int = 1
    encoder: EncoderRecipe
    classes: tuple[SoundClass, ...]
    decoder: DecoderRecipe | None = None
    words: tuple[str, ...] = ()

    @property
    def act_encoder(self) -> ActConfig:
        return ActConfig(width=self.encoder.width, depth=self.encoder.depth, heads=self.encoder.heads)

    @property
    def act_decoder(self) -> DecoderConfig:
        assert self.decoder is not None
        return DecoderConfig(bridge="paper", **self.decoder.model_dump(include={*DecoderConfig.model_fields}))


class Network(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design, classes = design, len(design.classes)
        self.encoder: ActEncoder | CnnEncoder | RnnEncoder
        if design.encoder.kind == "act":
            self.encoder = ActEncoder(design.act_encoder, classes, dropout=design.encoder.dropout)
        else:
            self.encoder = {"cnn": CnnEncoder, "rnn": RnnEncoder}[design.encoder.kind](
                design.encoder, classes
            )  # type: ignore[assignment]
        self.encoder.requires_grad_(not design.encoder.frozen)
        if recipe := design.decoder:
            self.vocabulary, words = Vocabulary(design.words), len(design.words)
            self.bridge = PaperBridge(classes, recipe.width)
            self.decoder = (
                RnnDecoder(recipe, words)
                if recipe.kind == "rnn"
                else Decoder(design.act_decoder, words, dropout=recipe.dropout)
            )

    def train(self, mode: bool = True) -> Self:
        """The mel bands keep the statistics that they began with, however a batch is shared out."""
        super().train(mode)
        (self.encoder if self.design.encoder.frozen else self.encoder.mel_norm).eval()
        return self

    def normalise(self, log_mel: Tensor) -> Tensor:
        return self.encoder.mel_norm.forward(log_mel.to(self.encoder.head.weight.device))

    def tag(self, mel: Tensor) -> Tensor:
        """A normalised [batch, mels, frames] to the clips' logits."""
        return self.encoder.head.forward(self.encoder.encode(mel)[:, 0])

    def listen(self, mel: Tensor) -> Memory:
        return self.bridge.forward(self.encoder.head(self.encoder.encode(mel)))

    @torch.no_grad()
    def write(self, memory: Memory, options: Options) -> Sequence[str]:
        search = Search(self.vocabulary.start, self.vocabulary.end, options.beam_size, options.max_words)
        decoding = self.decoder.start(memory, beams=search.beams, steps=search.max_words)
        found = beam_search(decoding, search, clips=len(memory.tokens), device=memory.tokens.device)
        return [self.vocabulary.text(best.tokens) for best, *_ in found]

"""Any of the paper's encoders, with or without any of its decoders."""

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


class NetworkConfig(Frozen):
    """Everything that is needed to build a network again: the contents of network.json."""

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
        shape = self.decoder.model_dump(include=set(DecoderConfig.model_fields))
        return DecoderConfig(bridge="paper", **shape)


class Network(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        self.encoder = _build_encoder(config)
        self.encoder.requires_grad_(not config.encoder.frozen)
        if config.decoder:
            self.vocabulary = Vocabulary(config.words)
            self.bridge = PaperBridge(len(config.classes), config.decoder.width)
            self.decoder = _build_decoder(config)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        # With fixed statistics, the result does not depend on how a batch is divided among processes.
        self.encoder.mel_norm.eval()
        if self.config.encoder.frozen:
            self.encoder.eval()
        return self

    def normalise(self, log_mel: Tensor) -> Tensor:
        return self.encoder.mel_norm.forward(log_mel.to(self.encoder.head.weight.device))

    def tag(self, mel: Tensor) -> Tensor:
        """From a normalised [batch, mels, frames] to the clips' logits."""
        return self.encoder.head.forward(self.encoder.encode(mel)[:, 0])

    def encode(self, mel: Tensor) -> Memory:
        """From a normalised [batch, mels, frames] to the decoder's memory."""
        return self.bridge.forward(self.encoder.head(self.encoder.encode(mel)))

    @torch.no_grad()
    def generate(self, memory: Memory, options: Options) -> list[str]:
        """Each clip's best caption."""
        search = Search(self.vocabulary.start, self.vocabulary.end, options.max_words)
        widths = [options.beam_size] * len(memory.tokens)
        by_clip = beam_search(self.decoder.start(memory), search, widths, memory.tokens.device)
        return [self.vocabulary.text(hypotheses[0].tokens) for hypotheses in by_clip]


def _build_encoder(config: NetworkConfig) -> ActEncoder | CnnEncoder | RnnEncoder:
    class_count = len(config.classes)
    match config.encoder.kind:
        case "act":
            return ActEncoder(config.act_encoder, class_count, dropout=config.encoder.dropout)
        case "cnn":
            return CnnEncoder(config.encoder, class_count)
        case "rnn":
            return RnnEncoder(config.encoder, class_count)


def _build_decoder(config: NetworkConfig) -> Decoder | RnnDecoder:
    assert config.decoder is not None
    if config.decoder.kind == "rnn":
        return RnnDecoder(config.decoder, len(config.words))
    return Decoder(config.act_decoder, len(config.words), dropout=config.decoder.dropout)

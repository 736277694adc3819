"""The parts of the paper's three baselines: a CNN encoder, an RNN encoder and an RNN decoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn

from act_core.models.decoder import Attention, KeysValues, Memory
from act_training.paper.features import MEL
from act_training.schema import DecoderRecipe, EncoderRecipe


class CnnEncoder(nn.Module):
    """In the manner of PANNs' CNN10: `depth` blocks of two convolutions, doubling up to `width` channels."""

    def __init__(self, recipe: EncoderRecipe, classes: int) -> None:
        super().__init__()
        channels = [1, *(max(4, recipe.width >> block) for block in reversed(range(recipe.depth)))]
        self.mel_norm = nn.BatchNorm1d(MEL.mels)
        self.blocks = nn.Sequential(*(_block(*pair, recipe.dropout) for pair in pairwise(channels)))
        self.head = nn.Linear(channels[-1], classes)

    def encode(self, mel: Tensor) -> Tensor:
        feature_maps = self.blocks(mel[:, None])  # [batch, channels, mels, frames]
        return _with_pooled_token(feature_maps.mean(2).mT)


class RnnEncoder(nn.Module):
    """A bidirectional GRU over groups of four frames."""

    def __init__(self, recipe: EncoderRecipe, classes: int) -> None:
        super().__init__()
        self.mel_norm = nn.BatchNorm1d(MEL.mels)
        self.gru = nn.GRU(4 * MEL.mels, recipe.width // 2, recipe.depth, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(recipe.dropout)
        self.head = nn.Linear(recipe.width // 2 * 2, classes)

    def encode(self, mel: Tensor) -> Tensor:
        stacked_frames = mel.mT.reshape(len(mel), -1, self.gru.input_size)
        outputs, _ = self.gru(stacked_frames)
        return _with_pooled_token(self.dropout(outputs))


class RnnDecoder(nn.Module):
    """A GRU over the words, whose state then attends to the memory. It has the interface of ACT's."""

    def __init__(self, recipe: DecoderRecipe, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, recipe.width)
        self.gru = nn.GRU(recipe.width, recipe.width, recipe.depth, batch_first=True)
        self.attention = Attention(recipe.width, recipe.heads)
        self.dropout = nn.Dropout(recipe.dropout)
        self.output = nn.Sequential(
            nn.Linear(2 * recipe.width, recipe.width), nn.Tanh(), nn.Linear(recipe.width, words)
        )

    def advance(self, tokens: Tensor, memory: KeysValues, state: Tensor | None) -> tuple[Tensor, Tensor]:
        hidden, new_state = self.gru(self.dropout(self.embedding(tokens)), state)
        context = self.attention(hidden, memory)
        return self.output(self.dropout(torch.cat([hidden, context], dim=-1))), new_state

    def forward(self, tokens: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        return self.advance(tokens, self.attention.project(memory.tokens), None)

    def start(self, memory: Memory) -> "RnnDecoding":
        return RnnDecoding(self, self.attention.project(memory.tokens))


@dataclass
class RnnDecoding:
    decoder: RnnDecoder
    memory: KeysValues
    state: Tensor | None = None

    def step(self, tokens: Tensor) -> Tensor:
        logits, self.state = self.decoder.advance(tokens[:, None], self.memory, self.state)
        return logits[:, 0]

    def follow(self, rows: Sequence[int]) -> None:
        assert self.state is not None
        self.state, self.memory = self.state[:, list(rows)], self.memory[list(rows)]


def _block(inputs: int, outputs: int, dropout: float) -> nn.Sequential:
    # Group norm, because batch norm would make the result depend on how a batch is divided.
    layers: list[nn.Module] = []
    for channels in (inputs, outputs):
        layers += [
            nn.Conv2d(channels, outputs, 3, padding=1, bias=False),
            nn.GroupNorm(1, outputs),
            nn.ReLU(),
        ]
    return nn.Sequential(*layers, nn.AvgPool2d(2, ceil_mode=True), nn.Dropout(dropout))


def _with_pooled_token(tokens: Tensor) -> Tensor:
    """[batch, 1 + tokens, width], with a pooled token where ACT has its class token."""
    pooled = (tokens.mean(1, keepdim=True) + tokens.amax(1, keepdim=True)) / 2
    return torch.cat([pooled, tokens], dim=1)

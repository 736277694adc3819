"""ACT's Transformer decoder: post-norm layers over words, attending to a bridge's memory."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from act_core.models.config import DecoderConfig

MAX_TOKENS = 128


class Memory(NamedTuple):
    tokens: Tensor  # [clips, tokens, width]
    present: Tensor  # [clips, tokens], false for padding


class KeysValues(NamedTuple):
    keys: Tensor  # [rows, heads, tokens, head width]
    values: Tensor


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.out = nn.Linear(width, width)

    def _split(self, x: Tensor) -> Tensor:
        return torch.unflatten(x, -1, (self.heads, -1)).transpose(1, 2)

    def project(self, source: Tensor) -> KeysValues:
        return KeysValues(*map(self._split, self.key_value(source).chunk(2, dim=-1)))

    def forward(
        self, x: Tensor, source: KeysValues, mask: Tensor | None = None, causal: bool = False
    ) -> Tensor:
        mixed = functional.scaled_dot_product_attention(
            self._split(self.query(x)), *source, mask, is_causal=causal
        )
        output: Tensor = self.out(mixed.transpose(1, 2).flatten(2))
        return output

    def weights(self, x: Tensor, source: KeysValues, mask: Tensor) -> Tensor:
        """The weights that the fused kernel hides, averaged over heads: [rows, queries, tokens]."""
        scores = self._split(self.query(x)) @ source.keys.mT / math.sqrt(source.keys.shape[-1])
        return scores.masked_fill(~mask, -torch.inf).softmax(-1).mean(1)


class DecoderLayer(nn.Module):
    def __init__(self, config: DecoderConfig, dropout: float) -> None:
        super().__init__()
        self.self_attention = Attention(config.width, config.heads)
        self.cross_attention = Attention(config.width, config.heads)
        self.expand = nn.Linear(config.width, config.feed_forward)
        self.contract = nn.Linear(config.feed_forward, config.width)
        self.norm1, self.norm2, self.norm3 = (nn.LayerNorm(config.width) for _ in range(3))
        self.dropout = nn.Dropout(dropout)

    def attend_to_words(self, x: Tensor, words: KeysValues, *, causal: bool) -> Tensor:
        output: Tensor = self.norm1(x + self.dropout(self.self_attention(x, words, causal=causal)))
        return output

    def attend_to_memory(self, x: Tensor, sounds: KeysValues, mask: Tensor) -> Tensor:
        # A clip's beams attend to its memory as extra queries, so the memory is not copied for each beam.
        attended = self.cross_attention(x.reshape(len(mask), -1, x.shape[-1]), sounds, mask)
        x = self.norm2(x + self.dropout(attended.view_as(x)))
        output: Tensor = self.norm3(x + self.dropout(self.contract(functional.gelu(self.expand(x)))))
        return output


class Decoder(nn.Module):
    positions: Tensor

    def __init__(self, config: DecoderConfig, words: int, *, dropout: float = 0) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, config.width)
        nn.init.normal_(self.embedding.weight, std=config.width**-0.5)
        self.layers = [DecoderLayer(config, dropout) for _ in range(config.depth)]
        self.stack = nn.ModuleList(self.layers)
        self.output = nn.Linear(config.width, words)
        self.register_buffer("positions", _sinusoids(MAX_TOKENS, config.width), persistent=False)

    def embed(self, tokens: Tensor, first: int = 0) -> Tensor:
        words: Tensor = self.embedding(tokens) * math.sqrt(self.embedding.embedding_dim)
        return words + self.positions[first : first + tokens.shape[1]]

    def forward(self, tokens: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """Teacher forcing: each next word's logits, and the last layer's attention as it chose the word."""
        x = self.embed(tokens)
        mask = memory.present[:, None, None]
        for layer in self.layers:
            sounds = layer.cross_attention.project(memory.tokens)
            queries = layer.attend_to_words(x, layer.self_attention.project(x), causal=True)
            x = layer.attend_to_memory(queries, sounds, mask)
        return self.output(x), layer.cross_attention.weights(queries, sounds, mask)

    def start(self, memory: Memory, *, beams: int, steps: int) -> "CachedDecoding":
        sounds = [layer.cross_attention.project(memory.tokens) for layer in self.layers]
        clips, heads, _, head_width = sounds[0].keys.shape
        cache = sounds[0].keys.new_empty(len(self.layers), 2, clips * beams, heads, steps, head_width)
        return CachedDecoding(self, sounds, memory.present[:, None, None], cache)


@dataclass
class CachedDecoding:
    """Decoding a word at a time, with the keys and values of earlier words kept."""

    decoder: Decoder
    sounds: list[KeysValues]
    mask: Tensor
    cache: Tensor  # [layers, 2, clips * beams, heads, steps, head width]
    length: int = 0

    def step(self, tokens: Tensor) -> Tensor:
        x = self.decoder.embed(tokens[:, None], self.length)
        self.length += 1
        for layer, cache, sounds in zip(self.decoder.layers, self.cache, self.sounds, strict=True):
            words = cache[..., : self.length, :]
            words[..., -1:, :] = torch.stack(layer.self_attention.project(x))
            x = layer.attend_to_memory(
                layer.attend_to_words(x, KeysValues(*words), causal=False), sounds, self.mask
            )
        logits: Tensor = self.decoder.output(x[:, 0])
        return logits

    def follow(self, rows: Tensor) -> None:
        self.cache[..., : self.length, :] = self.cache[:, :, rows, :, : self.length]

    def keep(self, clips: Tensor) -> None:
        rows = clips.repeat_interleave(self.cache.shape[2] // len(clips))
        kept = self.cache[:, :, rows, :, : self.length]
        self.cache = self.cache[:, :, : kept.shape[2]]
        self.cache[..., : self.length, :] = kept
        self.sounds = [KeysValues(keys[clips], values[clips]) for keys, values in self.sounds]
        self.mask = self.mask[clips]


def _sinusoids(length: int, width: int) -> Tensor:
    angles = torch.arange(length)[:, None] / 10_000 ** (torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)

"""ACT's Transformer decoder: post-norm layers over words, attending to a bridge's memory."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from act_core.models.config import DecoderConfig

MAX_TOKENS = 128


class Memory(NamedTuple):
    tokens: Tensor  # [clips, tokens, width]
    present: Tensor  # [clips, tokens], false for padding

    @property
    def mask(self) -> Tensor:
        """`present`, for every head and query."""
        return self.present[:, None, None]


KeysValues = Tensor  # [rows, tokens, 2, heads, head width]


class Seats(NamedTuple):
    """Makes a clip's beams its queries, so that its memory is not copied for each beam."""

    rows: Tensor  # [clips * most beams]: the row in each seat. A clip with fewer beams repeats its last.
    of_rows: Tensor  # [rows]: each row's seat

    @classmethod
    def of(cls, beams_by_clip: Sequence[int], device: torch.device) -> Self:
        most = max(beams_by_clip)
        rows: list[int] = []
        of_rows: list[int] = []
        for clip, beams in enumerate(beams_by_clip):
            rows += (len(of_rows) + min(seat, beams - 1) for seat in range(most))
            of_rows += range(clip * most, clip * most + beams)
        return cls(torch.tensor(rows, device=device), torch.tensor(of_rows, device=device))


class Attention(nn.Module):
    """Its inputs are [rows, tokens, width], or [rows, width] for one token a row."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self._heads = (heads, width // heads)
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.out = nn.Linear(width, width)

    def project(self, source: Tensor) -> KeysValues:
        projected: Tensor = self.key_value(source)
        return projected.view(source.shape[0], -1, 2, *self._heads)

    def forward(
        self,
        x: Tensor,
        source: KeysValues,
        mask: Tensor | None = None,
        *,
        causal: bool = False,
        seats: Seats | None = None,
    ) -> Tensor:
        queries = self.query(x).index_select(0, seats.rows) if seats else self.query(x)
        mixed = functional.scaled_dot_product_attention(
            *self._by_head(queries, source), mask, is_causal=causal
        ).transpose(1, 2)
        if seats:
            mixed = mixed.flatten(0, 1).index_select(0, seats.of_rows)
        output: Tensor = self.out(mixed.reshape_as(x))
        return output

    def weights(self, x: Tensor, source: KeysValues, mask: Tensor) -> Tensor:
        """The weights that the fused kernel hides, averaged over heads: [rows, queries, tokens]."""
        queries, keys, _ = self._by_head(self.query(x), source)
        scores = queries @ keys.mT / math.sqrt(keys.shape[-1])
        return scores.masked_fill(~mask, -torch.inf).softmax(-1).mean(1)

    def _by_head(self, queries: Tensor, source: KeysValues) -> tuple[Tensor, Tensor, Tensor]:
        """Queries, keys and values, each as [rows, heads, tokens, head width]."""
        keys, values = source.permute(2, 0, 3, 1, 4).unbind()
        return queries.view(source.shape[0], -1, *self._heads).transpose(1, 2), keys, values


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
        return self._add(x, self.self_attention.forward(x, words, causal=causal), self.norm1)

    def attend_to_memory(
        self, x: Tensor, sounds: KeysValues, mask: Tensor, seats: Seats | None = None
    ) -> Tensor:
        x = self._add(x, self.cross_attention.forward(x, sounds, mask, seats=seats), self.norm2)
        return self._add(x, self.contract(functional.gelu(self.expand(x))), self.norm3)

    def _add(self, x: Tensor, change: Tensor, norm: nn.LayerNorm) -> Tensor:
        return norm.forward(x + (self.dropout(change) if self.training else change))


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
        """Teacher forcing: each next word's logits, and `attention`."""
        last, asked = self.layers[-1], self._up_to_last_attention(tokens, memory)
        return self.output(last.attend_to_memory(*asked)), last.cross_attention.weights(*asked)

    def attention(self, tokens: Tensor, memory: Memory) -> Tensor:
        """Where the last layer attends as it chooses each next word: [clips, words, memory tokens]."""
        return self.layers[-1].cross_attention.weights(*self._up_to_last_attention(tokens, memory))

    def start(self, memory: Memory) -> "CachedDecoding":
        return CachedDecoding(self, memory)

    def _up_to_last_attention(self, tokens: Tensor, memory: Memory) -> tuple[Tensor, KeysValues, Tensor]:
        """The last layer's queries of the memory, with that memory and its mask."""
        x = self.embed(tokens)
        for layer in self.layers:
            sounds = layer.cross_attention.project(memory.tokens)
            x = layer.attend_to_words(x, layer.self_attention.project(x), causal=True)
            if layer is not self.layers[-1]:
                x = layer.attend_to_memory(x, sounds, memory.mask)
        return x, sounds, memory.mask


class CachedDecoding:
    """Decoding a word at a time, with the keys and values of earlier words kept. A row is a beam."""

    def __init__(self, decoder: Decoder, memory: Memory) -> None:
        self._decoder = decoder
        self._sounds = [layer.cross_attention.project(memory.tokens) for layer in decoder.layers]
        self._mask = memory.mask
        self._words = [sounds[:, :0] for sounds in self._sounds]
        self._clips = list(range(len(memory.tokens)))  # each row's place in `_sounds`
        self._seats: Seats | None = None

    def step(self, tokens: Tensor) -> Tensor:
        x = self._decoder.embed(tokens[:, None], first=self._words[0].shape[1])[:, 0]
        for at, layer in enumerate(self._decoder.layers):
            self._words[at] = torch.cat([self._words[at], layer.self_attention.project(x)], dim=1)
            x = layer.attend_to_words(x, self._words[at], causal=False)
            x = layer.attend_to_memory(x, self._sounds[at], self._mask, self._seats)
        logits: Tensor = self._decoder.output(x)
        return logits

    def follow(self, rows: Sequence[int]) -> None:
        device = self._mask.device
        parents = torch.tensor(rows, device=device)
        self._words = [words.index_select(0, parents) for words in self._words]
        beams_by_clip = Counter(self._clips[row] for row in rows)
        if len(beams_by_clip) < len(self._mask):
            unfinished = torch.tensor(list(beams_by_clip), device=device)
            self._sounds = [sounds.index_select(0, unfinished) for sounds in self._sounds]
            self._mask = self._mask[unfinished]
        self._clips = [clip for clip, beams in enumerate(beams_by_clip.values()) for _ in range(beams)]
        shares_memory = len(rows) > len(beams_by_clip)
        self._seats = Seats.of(list(beams_by_clip.values()), device) if shares_memory else None


def _sinusoids(length: int, width: int) -> Tensor:
    angles = torch.arange(length)[:, None] / 10_000 ** (torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)

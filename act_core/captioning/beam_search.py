"""Beam search, batched over clips and beams. It knows nothing of the network but `Decoding`."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import torch
from torch import Tensor

# Given the tokens so far [rows, length], bans words in the next log-probabilities [rows, words].
Constraint = Callable[[Tensor, Tensor], None]


class Decoding(Protocol):
    """It begins with a row for each clip."""

    def step(self, tokens: Tensor) -> Tensor:
        """Take each row's latest token, and give the logits of its next: [rows, words]."""

    def follow(self, rows: Sequence[int]) -> None:
        """Go on with a row for each of `rows`, which has that one's history. A clip's rows stay together."""


@dataclass(frozen=True)
class Search:
    start: int
    end: int
    max_words: int = 22
    length_penalty: float = 0.6  # 0 ranks captions by probability, 1 by probability per token
    constraints: Sequence[Constraint] = ()


@dataclass(frozen=True)
class Hypothesis:
    tokens: tuple[int, ...]  # without the start and end tokens
    score: float  # log-probability, normalised for length


class _Beam(NamedTuple):
    score: float  # log-probability
    tokens: tuple[int, ...]  # from the start token
    parent: int  # the row that it grew from


_NextWords = Iterator[tuple[int, list[float], list[int]]]  # each row, its best gains and their words


def beam_search(
    decoding: Decoding, search: Search, widths: Sequence[int], device: torch.device
) -> list[list[Hypothesis]]:
    """Each clip's best captions, best first. `widths` has each clip's number of beams.

    A beam that has ended keeps its place until it is outscored, but only the others are decoded.
    """
    live = [_Beam(0.0, (search.start,), clip) for clip in range(len(widths))]
    clips = [[beam] for beam in live]
    for _ in range(search.max_words):
        tokens = torch.tensor([beam.tokens for beam in live], device=device)
        log_probs = decoding.step(tokens[:, -1]).float().log_softmax(-1)
        for constraint in search.constraints:
            constraint(tokens, log_probs)
        gains, words = log_probs.topk(min(max(widths), log_probs.shape[1]))
        next_words = zip(range(len(live)), gains.tolist(), words.tolist(), strict=True)
        clips = [_grown(*clip, next_words, search.end) for clip in zip(clips, widths, strict=True)]
        live = [beam for beams in clips for beam in beams if beam.tokens[-1] != search.end]
        if not live:
            break
        decoding.follow([beam.parent for beam in live])
    return [_ranked(beams, search) for beams in clips]


def _grown(beams: list[_Beam], width: int, next_words: _NextWords, end: int) -> list[_Beam]:
    """A clip's best beams after one more word. Each live beam takes its turn of `next_words`."""
    candidates = []
    for beam in beams:
        if beam.tokens[-1] == end:
            candidates.append(beam)
            continue
        row, gains, words = next(next_words)
        for gain, word in zip(gains[:width], words, strict=False):
            if gain > -math.inf:
                candidates.append(_Beam(beam.score + gain, (*beam.tokens, word), row))
    return sorted(candidates, reverse=True)[:width]


def _ranked(beams: list[_Beam], search: Search) -> list[Hypothesis]:
    hypotheses = []
    for score, (_, *tokens), _ in beams:
        words = tuple(token for token in tokens if token != search.end)
        hypotheses.append(Hypothesis(words, score / len(tokens) ** search.length_penalty))
    return sorted(hypotheses, key=lambda hypothesis: -hypothesis.score)

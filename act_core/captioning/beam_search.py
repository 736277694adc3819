"""Beam search, batched over clips and beams. It knows nothing of the network but `Decoding`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor

# Given the tokens so far [rows, length], bans words in the next log-probabilities [rows, words].
Constraint = Callable[[Tensor, Tensor], None]


class Decoding(Protocol):
    def step(self, tokens: Tensor) -> Tensor:
        """Take each row's latest token, and give the logits of its next: [clips * beams, words]."""

    def follow(self, rows: Tensor) -> None:
        """Make each row continue from the history of the row named for it."""

    def keep(self, clips: Tensor) -> None:
        """Drop the rows of every clip for which `clips` is false."""


@dataclass(frozen=True)
class Search:
    start: int
    end: int
    beams: int = 3
    max_words: int = 22
    length_penalty: float = 0.6  # 0 ranks captions by probability, 1 by probability per token
    constraints: Sequence[Constraint] = ()


@dataclass(frozen=True)
class Hypothesis:
    tokens: tuple[int, ...]  # without the start and end tokens
    score: float  # log-probability, normalised for length


def beam_search(
    decoding: Decoding, search: Search, *, clips: int, device: torch.device
) -> list[list[Hypothesis]]:
    """Each clip's best captions, best first. A beam that has ended keeps its place until it is outscored."""
    beams = search.beams
    tokens = torch.full((clips * beams, 1), search.start, device=device)
    scores = torch.full((clips, beams), -torch.inf, device=device)
    scores[:, 0] = 0
    ended = torch.zeros(clips * beams, dtype=torch.bool, device=device)
    first_rows = beams * torch.arange(clips, device=device)[:, None]
    unfinished = torch.arange(clips, device=device)
    found: dict[int, list[Hypothesis]] = {}
    on_cuda = device.type == "cuda"
    all_ended = torch.zeros((), dtype=torch.bool, pin_memory=on_cuda)

    def collect(which: Tensor | slice) -> None:
        sequences = tokens[:, 1:].unflatten(0, (-1, beams))[which].tolist()
        for clip, words, own in zip(
            unfinished[which].tolist(), sequences, scores[which].tolist(), strict=True
        ):
            found[clip] = _rank(words, own, search)

    for _ in range(search.max_words):
        log_probs = decoding.step(tokens[:, -1]).float().log_softmax(-1)
        for constraint in search.constraints:
            constraint(tokens, log_probs)
        log_probs.masked_fill_(ended[:, None], -torch.inf)
        log_probs[:, search.end].masked_fill_(ended, 0)

        words = log_probs.shape[-1]
        scores, best = (scores.view(-1, 1) + log_probs).view(len(scores), -1).topk(beams)
        rows = (first_rows[: len(best)] + best // words).flatten()
        chosen = (best % words).flatten()
        tokens = torch.cat([tokens[rows], chosen[:, None]], dim=1)
        ended = chosen == search.end
        # On CUDA the flag is copied without waiting, so it may be late. An extra step changes nothing.
        if all_ended.copy_(ended.all(), non_blocking=on_cuda):
            break
        decoding.follow(rows)
        # On a CPU every row costs time, and most captions end long before the longest.
        if device.type == "cpu" and (finished := ended.view(-1, beams).all(1)).any():
            collect(finished)
            decoding.keep(~finished)
            unfinished, scores = unfinished[~finished], scores[~finished]
            kept_rows = ~finished.repeat_interleave(beams)
            tokens, ended = tokens[kept_rows], ended[kept_rows]

    collect(slice(None))
    return [found[clip] for clip in range(clips)]


def _rank(sequences: list[list[int]], scores: list[float], search: Search) -> list[Hypothesis]:
    hypotheses = []
    for sequence, score in zip(sequences, scores, strict=True):
        if score > -torch.inf:
            words = sequence[: sequence.index(search.end)] if search.end in sequence else sequence
            length = min(len(words) + 1, len(sequence))
            hypotheses.append(Hypothesis(tuple(words), score / length**search.length_penalty))
    return sorted(hypotheses, key=lambda hypothesis: -hypothesis.score)


def no_repeated_phrase(tokens: Tensor, log_probs: Tensor, *, length: int = 2) -> None:
    """Ban each word that would complete a phrase of `length` words that the row already holds."""
    if tokens.shape[1] >= length:
        phrases = tokens.unfold(1, length, 1)
        begun = (phrases[..., :-1] == tokens[:, None, 1 - length :]).all(-1)
        log_probs.scatter_add_(1, phrases[..., -1], torch.where(begun, -torch.inf, 0.0))

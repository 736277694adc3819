"""The constraints on a tag bridge's beam search. Each is a small filter on the next word's probabilities."""

import re
from functools import lru_cache

import torch
from torch import Tensor

from act_core.captioning.beam_search import Constraint, no_repeated_phrase
from act_core.models.vocabulary import Vocabulary
from act_core.timeline import FUNCTION_WORDS

REPEAT_PENALTY = 4.0  # in log-probability; a user's own wording, which is certain, can still repeat a word
# Two different sounds can share these: "a man speaks, then a woman speaks".
SHARED_WORDS = FUNCTION_WORDS | {
    ",",
    "someone",
    "something",
    "speaks",
    "talks",
    "plays",
    "runs",
    "blows",
    "sounds",
}


def tag_constraints(vocabulary: Vocabulary, device: torch.device) -> tuple[Constraint, ...]:
    return (
        _no_dangling_end(vocabulary, device),
        _no_repeated_pair(vocabulary, device),
        _penalise_repeated_words(vocabulary, device),
    )


def _no_dangling_end(vocabulary: Vocabulary, device: torch.device) -> Constraint:
    """A caption is not empty, and does not end on "and" or "a". It may end on "passes by"."""
    is_dangling = torch.zeros(len(vocabulary), dtype=torch.bool, device=device)
    is_dangling[[*vocabulary.starts, *vocabulary.known(FUNCTION_WORDS - {"by", "in", "along"} | {","})]] = (
        True
    )

    def constraint(tokens: Tensor, log_probs: Tensor) -> None:
        log_probs[:, vocabulary.end].masked_fill_(is_dangling[tokens[:, -1]], -torch.inf)

    return constraint


def _no_repeated_pair(vocabulary: Vocabulary, device: torch.device) -> Constraint:
    """No pair of words comes twice, unless its second is a function word, as in "and a"."""
    exempt = torch.tensor(
        vocabulary.known(FUNCTION_WORDS) + vocabulary.marks, dtype=torch.long, device=device
    )

    def constraint(tokens: Tensor, log_probs: Tensor) -> None:
        exempt_log_probs = log_probs[:, exempt]
        no_repeated_phrase(tokens, log_probs)
        log_probs[:, exempt] = exempt_log_probs

    return constraint


def _penalise_repeated_words(vocabulary: Vocabulary, device: torch.device) -> Constraint:
    """In any form: not "a dog growls and growls", or "a horn honks as horns sound"."""
    stems = torch.tensor(_stem_numbers(vocabulary), device=device)
    penalties = torch.full([len(vocabulary)], REPEAT_PENALTY, device=device)
    penalties[vocabulary.known(SHARED_WORDS) + vocabulary.marks] = 0

    def constraint(tokens: Tensor, log_probs: Tensor) -> None:
        is_said = torch.zeros_like(log_probs).scatter_(1, stems[tokens], 1)
        log_probs -= penalties * is_said[:, stems]

    return constraint


@lru_cache(maxsize=4)
def _stem_numbers(vocabulary: Vocabulary) -> list[int]:
    """For each word, a number that its other forms share."""
    numbers: dict[str, int] = {}
    return [numbers.setdefault(stem(word), len(numbers)) for word in vocabulary.words]


def stem(word: str) -> str:
    return re.sub(r"(?<=\w{3})(ing|ed|es|(?<!s)s|e)$", "", word)

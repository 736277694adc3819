"""The constraints on a tag bridge's beam search. Each is a small filter on the next word's probabilities."""

import re
from collections.abc import Iterable
from functools import lru_cache

import torch
from torch import Tensor

from act_core.captioning.beam_search import Constraint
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
_ENDING = re.compile(r"(?<=\w{3})(ing|ed|es|(?<!s)s|e)$")


@lru_cache(maxsize=4)
def tag_constraints(vocabulary: Vocabulary, device: torch.device) -> tuple[Constraint, ...]:
    return (
        _no_dangling_end(vocabulary, device),
        _no_repeated_pair(vocabulary, device),
        _penalise_repeated_words(vocabulary, device),
    )


def _no_dangling_end(vocabulary: Vocabulary, device: torch.device) -> Constraint:
    """A caption is not empty, and does not end on "and" or "a". It may end on "passes by"."""
    dangling = [*vocabulary.starts, *vocabulary.known(FUNCTION_WORDS - {"by", "in", "along"} | {","})]
    bans = _by_word(vocabulary, device, 0.0, dangling, -torch.inf)

    def constraint(tokens: Tensor, log_probs: Tensor) -> None:
        log_probs[:, vocabulary.end].add_(bans[tokens[:, -1]])

    return constraint


def _no_repeated_pair(vocabulary: Vocabulary, device: torch.device) -> Constraint:
    """No pair of words comes twice, unless its second is a function word, as in "and a"."""
    bans = _by_word(vocabulary, device, -torch.inf, vocabulary.known(FUNCTION_WORDS) + vocabulary.marks, 0.0)

    def constraint(tokens: Tensor, log_probs: Tensor) -> None:
        firsts, seconds = tokens[:, :-1], tokens[:, 1:]
        log_probs.scatter_add_(1, seconds, bans[seconds].masked_fill_(firsts != tokens[:, -1:], 0))

    return constraint


def _penalise_repeated_words(vocabulary: Vocabulary, device: torch.device) -> Constraint:
    """In any form: not "a dog growls and growls", or "a horn honks as horns sound"."""
    forms = torch.tensor(_forms(vocabulary), device=device)
    shared = vocabulary.known(SHARED_WORDS) + vocabulary.marks
    penalties = _by_word(vocabulary, device, REPEAT_PENALTY, shared, 0.0)

    def constraint(tokens: Tensor, log_probs: Tensor) -> None:
        said = forms[tokens].flatten(1)
        log_probs.scatter_(1, said, log_probs.gather(1, said) - penalties[said])  # once, however often said

    return constraint


def _by_word(
    vocabulary: Vocabulary, device: torch.device, usual: float, exceptions: Iterable[int], exceptional: float
) -> Tensor:
    values = torch.full([len(vocabulary)], usual)
    values[list(exceptions)] = exceptional
    return values.to(device)


def _forms(vocabulary: Vocabulary) -> list[list[int]]:
    """For each word, those that share its stem. A short row is filled with repeats."""
    by_stem: dict[str, list[int]] = {}
    forms = [by_stem.setdefault(stem(word), []) for word in vocabulary.words]
    for token, own in enumerate(forms):
        own.append(token)
    most = max(map(len, forms))
    return [own + own[:1] * (most - len(own)) for own in forms]


def stem(word: str) -> str:
    return _ENDING.sub("", word)

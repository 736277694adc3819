"""Text to tokens and back, with its capitals and punctuation.

Words stay in lower case, so that "Dog" and "DOG" share all that a decoder knows of "dog". Case marks say how
the words after them are written. Punctuation is split off, with a joiner on the side that has no space.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile

from act_core.timeline import FUNCTION_WORDS

JOINER = "￭"
CAPITAL = "<capital>"  # for the next word only
LOWER = "<lower>"


def capitalised(text: str) -> str:
    """A first word with capitals of its own, such as "iPhone", stays as it is."""
    first_word = text.partition(" ")[0]
    return text[:1].title() + text[1:] if first_word.islower() else text


# Each lasts until the next. A sentence begins as if with LOWER and CAPITAL, and a label as if with LOWER.
_CASES: dict[str, Callable[[str], str]] = {
    LOWER: lambda word: word,
    "<upper>": str.upper,
    "<title>": capitalised,
    "<headline>": lambda word: word if word in FUNCTION_WORDS else capitalised(word),
}
CASE_MARKS = (CAPITAL, *_CASES)
_PIECES = re.compile(r"(\W*)(.*\w[\u0300-\u036f]*)(\W*)")


def is_mark(token: str) -> bool:
    """Whether it is punctuation or a case mark, and so no word."""
    return token in CASE_MARKS or not any(map(str.isalnum, token))


def to_tokens(text: str, *, is_sentence: bool = True) -> list[str]:
    pieces = [piece for chunk in text.replace(JOINER, " ").split() for piece in _split_punctuation(chunk)]
    words = [piece for piece in pieces if not is_mark(piece)]
    spelt = iter(_with_case_marks(words, is_sentence=is_sentence))
    return [token for piece in pieces for token in ([piece] if is_mark(piece) else next(spelt))]


def to_text(tokens: Iterable[str], *, is_sentence: bool = True) -> str:
    case = LOWER
    has_capital = is_sentence
    pieces = []
    for token in tokens:
        if token == CAPITAL:
            has_capital = True
        elif token in _CASES:
            case = token
            has_capital = False
        elif is_mark(token):
            pieces.append(JOINER + token if token == "," else token)
        else:
            word = _CASES[case](token)
            pieces.append(capitalised(word) if has_capital else word)
            has_capital = False
    return re.sub(f" ?{JOINER}+ ?", "", " ".join(pieces))


def _split_punctuation(chunk: str) -> list[str]:
    match = any(map(str.isalnum, chunk)) and _PIECES.fullmatch(chunk)
    if not match:
        return [chunk]
    before, word, after = match.groups()
    # A comma needs no joiner: the built-in decoder has always had it.
    closing = [mark if mark == "," else JOINER + mark for mark in after]
    return [*(mark + JOINER for mark in before), word, *closing]


def _with_case_marks(words: Sequence[str], *, is_sentence: bool) -> Iterable[list[str]]:
    """Each word's token, after the marks that it needs."""
    case = LOWER
    for at, word in enumerate(words):
        token = _stored(word)
        has_capital = is_sentence and at == 0
        reach = {mark: _words_in_case(mark, words[at:]) for mark in _CASES}
        best = max(reach, key=reach.__getitem__)
        expected = capitalised(token) if has_capital else _CASES[case](token)
        is_run = word != token and sum(one != _stored(one) for one in words[at : at + reach[best]]) > 1
        if expected == word and not (has_capital and is_run):
            yield [token]
        elif capitalised(_CASES[case](token)) == word and not is_run:
            yield [CAPITAL, token]
        else:
            case = best
            yield [case, token]


def _stored(word: str) -> str:
    """In lower case, unless no mark could bring its capitals back, as in "McCoy"."""
    lower = word.lower()
    return lower if word in (lower.upper(), capitalised(lower)) else word


def _words_in_case(mark: str, words: Sequence[str]) -> int:
    """How many of the first words are written as this mark says."""
    return len(list(takewhile(lambda word: _CASES[mark](_stored(word)) == word, words)))

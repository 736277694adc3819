"""Break text into the rows and cues of subtitles, at the ends of its phrases."""

import math
import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

COLUMNS = 42
STOPS = tuple(".?!…。\uff1f\uff01")
COMMAS = tuple(",;:—\uff0c、")
USUAL_FILL = 0.85  # of a cue, since its rows end at phrases
INSIDE_WORD = -0.05  # the merit of a break where a script has no spaces, or a word is wider than a row

_TITLES = frozenset(["Mr.", "Mrs.", "Ms.", "Dr.", "St.", "Prof."])
_CLOSING = "\"'”’)]»"
_CONJUNCTIONS = frozenset(
    """
    and but or so because although though while when where which who whose that if unless until since than
    whether
    """.split()  # noqa: SIM905
)
_PREPOSITIONS = frozenset(
    """
    about after against among as at before behind between by during for from in into like of on onto through
    to towards under upon with without
    """.split()  # noqa: SIM905
)
# These belong with the word after them.
_LEADING = frozenset(
    """
    a an the my your his our their its every very i he she we they i'm i've i'll i'd he's she's we're we've
    they're you're am is are was were has have had will would could should can
    """.split()  # noqa: SIM905
)


def ends_sentence(word: str) -> bool:
    word = word.strip()
    return word.rstrip(_CLOSING).endswith(STOPS) and word not in _TITLES


def break_merit(before: str, after: str) -> float:
    """How good a break between two words is, in shares of the text's length. Grammar is English only."""
    before, after = before.strip(), after.strip()
    if ends_sentence(before):
        return 0.5
    if before.rstrip(_CLOSING).endswith(COMMAS):
        return 0.3
    is_name = before in _TITLES or (before.istitle() and after.istitle())
    if is_name or before.lower() in _LEADING or before.lower() in _PREPOSITIONS:
        return -0.3
    if before.lower() in _CONJUNCTIONS:
        return -0.1
    if after.lower() in _CONJUNCTIONS:
        return 0.2
    return 0.12 if after.lower() in _PREPOSITIONS and after.lower() != "of" else 0


def rows_of(text: str, columns: int = COLUMNS) -> list[str] | None:
    """The text as one row or two. None if it needs more, or would have to be broken inside a phrase."""
    if len(text) <= columns:
        return [text]
    choices = [
        (merit - abs(index / len(text) - 0.5), rows)
        for index, merit in _breaks(text, columns)
        if merit >= INSIDE_WORD and max(map(len, rows := _cut(text, index))) <= columns
    ]
    return max(choices)[1] if choices else None


def cue_texts(text: str, columns: int = COLUMNS) -> list[str]:
    """The text of each cue that it needs. What is too long is cut at the best break near its middle."""
    text = text.strip()
    if len(text) <= 2 * columns + 1 and (rows := rows_of(text, columns)):
        return ["\n".join(rows)]
    count = max(2, math.ceil(len(text) / (USUAL_FILL * 2 * columns)))
    middle = count // 2 / count

    def preference(place: tuple[int, float]) -> tuple[bool, float]:
        off_centre = abs(place[0] / len(text) - middle)
        return off_centre < 0.3, place[1] - off_centre

    index, _ = max(_breaks(text, columns), key=preference)
    return [cue for half in _cut(text, index) for cue in cue_texts(half, columns)]


def _cut(text: str, index: int) -> list[str]:
    return [text[:index].rstrip(), text[index:].lstrip()]


def _breaks(text: str, columns: int) -> Iterator[tuple[int, float]]:
    """Each place where the text may be broken, with its merit."""
    words = list(re.finditer(r"\S+", text))
    for before, after in pairwise(words):
        yield before.end(), break_merit(before[0], after[0])
    for word in words:
        if len(word[0]) > columns:
            for index in range(word.start() + 1, word.end()):
                is_attached = unicodedata.category(text[index])[0] in "MP"  # a mark, or punctuation
                yield index, -1 if is_attached else max(break_merit(text[index - 1], ""), 0) or INSIDE_WORD

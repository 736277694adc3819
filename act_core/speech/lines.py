"""Words into lines, each of which fits a subtitle."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from act_core.formats.subtitles import CUE_LINES, LONGEST_S, rows_of
from act_core.text import one_line
from act_core.timeline import Speech

if TYPE_CHECKING:
    from act_core.speech.whisper import Word

PAUSE_S = 0.7
_TITLES = ("Mr.", "Mrs.", "Ms.", "Dr.")
_STOPS, _COMMAS = tuple(".?!。\uff1f\uff01"), tuple(",;:\uff0c、")


def to_lines(words: Iterable["Word"]) -> Iterator[Speech]:
    """A line ends with its sentence, at a pause, or where the language changes."""
    sentence: list[Word] = []
    for word in words:
        if sentence and (
            word.start - sentence[-1].end >= PAUSE_S
            or word.language != sentence[-1].language
            or (ends_sentence(sentence[-1]) and sentence[-1].end - sentence[0].start >= 1)
            or len(sentence) > 200
        ):
            yield from _divided(sentence)
            sentence = []
        sentence.append(word)
    if sentence:
        yield from _divided(sentence)


def ends_sentence(word: "Word") -> bool:
    return word.text.rstrip("\"'”").endswith(_STOPS) and word.text.strip() not in _TITLES


def as_line(words: Sequence["Word"]) -> Speech:
    text = one_line("".join(word.text for word in words))
    return Speech(words[0].start, max(words[-1].end, words[0].start + 0.1), text, words[0].language)


def _divided(words: Sequence["Word"]) -> Iterator[Speech]:
    """Too long a sentence is halved, at a comma or a breath if one is near its middle."""
    line = as_line(words)
    if len(words) == 1 or (len(rows_of(line.text)) <= CUE_LINES and line.end - line.start <= LONGEST_S):
        yield line
        return

    def fitness(at: int) -> float:
        pause_s, comma = words[at].start - words[at - 1].end, words[at - 1].text.endswith(_COMMAS + _STOPS)
        return 0.3 * comma + min(pause_s, 0.2) - abs(at / len(words) - 0.5)

    at = max(range(1, len(words)), key=fitness)
    yield from _divided(words[:at])
    yield from _divided(words[at:])

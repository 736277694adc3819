"""Group words into lines, each of which fits a subtitle."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from act_core.formats.cues import LONGEST_S
from act_core.formats.line_breaks import break_merit, ends_sentence, rows_of
from act_core.text import one_line
from act_core.timeline import Speech

if TYPE_CHECKING:
    from act_core.speech.whisper import Word

UNCLEAR = " [unclear]"  # the word for a voice that could not be understood

PAUSE_S = 0.7
SHORTEST_SENTENCE_S = 1  # a shorter one shares its line with the next
SHORTEST_LINE_S = 0.1
MOST_WORDS = 200  # that are held while waiting for a sentence to end
MOST_PAUSE_BONUS = 0.2  # for a line break, on the scale of `break_merit`


def to_lines(words: Iterable["Word"]) -> Iterator[Speech]:
    """A line ends with its sentence, at a pause, or where the language or the speaker changes."""
    sentence: list[Word] = []
    for word in words:
        if sentence and _starts_a_line(word, sentence):
            yield from _fit_to_cues(sentence)
            sentence = []
        sentence.append(word)
    if sentence:
        yield from _fit_to_cues(sentence)


def as_line(words: Sequence["Word"]) -> Speech:
    text = one_line("".join(word.text for word in words))
    start = words[0].start
    end = max(words[-1].end, start + SHORTEST_LINE_S)
    return Speech(start, end, text, words[0].language, words[0].speaker)


def _starts_a_line(word: "Word", sentence: Sequence["Word"]) -> bool:
    last = sentence[-1]
    is_complete = ends_sentence(last.text) and last.end - sentence[0].start >= SHORTEST_SENTENCE_S
    return (
        is_complete
        or word.start - last.end >= PAUSE_S
        or (word.language, word.speaker) != (last.language, last.speaker)
        or len(sentence) > MOST_WORDS
    )


def _fit_to_cues(words: Sequence["Word"]) -> Iterator[Speech]:
    """Too long a sentence is halved, at the end of a phrase or at a breath near its middle."""
    line = as_line(words)
    fits = rows_of(line.text) is not None and line.end - line.start <= LONGEST_S
    if fits or len(words) == 1:
        yield line
        return

    def merit(index: int) -> float:
        before, after = words[index - 1], words[index]
        pause = min(after.start - before.end, MOST_PAUSE_BONUS)
        return break_merit(before.text, after.text) + pause - abs(index / len(words) - 0.5)

    index = max(range(1, len(words)), key=merit)
    yield from _fit_to_cues(words[:index])
    yield from _fit_to_cues(words[index:])

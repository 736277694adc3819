"""Cut words into phrases: stretches so short, and so bounded, that each has one speaker."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from act_core.formats.line_breaks import COMMAS, break_merit, ends_sentence
from act_core.speech.whisper import Word

BREATH_S = 0.2
LONGEST_S = 2.0

Phrase = Sequence[Word]


def to_phrases(words: Sequence[Word]) -> list[Phrase]:
    cuts = [index for index, pair in enumerate(pairwise(words), start=1) if _is_boundary(*pair)]
    runs = (words[start:stop] for start, stop in pairwise([0, *cuts, len(words)]))
    return [phrase for run in runs if run for phrase in _shortened(run)]


def duration_of(phrase: Phrase) -> float:
    return phrase[-1].end - phrase[0].start


def _is_boundary(before: Word, after: Word) -> bool:
    return ends_sentence(before.text) or before.text.endswith(COMMAS) or after.start - before.end >= BREATH_S


def _shortened(run: Phrase) -> Iterator[Phrase]:
    """Whisper does not always punctuate a change of speaker, so a long run is halved."""
    if duration_of(run) <= LONGEST_S or len(run) == 1:
        yield run
        return

    def merit(index: int) -> float:
        before, after = run[index - 1], run[index]
        off_centre = abs((after.start - run[0].start) / duration_of(run) - 0.5)
        return after.start - before.end + break_merit(before.text, after.text) / 2 - off_centre

    index = max(range(1, len(run)), key=merit)
    yield from _shortened(run[:index])
    yield from _shortened(run[index:])

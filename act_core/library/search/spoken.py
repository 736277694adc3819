"""Find a query's words in a transcript, wherever its lines break."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from act_core.library.search.indexing import SoundText
from act_core.library.search.scratch import scratch_index
from act_core.timeline import Speech

WORDS_AFTER = 5  # in an excerpt

# A run of matched words, which `highlight` puts between characters that no stored text has.
_RUN = re.compile(r"\x02[^\x03]*\x03(?:[^\w\x02]*\x02[^\x03]*\x03)*")


class SpokenMatch(NamedTuple):
    lines: range  # the indices of those that hold it
    text: str

    @property
    def is_phrase(self) -> bool:
        return " " in self.text


def spoken_matches(speech: Sequence[Speech], matches: Sequence[str]) -> list[SpokenMatch]:
    """Where FTS5 `matches` are said, in order. If some are said together, only the longest such runs."""
    text = " ".join(line.text for line in speech)
    starts = [0, *accumulate(len(line.text) + 1 for line in speech)]
    return [
        SpokenMatch(range(bisect_right(starts, first) - 1, bisect_right(starts, stop - 1)), text[first:stop])
        for first, stop in _longest_runs(text, matches)
    ]


def excerpt(text: str, matches: Sequence[str]) -> str | None:
    """The first of the longest runs, marked, with the words after it. A narrow row cuts off the end."""
    for first, stop in _longest_runs(text, matches):
        after = text[stop:].split(" ", WORDS_AFTER + 1)
        closing = " ".join(after[:-1]) + "…" if len(after) > WORDS_AFTER + 1 else text[stop:]
        return f"«{text[first:stop]}»{closing}"
    return None


def _longest_runs(text: str, matches: Sequence[str]) -> list[tuple[int, int]]:
    if not (text and matches):
        return []
    column = SoundText._fields.index("speech")
    with scratch_index([SoundText(speech=text)]) as index:
        query = f"SELECT highlight(words, {column}, char(2), char(3)) FROM words WHERE words MATCH ?"
        marked = index.execute(query, [" OR ".join(f"({match})" for match in matches)]).fetchone()
    runs = []
    marks = 0
    for run in _RUN.finditer(marked[0] if marked else ""):
        first = run.start() - marks
        marks += 2 * run[0].count("\x02")
        runs.append((len(set(re.findall(r"\w+", run[0].casefold()))), first, run.end() - marks))
    most = max((count for count, _, _ in runs), default=0)
    return [(first, stop) for count, first, stop in runs if count == most]

"""Find the moment in a recording that a query matches."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from act_core.library.keywords import with_ancestors
from act_core.library.schema import TOKENIZER
from act_core.library.search.query import Operator, Term
from act_core.library.search.sql import match_of
from act_core.timeline import Timeline


class _Moment(NamedTuple):
    start: float
    caption: str = ""
    tags: str = ""
    speech: str = ""


def first_match(timeline: Timeline, terms: Sequence[Term]) -> float | None:
    """The start of the first segment, event or spoken line with all the terms, or else with any."""
    # An index like the library's, so that words are stemmed and matched in the same way.
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute(
            "CREATE VIRTUAL TABLE words USING fts5 "
            f"(start UNINDEXED, caption, tags, speech, name, tokenize = '{TOKENIZER}')"
        )
        index.executemany(
            "INSERT INTO words (start, caption, tags, speech) VALUES (?, ?, ?, ?)", _moments(timeline)
        )
        for operator in (Operator.AND, Operator.OR):
            match = f" {operator} ".join(map(match_of, terms))
            [(start,)] = index.execute("SELECT min(start) FROM words WHERE words MATCH ?", [match])
            if start is not None:
                return float(start)
    return None


def _moments(timeline: Timeline) -> Iterator[_Moment]:
    if len(timeline.segments) > 1:
        for segment in timeline.segments:
            yield _Moment(segment.start, caption=segment.caption)
    for event in timeline.events:
        yield _Moment(event.start, tags=with_ancestors([event.label]))
    for line in timeline.speech:
        yield _Moment(line.start, speech=line.text)

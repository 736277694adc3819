"""A small index like the library's, so that words are stemmed and matched in the same way."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from act_core.library.schema import TOKENIZER
from act_core.library.search.indexing import COLUMNS, SoundText


@contextmanager
def scratch_index(texts: Iterable[SoundText]) -> Iterator[sqlite3.Connection]:
    """Its table is `words`, and its rows count from 1."""
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute(f"CREATE VIRTUAL TABLE words USING fts5 ({COLUMNS}, tokenize = '{TOKENIZER}')")
        index.executemany(f"INSERT INTO words VALUES ({', '.join('?' * len(SoundText._fields))})", texts)
        yield index

"""Reduce an English word to its stem."""

import re
from collections.abc import Iterable
from functools import cache

import snowballstemmer


@cache
def stem(word: str) -> str:
    """The same for "hum", "hums" and "humming", though not always a word itself."""
    # A stemmer keeps state, so threads cannot share one.
    stemmed = snowballstemmer.stemmer("english").stemWord(word)
    # Snowball gives "purrs" and "purring" different stems, and "revs" and "revving" too.
    return re.sub(r"(.)\1$", r"\1", stemmed)


def stems(words: Iterable[str]) -> set[str]:
    return {stem(word) for word in words}

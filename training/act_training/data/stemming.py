"""A word without its inflection."""

import re
from functools import cache


@cache
def stem(word: str) -> str:
    """The same for "hum", "hums" and "humming", though not always a word itself."""
    bare = re.sub(r"(?<=...)(ing|ed|es|s|e|ly)$", "", re.sub(r"(?<=..)ie[sd]$", "y", word))
    return re.sub(r"(.)\1$", r"\1", bare)

"""Windows' shells leave `*` and `?` for the program to expand."""

import glob
from collections.abc import Iterable


def expand_wildcards(paths: Iterable[str]) -> list[str]:
    """A pattern that matches nothing stays, to be reported. Brackets are literal, as they are on Windows."""
    return [match for path in paths for match in _matches(path) or [path]]


def _matches(pattern: str) -> list[str]:
    if "*" not in pattern and "?" not in pattern:
        return []
    return sorted(glob.glob(pattern.replace("[", "[[]")))  # noqa: PTH207  # Path.glob refuses absolute ones

"""The model-labelled clauses and patterns of `phrases.tsv`, by class index."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from act_training.data.corpus import class_index


@dataclass(frozen=True)
class Phrases:
    clauses: tuple[str, ...]
    pattern: re.Pattern[str] | None


@cache
def phrases() -> dict[int, Phrases]:
    table = {}
    for line in Path(__file__).with_name("phrases.tsv").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            label, clauses, *pattern = line.split("\t")
            found_by = re.compile(pattern[0]) if pattern else None
            table[class_index()[label]] = Phrases(tuple(clauses.split("|")), found_by)
    return table


def mentions(words: list[str]) -> dict[int, int]:
    """The classes that a caption names, each with the position of the first word that does."""
    text = " ".join(words)
    found = ((label, entry.pattern.search(text)) for label, entry in phrases().items() if entry.pattern)
    return {label: text.count(" ", 0, match.start()) for label, match in found if match}

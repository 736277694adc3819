"""The model-labelled clauses, labels and patterns of `phrases.tsv`, by class index."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from act_core.ontology import ClassId
from act_training.data.corpus import parse_labels


@dataclass(frozen=True)
class Phrases:
    clauses: tuple[str, ...]
    label: str
    pattern: re.Pattern[str] | None


@cache
def phrases() -> dict[ClassId, Phrases]:
    table = {}
    for line in Path(__file__).with_name("phrases.tsv").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            name, clauses, label, *pattern = line.split("\t")
            found_by = re.compile(pattern[0]) if pattern else None
            [class_id] = parse_labels(name)
            table[class_id] = Phrases(tuple(clauses.split("|")), label, found_by)
    return table


def mentions(words: Sequence[str]) -> dict[ClassId, range]:
    """The classes whose patterns a caption matches, each with the positions of the words that do."""
    text = " ".join(words)
    found = ((label, entry.pattern.search(text)) for label, entry in phrases().items() if entry.pattern)
    return {
        label: range(text.count(" ", 0, match.start() + 1), text.count(" ", 0, match.end() - 1) + 1)
        for label, match in found
        if match
    }

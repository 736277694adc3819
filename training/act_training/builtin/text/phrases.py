"""The model-labelled clauses, labels and patterns of `phrases.tsv`, by class."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from act_core.ontology import ClassId
from act_training.data.corpus import parse_labels

TABLE = Path(__file__).with_name("phrases.tsv")


@dataclass(frozen=True)
class Phrases:
    clauses: tuple[str, ...]  # such as "a dog barks"; the first is used most
    label: str  # such as "dog barking"
    pattern: re.Pattern[str] | None  # finds the class in a caption that a person wrote

    @property
    def words(self) -> list[str]:
        return " ".join([*self.clauses, self.label]).split()

    @property
    def is_generic(self) -> bool:
        """Whether it names no source, as in "something crackles"."""
        return self.clauses[0].startswith("something")


@cache
def phrases() -> dict[ClassId, Phrases]:
    table = {}
    for line in TABLE.read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            continue
        name, clauses, label, *optional = line.split("\t")
        [class_id] = parse_labels(name)
        pattern = re.compile(optional[0]) if optional else None
        table[class_id] = Phrases(tuple(clauses.split("|")), label, pattern)
    return table


def mentions(words: Sequence[str]) -> dict[ClassId, range]:
    """The classes whose patterns match a caption, each with the positions of the words that match."""
    text = " ".join(words)
    positions = {}
    for class_id, entry in phrases().items():
        if entry.pattern and (match := entry.pattern.search(text)):
            first_word = text.count(" ", 0, match.start() + 1)
            last_word = text.count(" ", 0, match.end() - 1)
            positions[class_id] = range(first_word, last_word + 1)
    return positions

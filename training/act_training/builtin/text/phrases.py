"""The model-labelled text of the tables beside this file: for classes, for effects, and for families."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path

from act_core.ontology import ClassId, audioset
from act_core.timeline import FUNCTION_WORDS
from act_training.data.corpus import parse_labels, with_ancestors
from act_training.data.stemming import stems

NOUN_MARK = "~"

# These occur in the phrases of many unrelated sounds.
_COMMON_STEMS = stems(FUNCTION_WORDS) | stems(
    """
    someone something person people sound noise make heard occur present plays runs moves blows drives calls
    struck out released
    """.split()  # noqa: SIM905
)


class Manner(StrEnum):
    """How a sound goes on, which decides the attributes that are worth saying of it."""

    CALL = "call"  # "a dog barks once"
    EVENT = "event"  # "a door slams twice", but not "once"
    CONTINUOUS = "continuous"  # "rain falls steadily"
    SPEECH = "speech"
    MUSIC = "music"


@dataclass(frozen=True)
class Phrases:
    forms: tuple[str, ...]  # clauses, and nouns after `NOUN_MARK`; the first is used most
    label: str  # such as "dog barking"
    pattern: re.Pattern[str] | None = None  # finds the sound in a clause that a person wrote

    @property
    def clauses(self) -> list[str]:
        """Such as "a dog barks"."""
        return [form for form in self.forms if not form.startswith(NOUN_MARK)]

    @property
    def noun(self) -> str | None:
        """Such as "metallic hit"."""
        return next((form[1:] for form in self.forms if form.startswith(NOUN_MARK)), None)

    @property
    def prefers_noun(self) -> bool:
        return self.forms[0].startswith(NOUN_MARK)


@dataclass(frozen=True)
class Family:
    name: str
    manner: Manner
    phrases: Phrases
    members: tuple[str, ...]


@cache
def phrases() -> dict[ClassId, Phrases]:
    return {parse_labels(name)[0]: _phrases(*cells) for name, *cells in _rows("phrases.tsv")}


@cache
def effect_phrases() -> dict[str, Phrases]:
    """By CatID, or by the label that a clip's own data set gave it."""
    return {name: _phrases(*cells) for name, *cells in _rows("effects.tsv")}


def phrases_of(sound: str) -> Phrases:
    return phrases().get(sound) or effect_phrases()[sound]


@cache
def families() -> list[Family]:
    return [
        Family(name, Manner(manner), _phrases(forms, label), tuple(members.split("|")))
        for name, manner, forms, label, members in _rows("families.tsv")
    ]


@cache
def family_of(sound: str) -> Family | None:
    """Of a class or an effect."""
    if sound not in audioset():
        return next((family for family in families() if sound.startswith(family.members)), None)
    names = {audioset().name(class_id) for class_id in with_ancestors([sound])}
    return next((family for family in families() if names.intersection(family.members)), None)


def manner_of(sound: str) -> Manner:
    family = family_of(sound)
    return family.manner if family else Manner.CONTINUOUS


@cache
def mentions(clause: str) -> frozenset[ClassId]:
    """The classes whose patterns match."""
    return frozenset(
        class_id for class_id, entry in phrases().items() if entry.pattern and entry.pattern.search(clause)
    )


def distinctive_stems(words: Iterable[str]) -> set[str]:
    """The stems that tell one sound from another."""
    return stems(words) - _COMMON_STEMS


def _phrases(forms: str, label: str, pattern: str = "") -> Phrases:
    return Phrases(tuple(forms.split("|")), label, re.compile(pattern) if pattern else None)


def _rows(table: str) -> Iterator[list[str]]:
    lines = Path(__file__).with_name(table).read_text(encoding="utf-8").splitlines()
    return (line.split("\t") for line in lines if not line.startswith("#"))

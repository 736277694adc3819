"""The Universal Category System: a category for a sound's tags, and a file name in its style."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from act_core.classes import find_class, implied_by
from act_core.timeline import FUNCTION_WORDS
from act_resources import UCS_MAPPING, UCS_TABLE, read_rows

FX_NAME_LENGTH = 25
_VAGUE = frozenset(["someone", "something", "person"])


@dataclass(frozen=True)
class Category:
    cat_id: str
    category: str
    sub_category: str


@cache
def categories() -> dict[str, Category]:
    """By CatID, in lower case."""
    return {row[0].lower(): Category(*row) for row in read_rows(UCS_TABLE)}


@cache
def _by_label() -> dict[str, Category]:
    rows = read_rows(UCS_MAPPING)
    return {label: categories()[cat_id.lower()] for cat_id, labels in rows for label in labels.split("|")}


def suggest(tags: Iterable[str]) -> Category | None:
    """A tag that is a CatID decides. Else the first with a category, unless a later is a kind of it."""
    tags = list(tags)
    chosen = [
        categories()[tag.lower()] for tag in tags if tag.lower() in categories() and not find_class(tag)
    ]
    sounds = [sound for sound in map(find_class, tags) if sound]
    for sound in sounds:
        kinds = [other for other in sounds if sound.mid in other.implies] or [sound]
        narrowest = max(kinds, key=lambda kind: len(kind.implies))
        lineage = (narrowest, *sorted(implied_by(narrowest), key=lambda parent: -len(parent.implies)))
        chosen += [_by_label()[kin.label] for kin in lineage if kin.label in _by_label()]
    return chosen[0] if chosen else None


def fx_name(caption: str) -> str:
    """From "A dog barks while cars pass by", "Dog Barks Cars Pass"."""
    words = re.findall(r"[^\W_]+(?:-[^\W_]+)*", caption.replace("'", "").replace("’", ""))
    name = ""
    for word in [word for word in words if word.lower() not in FUNCTION_WORDS | _VAGUE] or words:
        if name and len(name) + 1 + len(word) > FX_NAME_LENGTH:
            break
        name = f"{name} {word[0].upper()}{word[1:FX_NAME_LENGTH]}".strip()
    return name


def file_stem(category: Category, name: str, creator: str, source: str) -> str:
    parts = (
        re.sub(r'[\s_<>:"/\\|?*\x00-\x1f]+', " ", part).strip(" .")[:40] for part in (name, creator, source)
    )
    return "_".join([category.cat_id, *(part or "NONE" for part in parts)])

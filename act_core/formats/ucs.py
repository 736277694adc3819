"""The Universal Category System: a category for a sound's tags, and a file name in its style."""

import re
from collections.abc import Iterable

from act_core.ontology import Category, audioset, find_category
from act_core.timeline import FUNCTION_WORDS

FX_NAME_LENGTH = 25
_VAGUE = frozenset(["someone", "something", "person"])


def suggest(tags: Iterable[str]) -> Category | None:
    """The category for a sound's tags, which are ordered best first.

    A tag that is a CatID decides. Otherwise the first tag that has a category does, or rather the most
    specific kind of it that is among the tags.
    """
    ontology = audioset()
    classes = []
    for tag in tags:
        if sound_class := ontology.find(tag):
            classes.append(sound_class)
        elif category := find_category(tag):
            return category
    for sound_class in classes:
        kinds = [other for other in classes if sound_class.mid in other.implies]
        most_specific = max(kinds, key=lambda kind: len(kind.implies), default=sound_class)
        if category := ontology.category(most_specific.mid):
            return category
    return None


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

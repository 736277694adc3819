"""The words that people use for sounds."""

import re
from functools import cache

from act_core.formats.ucs_words import all_categories, explanation_words
from act_core.ontology import Category, audioset

MIN_LETTERS = 3
_WORD = re.compile(rf"[^\W\d_]{{{MIN_LETTERS},}}")


def words_in(text: str) -> set[str]:
    """In lower case, without numbers and the shortest words."""
    return set(_WORD.findall(" ".join(set(text.lower().split()))))


@cache
def sound_words() -> frozenset[str]:
    """Those of AudioSet's classes, and of the UCS list."""
    texts = [sound_class.label for sound_class in audioset()]
    for category in all_categories():
        texts += [category.category, category.sub_category, *explanation_words(category)]
    return frozenset(words_in(" ".join(texts)))


def description_of(category: Category) -> str:
    """Such as "footsteps human", for FEETHmn."""
    return f"{category.category} {category.sub_category}".lower().removesuffix(" misc")

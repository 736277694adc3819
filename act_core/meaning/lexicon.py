"""The words that people use for sounds."""

import re
from functools import cache

from act_core.formats.ucs_words import all_categories, explanation_words
from act_core.ontology import Category, audioset
from act_resources import UCS_SYNONYMS, read_rows

MIN_LETTERS = 3
_WORD = re.compile(rf"[^\W\d_]{{{MIN_LETTERS},}}")


def words_in(text: str) -> set[str]:
    """In lower case, without numbers and the shortest words."""
    return set(_WORD.findall(" ".join(set(text.lower().split()))))


@cache
def sound_words() -> frozenset[str]:
    """Those of AudioSet's classes, of the UCS list, and of the trade."""
    texts = [sound_class.label for sound_class in audioset()]
    texts += [words for _, words in read_rows(UCS_SYNONYMS)]
    for category in all_categories():
        texts += [category.category, category.sub_category, *explanation_words(category)]
    return frozenset(words_in(" ".join(texts)))


def description_of(category: Category) -> str:
    """Such as "footsteps human", for FEETHmn."""
    return f"{category.category} {category.sub_category}".lower().removesuffix(" misc")

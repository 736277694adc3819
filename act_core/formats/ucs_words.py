"""The words that the UCS list uses for each category."""

from functools import cache

from act_core.ontology import Category
from act_resources import UCS_TABLE, UCS_WORDS, read_rows


@cache
def all_categories() -> tuple[Category, ...]:
    """In the list's order."""
    return tuple(Category(*row) for row in read_rows(UCS_TABLE))


def explanation_words(category: Category) -> tuple[str, ...]:
    """The key words of its explanation, in lower case, without those about what belongs elsewhere."""
    return _words_by_cat_id()[category.cat_id]


@cache
def _words_by_cat_id() -> dict[str, tuple[str, ...]]:
    return {cat_id: tuple(words.split()) for cat_id, words in read_rows(UCS_WORDS)}

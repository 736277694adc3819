"""Find UCS categories by what a person types."""

from functools import cache

from act_core.formats.ucs_words import all_categories, explanation_words
from act_core.library.categories.lexicon import shares_of, terms_in
from act_core.ontology import Category

MAX_WORDS = 8
# What a word counts for, beside its share of a category, which is under 1.
IS_CAT_ID = 4.0
IS_IN_NAME = 1.0
BEGINS_NAME = 0.5
BEGINS_EXPLANATION = 0.01


def look_up(text: str) -> list[Category]:
    """Those that every word fits, the best first. A word may be unfinished."""
    scores = dict.fromkeys(all_categories(), 0.0)
    for word in text.split()[:MAX_WORDS]:
        terms = terms_in(word)
        fits = {category: _fit(word.casefold(), terms, category) for category in scores}
        scores = {category: scores[category] + fit for category, fit in fits.items() if fit}
    return sorted(scores, key=lambda category: -scores[category])


def _fit(word: str, terms: list[str], category: Category) -> float:
    names = _names_of(category)
    fit = sum(shares_of(term).get(category, 0) for term in terms)
    if word == category.cat_id.casefold():
        return fit + IS_CAT_ID
    if any(name.startswith(word) for name in names):
        return fit + (IS_IN_NAME if word in names else BEGINS_NAME)
    return fit + BEGINS_EXPLANATION * any(other.startswith(word) for other in explanation_words(category))


@cache
def _names_of(category: Category) -> list[str]:
    return f"{category.cat_id} {category.category} {category.sub_category}".casefold().split()

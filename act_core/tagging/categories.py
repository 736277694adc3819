"""The UCS categories of a sound."""

from act_core.ontology import audioset
from act_core.tagging.scores import ClassScores
from act_core.timeline import CategoryScore

TAGS_CONSULTED = 20


def best_categories(
    scores: ClassScores, categories: ClassScores | None, count: int = 3
) -> tuple[CategoryScore, ...]:
    """Those of the tagger's own head. A tagger that has none gets the categories of its best tags."""
    if categories is not None:
        by_cat_id = categories.best(count)
    else:
        by_cat_id = {}
        for class_id, score in scores.best(TAGS_CONSULTED).items():
            if class_id in audioset() and (category := audioset().category(class_id)):
                by_cat_id.setdefault(category.cat_id, score)
    return tuple(CategoryScore(cat_id, score) for cat_id, score in by_cat_id.items())[:count]

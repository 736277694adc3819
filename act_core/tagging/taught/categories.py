"""The UCS categories that users gave their taught sounds."""

from collections.abc import Iterable, Sequence

from act_core.ontology import ClassId, Ontology
from act_core.tagging.scores import ClassScores
from act_core.tagging.taught.head import NAMED_FROM
from act_core.timeline import CategoryScore


def with_taught_category(
    categories: Sequence[CategoryScore],
    scores: ClassScores,
    ontology: Ontology,
    taught_ids: Iterable[ClassId],
) -> tuple[CategoryScore, ...]:
    """A taught sound that is named puts its category first. The tagger's own share what is left."""
    named = [one for one in taught_ids if scores[one] >= NAMED_FROM and ontology[one].cat_id]
    if not named:
        return tuple(categories)
    best = max(named, key=scores.__getitem__)
    first = CategoryScore(str(ontology[best].cat_id), scores[best])
    others = [
        CategoryScore(one.cat_id, one.score * (1 - first.score))
        for one in categories
        if one.cat_id != first.cat_id
    ]
    return (first, *others)[: max(1, len(categories))]

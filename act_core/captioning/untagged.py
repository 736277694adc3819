"""Results of a model that learnt captions alone. Its tag head only feeds its decoder, and names nothing."""

from dataclasses import replace

from act_core.ontology import Ontology
from act_core.tagging.scores import ClassScores
from act_core.timeline import Timeline


def without_own_tags(timeline: Timeline, taught: ClassScores, ontology: Ontology, top_tags: int) -> Timeline:
    """Only the scores of sounds that fine-tuning has `taught` it since mean anything."""
    taught_names = {ontology.name(class_id) for class_id in taught}
    warning = f"{timeline.model} was trained on captions alone, so it gives no tags and is never sure"
    return replace(
        timeline,
        tags=taught.best_tags(ontology, top_tags),
        categories=(),
        events=tuple(event for event in timeline.events if event.label in taught_names),
        warnings=(*timeline.warnings, warning),
    )

"""Results of a model that learnt captions alone. Its tag head only feeds its decoder, and names nothing."""

from dataclasses import replace

from act_core.attributes.names import LOUDNESS_LUFS, TRUE_PEAK_DB
from act_core.ontology import Ontology
from act_core.tagging.scores import ClassScores
from act_core.timeline import Timeline

_MEASURED_WITHOUT_TAGS = (LOUDNESS_LUFS, TRUE_PEAK_DB)


def without_own_tags(timeline: Timeline, taught: ClassScores, ontology: Ontology, top_tags: int) -> Timeline:
    """Only the scores of sounds that fine-tuning has `taught` it since mean anything."""
    taught_names = {ontology.name(class_id) for class_id in taught}
    warning = "the model was trained on captions alone, so it gives no tags and is never sure"
    return replace(
        timeline,
        tags=taught.best_tags(ontology, top_tags),
        categories=(),
        parts=(),
        attributes={
            name: value for name, value in timeline.attributes.items() if name in _MEASURED_WITHOUT_TAGS
        },
        events=tuple(event for event in timeline.events if event.label in taught_names),
        warnings=(*timeline.warnings, warning),
    )

"""Which classes are only other names for a sound that has been captioned."""

from collections.abc import Iterable

from act_core import class_ids as ids
from act_core.ontology import ClassId, Ontology
from act_core.tagging.scores import ClassScores

LEADING_CLASSES = 4
LEADING_SHARE = 0.4  # of the best score

# While one of these goes on, a tagger wanders among its kinds. The groups are model-labelled.
GROUPS = (
    (ids.MUSIC, ids.SINGING),
    (ids.SPEECH, ids.WHISPERING),
    (ids.WATER, ids.LIQUID, ids.SINK, ids.WATER_TAP),
)
ROOM_NOISES = (ids.NOISE, ids.HUM, ids.AIR_CONDITIONING, ids.MECHANICAL_FAN)


class Kinship:
    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._groups = [self._with_kinds(group) for group in GROUPS]
        self.room_noises = self._with_kinds(ROOM_NOISES)

    def classes_of(self, scores: ClassScores) -> set[ClassId]:
        """The leading classes, with their kinds, what they are kinds of, and the best one's group."""
        best = scores.without(ids.ENVIRONMENTS).best(LEADING_CLASSES)
        best_id, best_score = next(iter(best.items()))
        leading = {class_id for class_id, score in best.items() if score >= LEADING_SHARE * best_score}
        ancestors = {ancestor for class_id in leading for ancestor in self._ontology.ancestors(class_id)}
        groups = (group for group in self._groups if best_id in group)
        return ancestors.union(leading, self._with_kinds(leading - ancestors), *groups)

    def _with_kinds(self, class_ids: Iterable[ClassId]) -> set[ClassId]:
        return set(self._ontology.with_descendants(class_ids))

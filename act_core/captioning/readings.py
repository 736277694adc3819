"""The other things that a sound may be, for a result's alternatives."""

from collections.abc import Collection, Iterator

from act_core.captioning.cues import Scores
from act_core.captioning.families import Ancestors
from act_core.class_ids import ENVIRONMENTS
from act_core.models.bridges import Cue
from act_core.ontology import ClassId

MIN_SCORE = 0.05
KIND_SHARE = 0.25  # of an ancestor's score: below this, the reading is "a bird" and not which


class Readings:
    def __init__(self, ancestors: Ancestors, taught_ids: Collection[ClassId] = ()) -> None:
        self._ancestors = ancestors
        self._excluded = ENVIRONMENTS.union(taught_ids)  # a taught sound is named or not by its own threshold

    def of(self, scores: Scores) -> Iterator[Cue]:
        """One unrelated class at a time, best first. Each is the most specific kind that is plausible."""
        plausible = (one for one, score in scores.items() if score >= KIND_SHARE * MIN_SCORE)
        remaining = {one: scores[one] for one in plausible if one not in self._excluded}
        while (best := max(remaining.values(), default=0)) >= MIN_SCORE:
            leader = class_id = max(remaining, key=remaining.__getitem__)
            while kinds := [
                one for one in self._kinds(class_id, remaining) if remaining[one] >= KIND_SHARE * best
            ]:
                class_id = max(kinds, key=remaining.__getitem__)
            yield Cue(class_id, best)
            for relative in {leader, *self._ancestors[class_id], *self._kinds(leader, remaining)}:
                remaining.pop(relative, None)

    def _kinds(self, class_id: ClassId, among: Collection[ClassId]) -> list[ClassId]:
        return [one for one in among if class_id in self._ancestors[one]]

"""A man and a woman who take turns. Pooling alone would give the whole talk to whoever says more."""

from dataclasses import dataclass
from typing import Self

from act_core import class_ids as ids
from act_core.tagging.scores import ClassScores
from act_core.timeline import STEP_S

SPEECH_SCORE = 0.5
CLEAR_RATIO = 2.5  # of one sex's score to the other's
LEAST_S = 8  # one window can be misheard
LEAST_SHARE = 0.15

_CLASSES = (ids.SPEECH, ids.MALE_SPEECH, ids.FEMALE_SPEECH)


@dataclass(frozen=True)
class Turns:
    """For how many steps each was clearly heard."""

    man: int = 0
    woman: int = 0

    @classmethod
    def of(cls, scores: ClassScores, steps: int) -> Self:
        speech, man, woman = (scores.max([one]) for one in _CLASSES)
        if speech < SPEECH_SCORE:
            return cls()
        if man == woman == speech:  # it was pooled before
            return cls(steps, steps)
        return cls(steps * (man > CLEAR_RATIO * woman), steps * (woman > CLEAR_RATIO * man))

    def __add__(self, other: "Turns") -> "Turns":
        return Turns(self.man + other.man, self.woman + other.woman)

    def applied_to(self, scores: ClassScores) -> ClassScores:
        """If both have their turns, each scores as speech does."""
        if min(self.man, self.woman) < max(LEAST_S / STEP_S, LEAST_SHARE * (self.man + self.woman)):
            return scores
        return ClassScores.of(scores.class_ids, {**scores, **dict.fromkeys(_CLASSES, scores[ids.SPEECH])})

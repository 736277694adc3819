"""Which of a tagger's findings are worth saying: the sounds that the tag bridge passes to the decoder."""

from collections.abc import Callable, Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from act_core.captioning.evidence import Passage, Scores
from act_core.classes import SoundClass
from act_core.models.bridges import Sound
from act_core.tagging.taught.head import NAMED_FROM

SPEECH, SPEAKERS = 0, (1, 2, 3)  # in AudioSet's order: speech; a man's, a woman's and a child's
MOST_SOUNDS = 4
FAINT_SHARE = 0.35  # of the best score: a sound below this is left out
KIND_SHARE = 0.25  # of an ancestor's score: below this, the caption says "a bird" and not which
CLEAR_SPEAKER = 0.7  # of a man's, a woman's and a child's scores together
RIVAL_SCORE = 0.05
GUESS_SCORE = 0.25  # when no tag reaches this, the caption falls back to a more general word
GUESSES, FAMILY_SHARE = 5, 0.6  # that word must cover this share of the leading guesses

# Model-labelled. AudioSet files these by where they are heard, which leaves them no general word.
FAMILIES = {
    "Mechanisms": (
        *("Engine", "Vehicle", "Power tool", "Jackhammer", "Vacuum cleaner", "Blender", "Microwave oven"),
        *("Hair dryer", "Electric shaver, electric razor", "Electric toothbrush", "Jet engine", "Hum"),
    ),
    "Water": ("Liquid", "Water tap, faucet", "Sink (filling or washing)", "Toilet flush"),
    "Beep, bleep": ("Smoke detector, smoke alarm", "Sine wave"),
}
_SIRENS = ("Police car (siren)", "Ambulance (siren)", "Fire engine, fire truck (siren)")
KINDS = {"Bird": ("Fowl",), "Siren": _SIRENS, "Emergency vehicle": _SIRENS}  # that the ontology leaves unsure
UNKNOWN = "Noise"
# Where a sound was made, or how, is no sound to name beside another.
SETTINGS = ("Inside,", "Outside,", "Silence", "Field recording", "Reverberation", "Sound effect")


class Choice(NamedTuple):
    class_index: int
    score: float
    heard_as: tuple[int, ...]  # the classes whose tracks tell when it sounded


class Selector:
    def __init__(self, classes: Sequence[SoundClass], *, taught: int = 0) -> None:
        """The last `taught` classes are the user's."""
        self._own = len(classes) - taught
        by_mid = {sound.mid: index for index, sound in enumerate(classes)}
        by_label = {sound.label: index for index, sound in enumerate(classes[: self._own])}
        self._implies = np.zeros((len(classes), len(classes)), bool)  # [class, ancestor]
        for index, sound in enumerate(classes):
            self._implies[index, [by_mid[mid] for mid in sound.implies if mid in by_mid]] = True
        self._belongs = self._implies | np.eye(len(classes), dtype=bool)
        for table, relations in ((KINDS, (self._implies, self._belongs)), (FAMILIES, (self._belongs,))):
            for parent in table.keys() & by_label.keys():
                members = [by_label[label] for label in table[parent] if label in by_label]
                for relation in relations:
                    relation[:, by_label[parent]] |= self._belongs[:, members].any(1)
        self._settings = [index for label, index in by_label.items() if label.startswith(SETTINGS)]
        self._unknown = by_label.get(UNKNOWN)

    def sounds(self, passage: Passage) -> list[Sound]:
        return self.timed(passage.scores, lambda choice: _span(track_of(choice, passage)))

    def timed(self, scores: Scores, span_of: Callable[[Choice], tuple[float, float] | None]) -> list[Sound]:
        """Given times, the decoder tells an order, so it gets none unless there is one."""
        sounds = [Sound(choice.class_index, choice.score, span_of(choice)) for choice in self.choose(scores)]
        return sounds if _in_sequence(sounds) else [sound._replace(span=None) for sound in sounds]

    def choose(self, scores: Scores) -> list[Choice]:
        """The most specific sounds that the scores support, strongest first. There is always one."""
        scores = _with_speaker(scores)
        taught = scores[self._own :]
        taught[taught < NAMED_FROM] = 0
        if taught.any():  # the old classes are then mostly what it used to be mistaken for
            scores[: self._own] = 0
        if np.delete(scores, self._settings).max() >= FAINT_SHARE * scores.max():
            scores[self._settings] = 0
        if scores.max() < GUESS_SCORE and (general := self._generalise(scores)):
            return [general]

        heard = np.flatnonzero(scores >= KIND_SHARE * FAINT_SHARE * scores.max())
        implies = self._implies[np.ix_(heard, heard)]
        # A sound is as surely there as its surest ancestor, if it is the kind that the tagger favours.
        ancestor = (implies * scores[heard]).max(1)
        plausible = scores[heard] >= KIND_SHARE * ancestor
        specific = plausible & ~implies[plausible].any(0)
        favoured = (implies * (specific * scores[heard])[:, None]).max(0)  # for each ancestor, its best kind
        inherited = (implies * scores[heard] / favoured.clip(1e-9)).max(1) * scores[heard]
        strength = specific * np.maximum(scores[heard], inherited)
        return [
            Choice(int(heard[at]), float(strength[at]), (int(heard[at]), *map(int, heard[implies[at]])))
            for at in np.lexsort((-scores[heard], -strength))[:MOST_SOUNDS]
            if specific[at] and strength[at] >= FAINT_SHARE * strength.max()
        ]

    def rivals(self, scores: Scores) -> Iterator[Choice]:
        """What else it may be, taken alone: each sound that is told, and then each that is not."""
        scores = _with_speaker(scores)
        scores[self._own :] = scores[self._settings] = 0  # a taught sound is named or not, by its own gate
        while (best := float(scores.max())) >= RIVAL_SCORE:
            choice = self.choose(scores / best)[0]
            yield choice._replace(score=best)
            kin = self._implies[choice.class_index] | self._implies[:, choice.class_index]
            scores[kin] = scores[choice.class_index] = 0

    def _generalise(self, scores: Scores) -> Choice | None:
        """The narrowest family of the best guess that holds most of the others too, or else "a noise"."""
        guesses = np.argsort(-scores, kind="stable")[:GUESSES]
        covered = scores[guesses] @ self._belongs[guesses]
        families = np.flatnonzero(
            self._belongs[guesses[0]] & (covered >= FAMILY_SHARE * scores[guesses].sum())
        )
        family = min(families, key=lambda index: self._belongs[:, index].sum(), default=self._unknown)
        return None if family is None else Choice(int(family), float(scores.max()), tuple(map(int, guesses)))


def track_of(choice: Choice, passage: Passage) -> Scores:
    tracks = (passage.track.of(index, passage.steps) for index in choice.heard_as)
    return next(filter(np.any, tracks), np.ones(len(passage.steps), np.float32))


def _span(track: Scores) -> tuple[float, float]:
    heard = np.flatnonzero(track >= track.max() / 2)
    return float(heard[0] / len(track)), float((heard[-1] + 1) / len(track))


def _with_speaker(scores: Scores) -> Scores:
    """AudioSet seldom says who speaks, so taggers score that far too low. But the scores' ratio holds."""
    speakers, lifted = list(SPEAKERS), scores.copy()
    if len(scores) > max(SPEAKERS) and scores[SPEECH] > 0.1:
        share = scores[speakers] / max(scores[speakers].sum(), 1e-12)
        lifted[speakers] = np.where(share >= CLEAR_SPEAKER, share * scores[SPEECH], 0)
    return lifted


def _in_sequence(sounds: Sequence[Sound]) -> bool:
    """Whether one sound ends about where another begins, or before."""
    return any(
        first[1] - second[0] <= 0.2 * min(first[1] - first[0], second[1] - second[0])
        for first, second in permutations([sound.span for sound in sounds if sound.span], 2)
    )

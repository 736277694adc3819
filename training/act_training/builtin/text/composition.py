"""Captions that are aligned with their sounds, and how to compose one for any classes."""

from dataclasses import dataclass
from random import Random

from act_core.captioning.selection import MOST_SOUNDS
from act_core.ontology import ClassId
from act_core.timeline import FUNCTION_WORDS
from act_training.builtin.text.lexicon import distinctive_stems
from act_training.builtin.text.phrases import phrases
from act_training.data.corpus import ancestors

# Each sound's place in time: 0 for the first, and the same number for sounds that are simultaneous.
Order = dict[ClassId, int]

FIRST_CLAUSE_SHARE = 0.75
MAX_LABEL_SOUNDS = 2


@dataclass(frozen=True)
class AlignedCaption:
    words: tuple[str, ...]
    order: Order  # of the sounds that it covers
    class_of_word: dict[int, ClassId]  # by position, for each word that names a sound
    optional: frozenset[ClassId] = frozenset()  # sounds that it covers, but would also be true without

    @property
    def is_sequence(self) -> bool:
        return _is_sequence(self.order)


def compose_sentence(order: Order, random: Random) -> AlignedCaption:
    """A sentence with a clause for each sound."""
    clauses = {class_id: _choose_clause(class_id, random) for class_id in order}
    people = [class_id for class_id in _in_order(order) if clauses[class_id].startswith("a person ")]
    for class_id in people[1:]:
        clauses[class_id] = clauses[class_id].replace("a person", "someone")
    together = random.choice(["while", "as", "and"] if len(order) > 2 else ["while", "as", "and", "and"])
    after = random.choice(["then", "and then"])
    return _join(order, clauses, max_sounds=MOST_SOUNDS, together=together, after=after)


def compose_label(order: Order) -> AlignedCaption:
    """A few words for the first two sounds. In a sequence, only the first at each place counts."""
    if _is_sequence(order):
        first_by_place: dict[int, ClassId] = {}
        for class_id, place in order.items():
            first_by_place.setdefault(place, class_id)
        order = {class_id: place for place, class_id in first_by_place.items()}
    labels = {class_id: phrases()[class_id].label for class_id in order}
    return _join(order, labels, max_sounds=MAX_LABEL_SOUNDS, together="and", after="then")


def _choose_clause(class_id: ClassId, random: Random) -> str:
    clauses = phrases()[class_id].clauses
    return clauses[0] if random.random() < FIRST_CLAUSE_SHARE else random.choice(clauses)


def _join(
    order: Order, texts: dict[ClassId, str], *, max_sounds: int, together: str, after: str
) -> AlignedCaption:
    """`together` and `after` are the words between simultaneous sounds, and between successive ones."""
    implied = ancestors(order)
    order = {class_id: place for class_id, place in order.items() if class_id not in implied}
    named = _in_order({class_id: order[class_id] for class_id in _without_repeats(order)[:max_sounds]})

    words: list[str] = []
    class_of_word = {}
    for index, class_id in enumerate(named):
        if index > 0 and order[class_id] > order[named[index - 1]]:
            words += after.split()
        elif index > 0:
            words.append(together if index == 1 else "and")
        for word in texts[class_id].split():
            if word not in FUNCTION_WORDS:
                class_of_word[len(words)] = class_id
            words.append(word)
    return AlignedCaption(tuple(words), order, class_of_word)


def _without_repeats(order: Order) -> list[ClassId]:
    """Keep one of any simultaneous sounds that share a word: "a fire crackles", not "something crackles"."""
    kept: set[ClassId] = set()
    for class_id in sorted(order, key=lambda class_id: phrases()[class_id].is_generic):
        simultaneous = [other for other in kept if order[other] == order[class_id]]
        if not any(_clause_stems(class_id) & _clause_stems(other) for other in simultaneous):
            kept.add(class_id)
    return [class_id for class_id in order if class_id in kept]


def _clause_stems(class_id: ClassId) -> set[str]:
    return distinctive_stems(" ".join(phrases()[class_id].clauses).split())


def _in_order(order: Order) -> list[ClassId]:
    return sorted(order, key=lambda class_id: order[class_id])


def _is_sequence(order: Order) -> bool:
    return len(set(order.values())) > 1

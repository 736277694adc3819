"""A caption with the sounds behind it, and captions composed for every class."""

from dataclasses import dataclass
from random import Random

from act_core.captioning.selection import MOST_SOUNDS
from act_core.ontology import ClassId
from act_core.timeline import FUNCTION_WORDS
from act_training.builtin.text.lexicon import telling
from act_training.builtin.text.phrases import phrases
from act_training.data.corpus import ancestors


@dataclass(frozen=True)
class Story:
    words: tuple[str, ...]
    turns: dict[ClassId, int]  # each class that is told, and its place in the order of events
    named_by: dict[int, ClassId]  # word position to the class that it names
    spare: frozenset[ClassId] = frozenset()  # told, but the words would hold without it

    @property
    def ordered(self) -> bool:
        return len(set(self.turns.values())) > 1


def compose_story(turns: dict[ClassId, int], random: Random) -> Story:
    """A sentence with a clause for each sound, in the order of its turn."""
    texts = {
        label: phrases()[label].clauses[0]
        if random.random() < 0.75
        else random.choice(phrases()[label].clauses)
        for label in turns
    }
    people = [label for label in sorted(turns, key=turns.__getitem__) if texts[label].startswith("a person ")]
    texts |= {label: texts[label].replace("a person", "someone") for label in people[1:]}
    together = random.choice(["while", "as", "and"] if len(turns) > 2 else ["while", "as", "and", "and"])
    return _join(turns, texts, MOST_SOUNDS, together, random.choice(["then", "and then"]))


def compose_label(turns: dict[ClassId, int]) -> Story:
    """A few words for the first two sounds of `turns`, or if there is an order, for one of each turn."""
    if len(set(turns.values())) > 1:
        turns = {next(label for label in turns if turns[label] == turn): turn for turn in turns.values()}
    return _join(turns, {label: phrases()[label].label for label in turns}, 2, "and", "then")


def _join(
    turns: dict[ClassId, int], texts: dict[ClassId, str], most: int, together: str, after: str
) -> Story:
    """Of sounds with a word in common, such as "a fire crackles" and "something crackles", one is told."""
    implied, told = ancestors(turns), list[ClassId]()
    for label in sorted(turns, key=lambda label: phrases()[label].clauses[0].startswith("something")):
        rivals = [other for other in told if turns[other] == turns[label]]
        if label not in implied and not any(_overlap(label, other) for other in rivals):
            told.append(label)
    told = sorted([label for label in turns if label in told][:most], key=turns.__getitem__)

    words: list[str] = []
    named_by = {}
    for place, label in enumerate(told):
        if place:
            words += (
                after if turns[label] > turns[told[place - 1]] else together if place == 1 else "and"
            ).split()
        for word in texts[label].split():
            if word not in FUNCTION_WORDS:
                named_by[len(words)] = label
            words.append(word)
    return Story(
        tuple(words), {label: turn for label, turn in turns.items() if label not in implied}, named_by
    )


def _overlap(one: ClassId, other: ClassId) -> bool:
    return bool(_words(one) & _words(other))


def _words(label: ClassId) -> set[str]:
    return telling(" ".join(phrases()[label].clauses).split())

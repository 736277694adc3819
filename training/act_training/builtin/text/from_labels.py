"""A sentence for a clip that has only AudioSet's labels."""

from collections.abc import Collection
from random import Random

from act_core.ontology import ClassId
from act_training.builtin.text.composition import sentence
from act_training.builtin.text.people import MOST_SOUNDS, is_distinct
from act_training.builtin.text.phrases import phrases
from act_training.builtin.text.scenes import Scene, Sound
from act_training.data.corpus import ancestors, column_of


def compose_sentence(labels: Collection[ClassId], random: Random) -> str:
    """With a clause for each of the most specific labels."""
    sounds: list[Sound] = []
    for label in sorted(set(labels) - ancestors(labels), key=column_of):
        entry = phrases()[label]
        link = random.choice(["and", "while", "as"])
        sound = Sound(label, random.choice(entry.clauses), entry, frozenset([label]), link=link)
        if is_distinct(sound, sounds):
            sounds.append(sound)
    return " ".join(part.text for part in sentence(Scene(tuple(sounds[:MOST_SOUNDS])), random))

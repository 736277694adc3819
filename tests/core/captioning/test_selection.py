import numpy as np
import pytest

from act_core.captioning.selection import Selector
from act_core.captioning.spans import TaggedSpan
from act_core.ontology import Ontology, audioset, user_class
from act_core.tagging.scores import ClassScores
from act_core.tagging.tagger import WindowTags

TAUGHT = [user_class("Zorb"), user_class("Fizzle")]
ONTOLOGY = Ontology([*audioset(), *TAUGHT])
SELECTOR = Selector(ONTOLOGY, [sound.mid for sound in TAUGHT])
MAN, WOMAN = "Male speech, man speaking", "Female speech, woman speaking"


def sounds(heard):
    """From each class's score, and optionally its first and last step of ten."""
    track = np.zeros((10, len(ONTOLOGY)), np.float32)
    for label, value in heard.items():
        score, first, last = value if isinstance(value, tuple) else (value, 0, 9)
        track[first : last + 1, ONTOLOGY.ids.index(ONTOLOGY.find(label).mid)] = score
    span = TaggedSpan.of(WindowTags(ClassScores(ONTOLOGY.ids, track.max(0)), track))
    return {ONTOLOGY.name(sound.class_id): sound for sound in SELECTOR.sounds(span)}


def test_times_are_given_only_where_there_is_an_order():
    assert sounds({"Dog": (0.9, 0, 4), "Siren": (0.6, 5, 9)})["Siren"].span == (0.5, 1)
    assert sounds({"Dog": (0.9, 0, 9), "Siren": (0.6, 5, 9)})["Siren"].span is None


@pytest.mark.parametrize(
    ("heard", "chosen"),
    [
        ({"Speech": 0.8, MAN: 0.001, WOMAN: 0.009}, [WOMAN]),
        ({"Speech": 0.8, MAN: 0.45, WOMAN: 0.5}, ["Speech"]),
        ({"Dog": 0.8, WOMAN: 0.009}, ["Dog"]),
        ({"Dog": 0.9, "Siren": 0.1}, ["Dog"]),
        ({"Animal": 0.9, "Dog": 0.8, "Bark": 0.5, "Siren": 0.6}, ["Bark", "Siren"]),
        ({"Rain": 0.6, "Inside, small room": 0.9}, ["Rain"]),
        ({"Dog": 0.4, "Zorb": 0.45, "Fizzle": 0.5}, ["Fizzle"]),
        ({"Dog": 0.4, "Zorb": 0.45}, ["Dog"]),
    ],
)
def test_the_most_specific_sounds_that_the_scores_support_are_chosen(heard, chosen):
    assert list(sounds(heard)) == chosen


@pytest.mark.parametrize(
    ("heard", "general"),
    [
        ({"Animal": 0.8, "Dog": 0.15, "Frog": 0.15}, "Animal"),
        ({"Moo": 0.1, "Frog": 0.09, "Bark": 0.08}, "Animal"),
        ({"Blender": 0.1, "Drill": 0.09, "Idling": 0.08}, "Mechanisms"),
        ({"Moo": 0.05, "Drill": 0.04, "Rain": 0.04, "Flute": 0.04}, "Noise"),
    ],
)
def test_an_unsure_tagger_gets_a_more_general_word(heard, general):
    assert list(sounds(heard)) == [general]


def test_alternatives_are_other_sounds_and_not_relatives_of_the_first():
    by_name = {"Bark": 0.6, "Dog": 0.6, "Animal": 0.4, "Croak": 0.2, "Rain": 0.01}
    scores = {ONTOLOGY.find(name).mid: score for name, score in by_name.items()}
    alternatives = [ONTOLOGY.name(choice.class_id) for choice in SELECTOR.alternatives(scores)]
    assert alternatives == ["Bark", "Croak"]

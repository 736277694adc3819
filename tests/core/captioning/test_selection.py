import numpy as np
import pytest

from act_core.captioning.selection import FAMILIES, UNKNOWN, Selector
from act_core.captioning.spans import Hearing, Passage
from act_core.ontology import audioset, user_class

CLASSES = (*audioset(), user_class("Zorb"), user_class("Fizzle"))
LABELS = [sound.label for sound in CLASSES]
MAN, WOMAN = "Male speech, man speaking", "Female speech, woman speaking"


def sounds(heard):
    """From each class's score, and optionally its first and last step of ten."""
    track = np.zeros((10, len(CLASSES)), np.float32)
    for label, value in heard.items():
        score, first, last = value if isinstance(value, tuple) else (value, 0, 9)
        track[first : last + 1, LABELS.index(label)] = score
    chosen = Selector(CLASSES, taught=2).sounds(Passage.of(Hearing(track.max(0), track)))
    return {LABELS[sound.class_index]: sound for sound in chosen}


def test_times_are_given_only_where_there_is_an_order():
    assert sounds({"Dog": (0.9, 0, 4), "Siren": (0.6, 5, 9)})["Siren"].span == (0.5, 1)
    assert sounds({"Dog": (0.9, 0, 9), "Siren": (0.6, 5, 9)})["Siren"].span is None


@pytest.mark.parametrize(
    ("heard", "told"),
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
def test_the_most_specific_sounds_that_the_scores_support_are_told(heard, told):
    assert list(sounds(heard)) == told


@pytest.mark.parametrize(
    ("heard", "general"),
    [
        ({"Animal": 0.8, "Dog": 0.15, "Frog": 0.15}, "Animal"),
        ({"Moo": 0.1, "Frog": 0.09, "Bark": 0.08}, "Animal"),
        ({"Blender": 0.1, "Drill": 0.09, "Idling": 0.08}, "Mechanisms"),
        ({"Moo": 0.05, "Drill": 0.04, "Rain": 0.04, "Flute": 0.04}, UNKNOWN),
    ],
)
def test_an_unsure_tagger_gets_a_more_general_word(heard, general):
    assert list(sounds(heard)) == [general]


def test_rivals_are_other_sounds_and_not_the_same_ones_kin():
    scores = np.zeros(len(CLASSES), np.float32)
    for label, score in {"Bark": 0.6, "Dog": 0.6, "Animal": 0.4, "Croak": 0.2, "Rain": 0.01}.items():
        scores[LABELS.index(label)] = score
    assert [LABELS[one.class_index] for one in Selector(CLASSES, taught=2).rivals(scores)] == [
        "Bark",
        "Croak",
    ]


def test_every_family_is_made_of_real_classes():
    assert {*FAMILIES, *(label for members in FAMILIES.values() for label in members)} <= set(LABELS)

from dataclasses import replace

import numpy as np
import pytest

from act_core.captioning.cues import TAGS_READ, read_cues
from act_core.captioning.families import ancestors_by_class
from act_core.captioning.readings import Readings
from act_core.captioning.spans import TaggedSpan
from act_core.ontology import Ontology, audioset, user_class
from act_core.options import Options
from act_core.tagging.scores import ClassScores
from act_core.tagging.tagger import WindowTags

TAUGHT = [user_class("Zorb"), user_class("Fizzle")]
TAUGHT_IDS = [sound.mid for sound in TAUGHT]
ONTOLOGY = Ontology([*audioset(), *TAUGHT])
MAN, WOMAN = "Male speech, man speaking", "Female speech, woman speaking"
CHILD = "Child speech, kid speaking"


def span_of(heard):
    """From each class's score, and optionally its first and last step of ten."""
    track = np.zeros((10, len(ONTOLOGY)), np.float32)
    for label, value in heard.items():
        score, first, last = value if isinstance(value, tuple) else (value, 0, 9)
        track[first : last + 1, ONTOLOGY.ids.index(ONTOLOGY.find(label).mid)] = score
    return TaggedSpan.of(WindowTags(ClassScores(ONTOLOGY.ids, track.max(0)), track))


def cues(heard, **fields):
    read = read_cues(replace(span_of(heard), **fields), ONTOLOGY, TAUGHT_IDS)
    return {ONTOLOGY.name(cue.name) if cue.name in ONTOLOGY else cue.name: cue for cue in read}


def test_a_tag_has_its_times():
    siren = cues({"Dog": (0.9, 0, 4), "Siren": (0.6, 5, 9)})["Siren"]
    assert (siren.onset, siren.offset) == (0.5, 1)


def test_weak_tags_are_passed_on_with_their_scores():
    assert cues({"Dog": 0.9, "Siren": 0.1})["Siren"].score == pytest.approx(0.1)


def test_only_the_leading_tags_are_read():
    heard = {sound.label: 0.5 for sound in list(audioset())[100:130]}
    assert len(cues(heard).keys() & heard) == TAGS_READ


def test_a_speaker_gets_their_squared_share_of_the_score_for_speech():
    assert cues({"Speech": 0.8, MAN: 0.003, WOMAN: 0.009})[WOMAN].score == pytest.approx(0.72)


def test_a_childs_small_lead_is_not_widened():
    assert cues({"Speech": 0.8, WOMAN: 0.003, CHILD: 0.009})[CHILD].score == pytest.approx(0.6)


def test_a_speaker_without_speech_is_not_raised():
    assert WOMAN not in cues({"Dog": 0.8, WOMAN: 0.009})


def test_a_taught_sound_is_read_only_once_it_is_named():
    read = cues({"Dog": 0.4, "Zorb": 0.45, "Fizzle": 0.5})
    assert read.keys() & {"Zorb", "Fizzle"} == {"Fizzle"}


def test_categories_and_attributes_follow_the_tags():
    categories = ClassScores.of(("WOODImpt", "RAIN"), {"WOODImpt": 0.7, "RAIN": 0.01})
    attributes = {"count": 3, "space": "dry", "tempo_bpm": 150.0, "key": "A minor", "loudness_lufs": -14.0}
    assert list(cues({"Knock": 0.9}, categories=categories, attributes=attributes)) == [
        *("Knock", "WOODImpt", "length=medium", "space=dry", "count=3", "key=minor", "tempo_bpm=fast")
    ]


def test_a_category_that_only_restates_a_sure_tag_is_left_out():
    assert "TOOLHand" not in cues(
        {"Sawing": 0.9}, categories=ClassScores.of(("TOOLHand",), {"TOOLHand": 0.9})
    )


def test_the_background_is_marked_on_its_tag():
    read = cues({"Knock": 0.9, "Rain": 0.5}, attributes={"background": "Rain"})
    assert [name for name, cue in read.items() if cue.is_background] == ["Rain"]


def test_other_readings_are_other_sounds_and_not_relatives_of_the_first():
    by_name = {"Bark": 0.6, "Dog": 0.6, "Animal": 0.4, "Croak": 0.2, "Rain": 0.01}
    scores = {ONTOLOGY.find(name).mid: score for name, score in by_name.items()}
    readings = Readings(ancestors_by_class(ONTOLOGY)).of(scores)
    assert [ONTOLOGY.name(cue.name) for cue in readings] == ["Bark", "Croak"]


def test_a_man_as_another_reading_is_worded_as_a_man(exact):
    span = span_of({"Dog": 0.6, "Speech": 0.4, MAN: 0.3})
    [readings] = exact.pipeline.generator.other_readings([span], Options())
    assert [reading.caption for reading in readings] == ["A dog barks", "A man speaks"]

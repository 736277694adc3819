from random import Random

import pytest

from act_core.class_ids import DOG, MALE_SPEECH, SIREN, SPEECH
from act_core.ontology import audioset
from act_training.builtin.text.composition import WORDS, label, sentence
from act_training.builtin.text.from_labels import compose_sentence
from act_training.builtin.text.grammar import Grammar
from act_training.builtin.text.people import described_scenes, without_speaker
from act_training.builtin.text.phrases import effect_phrases, family_of, phrases_of
from act_training.builtin.text.scenes import THROUGHOUT, Scene, Sound
from act_training.builtin.text.tag_noise import Tagger, TagNoise

TEXT = 3 * [
    *(
        "A person is speaking",
        "A dog is barking",
        "A dog barks",
        "Dogs are barking",
        "A siren is wailing",
        "A siren wails",
    ),
    *(
        "A man is speaking",
        "A man speaks",
        "A man is laughing",
        "A man laughs",
        "Rain is falling",
        "Rain falls",
    ),
]


def scene_of(caption):
    return described_scenes([(text, frozenset()) for text in (*TEXT, caption)], min_word_count=1)[-1]


def sound(name, **fields):
    name = audioset().find(name).mid if name not in effect_phrases() else name
    return Sound(name, phrases_of(name).clauses[0], phrases_of(name), frozenset([name]), **fields)


def text_of(parts):
    return " ".join(part.text for part in parts).replace(" ,", ",")


@pytest.mark.parametrize(
    ("caption", "clauses"),
    [
        ("An adult male is speaking loudly in the distance", ["a man speaks"]),
        ("Dog barking with rain falling", ["a dog barks", "rain falls"]),
        ("Dogs barking several times", ["dogs bark"]),
        ("A man speaking and laughing", ["a man speaks and laughs"]),
        ("A man speaks followed by vehicle", ["a man speaks"]),
    ],
)
def test_a_caption_becomes_whole_clauses_in_the_simple_present(caption, clauses):
    assert [clause.text for clause in Grammar(TEXT).clauses(caption)] == clauses


def test_a_captions_words_give_its_sounds_their_order():
    scene = scene_of("A siren wails, followed by a dog barking")
    assert [(one.place, one.class_ids & {SIREN, DOG}) for one in scene.sounds] == [(0, {SIREN}), (1, {DOG})]


def test_the_tags_keep_that_order():
    cues = TagNoise({}, {}).cues(scene_of("A siren wails, then a dog barks"), Tagger.AUDIOSET, Random(0))
    onsets = {cue.name: cue.onset for cue in cues}
    assert onsets[SIREN] < onsets[DOG]


def test_a_thing_is_not_said_twice():
    assert len(scene_of("A dog barks and dogs are barking").sounds) == 1


def test_only_speech_tells_a_persons_sex():
    assert scene_of("A man laughs").sounds[0].clause == "a person laughs"


def test_a_caption_has_a_version_without_its_speaker():
    [spoken] = scene_of("A man speaks").sounds
    assert spoken.class_ids == {SPEECH, MALE_SPEECH}
    assert without_speaker(spoken).clause == "a person speaks"


@pytest.mark.parametrize(
    ("name", "attributes", "text"),
    [
        ("Knock", {"count": 3, "repetition": "repeated"}, "three knocks"),
        ("Bark", {"count": 2, "space": "echoing"}, "a dog barks twice with an echo"),
        ("Rain", {"repetition": "single", "level": "steady"}, "rain falls steadily"),
        ("Walk", {"repetition": "repeated", "pace": "slow"}, "slow footsteps"),
        ("Music", {"tempo_bpm": 60, "key": "A minor"}, "music plays at a slow tempo in a minor key"),
    ],
)
def test_a_sound_alone_is_said_with_the_attributes_that_suit_it(name, attributes, text):
    assert text_of(sentence(Scene((sound(name),), attributes=attributes), Random(0))) == text


def test_a_sentence_composed_from_labels_names_each_specific_one_once():
    labels = [audioset().find(name).mid for name in ("Animal", "Dog", "Bark", "Rain")]
    assert compose_sentence(labels, Random(0)) in [
        f"a dog barks {link} rain falls" for link in ("and", "while", "as")
    ]


def test_a_long_scene_tells_its_course():
    sounds = (sound("Female speech"), sound("Piano", place=1), sound("Traffic noise", place=THROUGHOUT))
    text = text_of(sentence(Scene(sounds, duration_s=60), Random(0)))
    assert text == "a woman speaks at length, then piano music plays, with traffic throughout"


def test_every_sound_has_a_sentence_and_a_label_of_its_own_words():
    for name in (*audioset().ids, *effect_phrases()):
        entry = phrases_of(name)
        allowed = set(" ".join([*entry.clauses, entry.noun or "", entry.label, *WORDS]).split())
        scene = Scene((sound(name),))
        assert set(text_of(sentence(scene, Random(0)) + label(scene)).split()) <= allowed


@pytest.mark.parametrize(("name", "family"), [("Bus", "vehicle"), ("Moo", "animal"), ("METLImpt", "metal")])
def test_a_sound_has_a_family(name, family):
    assert family_of(sound(name).name).name == family

"""What the built-in decoder makes of its cues."""

import re
from random import Random

import pytest
import torch

from act_core.captioning.cues import attribute_cues
from act_core.captioning.writing import write
from act_core.model_store.folder import builtin_writer
from act_core.models.bridges import Cue
from act_core.ontology import audioset
from act_core.options import Options

LABELS = [sound.label for sound in audioset()]
MAN, WOMAN = "Male speech, man speaking", "Female speech, woman speaking"


@pytest.fixture(scope="module")
def writer():
    return builtin_writer().eval()


def tag(label, *fields):
    return Cue(audioset().find(label).mid, *fields)


@torch.inference_mode()
def caption(writer, cues, attributes=None, seconds=10, **options):
    memory = writer.bridge([[*cues, *attribute_cues(attributes or {}, seconds)]])
    [[best, *_]] = write(writer, memory, Options(**options))
    return writer.vocabulary.text(best.tokens).lower()


def test_two_sounds_at_once_are_both_named_without_an_order(writer):
    text = caption(writer, [tag("Bark", 0.8), tag("Siren", 0.7)])
    assert set(re.findall("dog|siren|then", text)) == {"dog", "siren"}


@pytest.mark.parametrize(("first", "second"), [("Dog", "Siren"), ("Siren", "Dog")])
def test_sounds_in_turn_are_named_in_order(writer, first, second):
    text = caption(writer, [tag(first, 0.6, 0, 0.5), tag(second, 0.7, 0.5, 1)])
    assert re.search(f"{first}.* then .*{second}".lower(), text)


@pytest.mark.parametrize(
    "guesses", [("Drill", "Dental drill"), ("Boom", "Eruption"), ("White noise", "Pink noise")]
)
def test_two_guesses_at_one_sound_are_one_sound(writer, guesses):
    text = caption(writer, [tag(guesses[0], 0.6), tag(guesses[1], 0.45)])
    assert not re.search(r"\b(and|while|as|then)\b", text)


@pytest.mark.parametrize(
    ("man", "woman", "speaker"),
    [(0.75, 0.05, "a man"), (0.05, 0.75, "a woman"), (0.4, 0.38, "a person|someone")],
)
def test_the_speaker_is_named_only_if_it_is_clear(writer, man, woman, speaker):
    assert re.match(speaker, caption(writer, [tag("Speech", 0.8), tag(MAN, man), tag(WOMAN, woman)]))


def test_a_doubtful_kind_gets_its_family(writer):
    guesses = [tag("Moo", 0.12), tag("Oink", 0.11), tag("Growling", 0.1), tag("Sheep", 0.1)]
    assert "animal" in caption(writer, guesses)


def test_an_effect_is_named_from_its_category(writer):
    assert "laser" in caption(writer, [tag("Beep", 0.08), Cue("LASRGun", 0.8)], seconds=0.6)


@pytest.mark.parametrize("label", ["Knock", "Bark", "Gunshot"])
@pytest.mark.parametrize(
    ("count", "words"), [(1, "single|once"), (2, "two|twice"), (3, "three"), (4, "four"), (5, "five")]
)
def test_a_count_is_said(writer, label, count, words):
    attributes = {"count": count, "repetition": "single" if count == 1 else "repeated"}
    assert re.search(words, caption(writer, [tag(label, 0.8)], attributes))


@pytest.mark.parametrize(
    ("label", "attributes", "words"),
    [
        ("Rain", {"level": "steady"}, "steadily"),
        ("Walk", {"repetition": "repeated", "pace": "slow"}, "slow"),
        ("Bark", {"space": "echoing"}, "echo"),
        ("Car", {"movement": "left to right"}, "left to right"),
        ("Music", {"key": "A minor"}, "minor"),
    ],
)
def test_an_attribute_is_said_only_if_it_was_measured(writer, label, attributes, words):
    said = [words in caption(writer, [tag(label, 0.8)], measured) for measured in (attributes, {})]
    assert said == [True, False]


def test_a_long_recording_tells_its_course(writer):
    voice = [tag("Speech", 0.65, 0, 0.55), tag(WOMAN, 0.6, 0, 0.55)]
    others = [tag("Piano", 0.55, 0.55, 1), tag("Traffic noise", 0.45)]
    text = caption(writer, voice + others, seconds=300)
    assert re.fullmatch(r"a woman \w+ at length, then .*piano.*, with traffic throughout", text)


@pytest.mark.parametrize(("label", "text"), [("Bark", "dog barking"), ("Rock music", "rock music")])
def test_a_label_is_short(writer, label, text):
    assert caption(writer, [tag(label, 0.9)], style="label") == text


@pytest.mark.parametrize("max_words", [2, 4, 5, 7, 22])
def test_no_caption_dangles_or_repeats_itself_whatever_the_limit(writer, max_words):
    random = Random(0)
    for _ in range(10):
        text = caption(writer, [tag(label, 0.8) for label in random.sample(LABELS, 3)], max_words=max_words)
        words = text.split()
        triples = list(zip(words, words[1:], words[2:], strict=False))
        assert 0 < len(words) <= max_words
        assert not re.search(r"(\b(a|an|the|and|while|as|is|then)|,)$", text)
        assert len(set(triples)) == len(triples), text

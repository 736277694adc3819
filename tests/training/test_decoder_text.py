from random import Random

import pytest

from act_core.ontology import audioset
from act_training.builtin.text.audiocaps import parse_story, plain_words, stories_of
from act_training.builtin.text.composition import compose_label, compose_story
from act_training.builtin.text.lexicon import Lexicon
from act_training.builtin.text.tag_noise import Mishearing
from act_training.data.corpus import parse_labels

BARK, SIREN, SPEECH = parse_labels("Bark|Siren|Speech")
[MAN] = parse_labels("Male speech, man speaking")


@pytest.fixture(scope="module")
def lexicon():
    return Lexicon([["a", "dog", "and", "a", "man", "speaks"]])


def test_every_class_has_a_sentence_and_a_label_that_name_it(lexicon):
    for label in audioset().ids:
        for story in (compose_story({label: 0}, Random(label)), compose_label({label: 0})):
            assert lexicon.supports([label], story.words)
            assert lexicon.names(label, story.words), story.words


def test_a_caption_gives_its_sounds_their_order_and_the_tags_keep_it(lexicon):
    story = parse_story(plain_words("A siren wails, followed by a dog barking"), [BARK], lexicon)
    assert story.turns == {SIREN: 0, BARK: 1}
    spans = {sound.class_id: sound.span for sound in Mishearing({}, lexicon)(story, Random(0))}
    assert spans[SIREN][0] < spans[BARK][0]


@pytest.mark.parametrize("caption", ["A dog barks followed by something", "A dog barks and whines"])
def test_what_no_tag_supports_is_not_learnt(lexicon, caption):
    assert parse_story(plain_words(caption), [BARK], lexicon) is None


def test_a_caption_loses_its_embellishments_and_is_also_told_without_the_speakers_sex(lexicon):
    words = plain_words("An adult male speaks loudly in the distance")
    told = {" ".join(story.words): [*story.turns] for story in stories_of(words, [SPEECH], lexicon)}
    assert told == {"a man speaks": [MAN], "a person speaks": [SPEECH]}

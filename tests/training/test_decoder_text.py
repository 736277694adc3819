from random import Random

import pytest

from act_core.class_ids import MALE_SPEECH, SIREN, SPEECH
from act_core.ontology import audioset
from act_training.builtin.text.audiocaps import align, aligned_versions, plain_words
from act_training.builtin.text.composition import compose_label, compose_sentence
from act_training.builtin.text.lexicon import Lexicon
from act_training.builtin.text.tag_noise import TagNoise

BARK = audioset().find("Bark").mid


@pytest.fixture(scope="module")
def lexicon():
    return Lexicon([["a", "dog", "and", "a", "man", "speaks"]])


def test_every_class_has_a_sentence_and_a_label_that_name_it(lexicon):
    for class_id in audioset().ids:
        for caption in (compose_sentence({class_id: 0}, Random(class_id)), compose_label({class_id: 0})):
            assert lexicon.supports([class_id], caption.words), caption.words
            assert lexicon.names(class_id, caption.words), caption.words


def test_a_caption_gives_its_sounds_their_order_and_the_tags_keep_it(lexicon):
    caption = align(plain_words("A siren wails, followed by a dog barking"), [BARK], lexicon)
    assert caption.order == {SIREN: 0, BARK: 1}
    onsets = {sound.class_id: sound.span[0] for sound in TagNoise({}, lexicon)(caption, Random(0))}
    assert onsets[SIREN] < onsets[BARK]


@pytest.mark.parametrize("caption", ["A dog barks followed by something", "A dog barks and whines"])
def test_a_caption_that_its_tags_do_not_support_is_left_out(lexicon, caption):
    assert align(plain_words(caption), [BARK], lexicon) is None


def test_a_caption_loses_its_embellishments():
    assert plain_words("An adult male speaks loudly in the distance") == ["a", "man", "speaks"]


def test_a_caption_with_one_speaker_has_a_version_without_their_sex(lexicon):
    original, neutral = aligned_versions(["a", "man", "speaks"], [SPEECH], lexicon)
    assert list(original.order) == [MALE_SPEECH]
    assert neutral.words == ("a", "person", "speaks")
    assert list(neutral.order) == [SPEECH]

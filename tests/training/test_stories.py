from random import Random

from act_core.classes import audioset_classes
from act_training.builtin.mishearing import Mishearing
from act_training.builtin.stories import compose_story, parse_story
from act_training.data.corpus import class_index

DOG, SIREN = class_index()["Dog"], class_index()["Siren"]


def test_every_class_has_words():
    assert all(compose_story([label], Random(0)).named_by for label in range(len(audioset_classes())))


def test_a_caption_gives_its_sounds_their_order_and_the_tags_keep_it():
    story = parse_story("A siren wails, followed by a dog barking", [DOG])
    assert (story.turns[SIREN], story.turns[DOG]) == (0, 1)
    spans = {sound.class_index: sound.span for sound in Mishearing([])(story, Random(0))}
    assert spans[SIREN][0] < spans[DOG][0]


def test_an_order_that_no_tag_supports_is_not_learnt():
    assert parse_story("A dog barks followed by something", [DOG]) is None

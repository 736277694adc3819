from random import Random

import pytest
import torch

from act_core.captioning.constraints import ORDER_WORDS
from act_core.captioning.writing import write
from act_core.model_store.folder import builtin_writer
from act_core.models.bridges import Sound
from act_core.models.writer import CaptionWriter
from act_core.ontology import audioset
from act_core.options import Options

LABELS = [sound.label for sound in audioset()]


@pytest.fixture(scope="module")
def writer():
    return builtin_writer().eval()


@torch.inference_mode()
def captions(writer, clips, *, in_turn=False, **options):
    sounds = [
        [
            Sound(audioset().find(label).mid, 0.9 - 0.1 * at, (at / 2, (at + 1) / 2) if in_turn else None)
            for at, label in enumerate(labels)
        ]
        for labels in clips
    ]
    found = write(writer, writer.bridge(sounds), Options(**options), sounds)
    return [writer.vocabulary.text(best.tokens).lower() for best, *_ in found]


def test_even_an_untrained_decoder_says_only_what_the_tags_support(writer):
    torch.manual_seed(0)
    untrained = CaptionWriter(writer.config, audioset().ids, writer.vocabulary)
    untrained.lexicon.copy_(writer.lexicon)
    [caption] = captions(untrained, [["Bark"]], max_words=60)
    said = set(caption.split())
    assert {word for word in said if not writer.lexicon[:, writer.vocabulary.ids[word]].all()} <= {
        *("dog", "dogs", "puppy", "puppies", "animal", "animals", "bark", "barks", "barking", "barked")
    }
    assert not said & ORDER_WORDS


def test_two_sounds_are_both_named_and_in_order_only_if_they_have_one(writer):
    [together] = captions(writer, [["Bark", "Siren"]])
    forwards, backwards = captions(writer, [["Bark", "Siren"], ["Siren", "Bark"]], in_turn=True)
    assert {"dog", "siren"} <= set(together.split())
    assert not ORDER_WORDS & set(together.split())
    assert forwards.index("dog") < forwards.index("then") < forwards.index("siren")
    assert backwards.index("siren") < backwards.index("then") < backwards.index("dog")


def test_a_label_is_short(writer):
    assert captions(writer, [["Bark"], ["Rock music"]], style="label") == ["dog barking", "rock music"]


@pytest.mark.parametrize("max_words", [2, 4, 5, 7, 22])
def test_no_caption_dangles_or_repeats_itself_whatever_the_limit(writer, max_words):
    random = Random(0)
    for caption in captions(writer, [random.sample(LABELS, 3) for _ in range(30)], max_words=max_words):
        words = caption.split()
        triples = list(zip(words, words[1:], words[2:], strict=False))
        assert 0 < len(words) <= max_words
        assert words[-1] not in ("a", "an", "the", "and", "while", "as", "is", "then"), caption
        assert len(set(triples)) == len(triples), caption

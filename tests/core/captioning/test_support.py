import pytest

from act_core import class_ids as ids
from act_core.captioning.families import ancestors_by_class
from act_core.captioning.support import TagSupport
from act_core.models.bridges import Cue
from act_core.ontology import audioset
from act_core.timeline import Alternative

CLASS_CAPTIONS = {
    "Rain": "Rain falls",
    "Laughter": "A person giggles",
    "Baby cry, infant cry": "A baby cries",
    "Music": "Music plays",
    "Guitar": "Someone plays a guitar",
    "Speech": "Someone speaks",
    "Dog": "A dog barks",
    "Siren": "A siren wails",
}
SUPPORT = TagSupport(audioset(), ancestors_by_class(audioset()))


def best_caption(heard, *captions):
    """The captions come in the decoder's order."""
    tags = SUPPORT.tags([Cue(audioset().find(name).mid, score) for name, score in heard.items()])
    class_captions = {
        audioset().find(name).mid: Alternative(text, 1) for name, text in CLASS_CAPTIONS.items()
    }
    beams = [Alternative(caption, 0.6 - 0.1 * place) for place, caption in enumerate(captions)]
    return SUPPORT.ranked(beams, tags, class_captions)[0].caption


@pytest.mark.parametrize(
    ("heard", "first", "second"),
    [
        ({"Rain": 0.5}, "It is very quiet", "It rains"),
        ({"Speech": 0.8}, "A synthetic sound effect", "A man talks"),
        ({"Laughter": 0.7, "Baby cry, infant cry": 0.3}, "A baby cries", "Someone giggles"),
    ],
)
def test_a_caption_that_names_the_stronger_tag_wins(heard, first, second):
    assert best_caption(heard, first, second) == second


@pytest.mark.parametrize(
    ("heard", "first", "second"),
    [
        ({"Rain": 0.1}, "A steady hiss", "Rain falls"),
        ({"Music": 0.9, "Guitar": 0.4}, "Someone plays a guitar", "Music plays"),
        ({"Rain": 0.8, "Laughter": 0.3}, "Rain falls", "Rain falls and a person giggles"),
        ({"Speech": 0.9, "Rain": 0.2}, "A man talks as rain falls", "A man speaks"),
    ],
    ids=["a faint tag", "a kind of the stronger tag", "a second sound", "speech"],
)
def test_the_decoders_choice_stands(heard, first, second):
    assert best_caption(heard, first, second) == first


def test_the_words_of_a_house_style_name_no_tag():
    dog, siren = Alternative("Archive: a dog barks.", 0.3), Alternative("Archive: a siren wails.", 0.4)
    assert SUPPORT.ranked([siren, dog], {ids.DOG: 0.8}, {ids.DOG: dog, ids.SIREN: siren})[0] == dog

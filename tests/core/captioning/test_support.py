import pytest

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
}


def best_caption(heard, *captions):
    """The captions come in the decoder's order."""
    support = TagSupport(audioset())
    tags = support.tags([Cue(audioset().find(name).mid, score) for name, score in heard.items()])
    class_captions = {tag: Alternative(CLASS_CAPTIONS[audioset().name(tag)], 1) for tag in tags}
    beams = [Alternative(caption, 0.6 - 0.1 * place) for place, caption in enumerate(captions)]
    return support.ranked(beams, tags, class_captions)[0].caption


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

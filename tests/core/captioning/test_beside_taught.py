from dataclasses import replace

import numpy as np
import pytest
from fake_tagger import fake_captioner

from act_core import class_ids as ids
from act_core.captioning.beside_taught import joined, sounds_beside
from act_core.captioning.generation import CaptionGenerator
from act_core.captioning.spans import TaggedSpan
from act_core.ontology import Ontology, audioset
from act_core.options import Options
from act_core.tagging.scores import ClassScores
from act_core.tagging.tagger import WindowTags

TAUGHT = ids.VACUUM_CLEANER  # it stands for a taught sound, since the built-in decoder has words for it
SCORES = ClassScores.of(
    audioset().ids, {TAUGHT: 0.9, ids.BLENDER: 0.9, ids.SIREN: 0.8, ids.DOG: 0.7, ids.BIRD: 0.3}
)
SPAN = TaggedSpan.of(WindowTags(SCORES, np.tile(SCORES.vector, (10, 1))))


def ontology(resembles):
    return Ontology(replace(one, resembles=resembles) if one.mid == TAUGHT else one for one in audioset())


@pytest.mark.parametrize(("resembles", "told"), [((ids.BLENDER,), {ids.SIREN, ids.DOG}), (None, {ids.SIREN})])
def test_a_taught_sound_hides_only_what_it_may_be_taken_for(resembles, told):
    beside = sounds_beside(SPAN, ontology(resembles), [TAUGHT])
    assert {class_id for class_id, score in beside.scores.items() if score} == told


@pytest.mark.parametrize("word", ["vacuum", "siren"])
def test_the_caption_names_the_taught_sound_and_the_siren(word):
    pipeline = fake_captioner().pipeline
    generator = CaptionGenerator(pipeline.generator.writer, ontology(None), [TAUGHT], pipeline.executor)
    assert word in generator.best_caption(SPAN, Options())


@pytest.mark.parametrize(
    ("caption", "other", "both"),
    [
        ("A hob is lit", "A siren wails", "A hob is lit, and a siren wails"),
        ("A hob is lit.", "A siren wails", "A hob is lit, and a siren wails"),
        (
            "Tape: a hob hisses (close).",
            "Tape: a cat meows (close).",
            "Tape: a hob hisses, and a cat meows (close).",
        ),
        ("Кот Мурзик", "TV static hisses", "Кот Мурзик, and TV static hisses"),
        ("[HOB HISSING]", "[SIREN WAILING]", "[HOB HISSING, AND SIREN WAILING]"),
    ],
)
def test_two_captions_are_joined_inside_one_frame(caption, other, both):
    assert joined(caption, other, Options()) == both

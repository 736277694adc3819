"""tests/release/test_stored_models.py upgrades a real model of version 0.1.0."""

import pytest
import torch

from act_core.captioning.cues import attribute_cues
from act_core.captioning.writing import write
from act_core.class_ids import SIREN
from act_core.model_store.folder import builtin_writer
from act_core.model_store.upgrade import upgrade
from act_core.models.bridges import Cue
from act_core.ontology import audioset
from act_core.options import Options

pytestmark = pytest.mark.slow

SAID = {
    ("user:kettle", "sentence"): "grandma's old kettle is whistling on the stove in the back kitchen",
    ("user:kettle", "label"): "kettle",
    ("user:rex", "sentence"): "rex barks at the postman",
    ("user:rex", "label"): "rex barking",
}


class OldWriter:
    class_ids = (*audioset().ids, "user:kettle", "user:rex")

    def words_for(self, class_id, style):
        return SAID[class_id, style].split()


@pytest.fixture(scope="module")
def upgraded():
    return upgrade(OldWriter(), builtin_writer())


@torch.inference_mode()
def caption(writer, cues, style="sentence"):
    [[best, *_]] = write(writer, writer.bridge([cues]), Options(style=style))
    return writer.vocabulary.text(best.tokens).lower()


@pytest.mark.parametrize(("class_id", "style"), SAID)
def test_a_taught_sound_keeps_its_words(upgraded, class_id, style):
    assert caption(upgraded, [Cue(class_id, 0.7)], style) == SAID[class_id, style]


def test_another_sound_is_worded_as_the_built_in_decoder_words_it(upgraded):
    cues = [Cue(SIREN, 0.8), *attribute_cues({}, 10)]
    assert caption(upgraded, cues) == caption(builtin_writer(), cues)

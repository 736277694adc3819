import numpy as np
import pytest

from act_core import class_ids as ids
from act_core.captioning.spans import ScoreAccumulator, TaggedSpan
from act_core.tagging.calibration import Calibration
from act_core.tagging.scores import ClassScores
from act_core.tagging.tagger import WindowTags

CAUTIOUS = Calibration(slope=1, intercept=-np.log(4))  # it divides the odds by four


def window(by_id, **fields):
    scores = ClassScores.of(tuple(by_id), by_id)
    return WindowTags(scores, scores.vector[None], **fields)


def test_confidence_follows_the_calibration():
    span = TaggedSpan.of(window({ids.SIREN: 0.8}, calibration=CAUTIOUS))
    assert span.confidence == pytest.approx(0.5)
    assert span.uncertain


def test_pooled_windows_keep_their_calibration():
    accumulator = ScoreAccumulator(0, (ids.SIREN,))
    tags = window({ids.SIREN: 0.8}, calibration=CAUTIOUS)
    accumulator.add(tags, first_step=0, steps=1)
    assert accumulator.span(TaggedSpan.of(tags).track).confidence == pytest.approx(0.5)


def test_being_sure_of_the_room_is_not_being_sure_of_the_sound():
    assert TaggedSpan.of(window({ids.INSIDE_SMALL_ROOM: 0.95, ids.SIREN: 0.4})).uncertain


@pytest.mark.parametrize("score", [0, 1])
def test_the_extreme_scores_have_a_probability(score):
    assert CAUTIOUS.probability(score) == pytest.approx(score, abs=0.001)

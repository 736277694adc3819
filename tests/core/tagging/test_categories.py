import numpy as np
import pytest

from act_core.class_ids import DOG, SIREN
from act_core.ontology import audioset
from act_core.tagging.categories import best_categories
from act_core.tagging.scores import ClassScores

TAGS = ClassScores.of(audioset().ids, {SIREN: 0.75, DOG: 0.25})


def test_a_taggers_own_categories_come_best_first():
    own = ClassScores(("RAIN", "WIND", "THUN", "SWSH"), np.float32([0.2, 0.1, 0.4, 0.3]))
    assert [one.cat_id for one in best_categories(TAGS, own)] == ["THUN", "SWSH", "RAIN"]


def test_a_tagger_without_categories_gets_those_of_its_tags():
    first, second, _ = best_categories(TAGS, None)
    assert (first.cat_id, first.score) == ("ALRMSirn", 0.75)
    assert second.cat_id == "ANMLDog"


def test_the_json_gives_three_categories(captioner, knocking):
    categories = captioner.caption(knocking, rate_hz=44_100).to_dict()["categories"]
    assert [set(category) for category in categories] == [{"cat_id", "score"}] * 3


def test_the_built_in_model_files_birdsong_under_birds(captioner, birds):
    assert captioner.caption(birds, rate_hz=44_100).categories[0].cat_id.startswith("BIRD")


def test_a_long_recordings_categories_are_still_probabilities(captioner, siren, birds):
    timeline = captioner.caption(np.concatenate([siren, birds, siren]), rate_hz=44_100)
    assert sum(category.score for category in timeline.categories) == pytest.approx(0.6, abs=0.4)


def test_silence_has_no_category(captioner):
    assert captioner.caption(np.zeros(16_000, np.float32), rate_hz=16_000).categories == ()

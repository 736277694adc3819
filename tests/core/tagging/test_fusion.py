import numpy as np
import pytest

from act_core.audio.mono import MonoAudio
from act_core.tagging.calibration import calibration_of
from act_core.tagging.fusion import TaggerGroup
from act_core.tagging.scores import ClassScores
from act_core.tagging.tagger import WindowTags


class FixedTagger:
    """Gives the same scores for any window, and its own rate as the embedding."""

    def __init__(self, rate_hz, scores, untrained=()):
        self.rate_hz = rate_hz
        self.class_ids = tuple(scores)
        self.unreliable_ids = frozenset(untrained)
        self.weights_hash = self.encoder_hash = str(rate_hz)
        self.lengths = []
        self._scores = ClassScores.of(self.class_ids, scores)

    def tag(self, waves, *, max_gain_db):
        self.lengths += map(len, waves)
        track = np.tile(self._scores.vector, (4, 1))
        return [WindowTags(self._scores, track, np.float32([self.rate_hz])) for _ in waves]


@pytest.fixture
def taggers():
    return [
        FixedTagger(8_000, {"dog": 0.8, "sigh": 0.0, "kettle": 0.9}, untrained=["sigh"]),
        FixedTagger(32_000, {"sigh": 0.7, "rain": 0.6, "dog": 0.2}),
    ]


@pytest.fixture
def fused(taggers):
    second = MonoAudio({rate_hz: np.zeros(rate_hz, np.float32) for rate_hz in (8_000, 32_000)})
    [tags] = TaggerGroup(taggers).tag([second])
    return tags


@pytest.mark.parametrize(("class_id", "score"), [("dog", 0.5), ("kettle", 0.9), ("rain", 0.6), ("sigh", 0.7)])
def test_a_class_scores_the_mean_of_the_taggers_that_know_it(fused, class_id, score):
    assert fused.scores[class_id] == pytest.approx(score)


def test_tracks_are_fused_as_scores_are(fused):
    np.testing.assert_allclose(fused.track[0], fused.scores.vector)


def test_the_embedding_is_the_first_taggers(fused):
    assert fused.embedding.tolist() == [8_000]


def test_each_tagger_gets_its_own_rate(fused, taggers):
    assert [tagger.lengths for tagger in taggers] == [[8_000], [32_000]]


def test_the_hash_covers_every_tagger(taggers):
    assert TaggerGroup(taggers).weights_hash != TaggerGroup(taggers[:1]).weights_hash


def silence(seconds):
    return MonoAudio({rate_hz: np.zeros(int(seconds * rate_hz), np.float32) for rate_hz in (8_000, 32_000)})


def test_the_first_tagger_takes_a_one_shot_alone(taggers):
    results = TaggerGroup(taggers).tag([silence(0.5), silence(2), silence(0.1)])
    assert [tags.scores["dog"] for tags in results] == pytest.approx([0.8, 0.5, 0.8])


def test_a_window_is_calibrated_for_the_taggers_that_scored_it(taggers):
    kinds = ["joint", "efficientat"]
    one_shot, longer = TaggerGroup(taggers, kinds).tag([silence(0.5), silence(2)])
    assert one_shot.calibration == calibration_of(["joint"])
    assert longer.calibration == calibration_of(kinds)

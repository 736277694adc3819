"""Live listening with a group of two taggers, at different rates."""

import numpy as np
import pytest
import soxr
from fake_tagger import RAIN_HZ, SIREN_HZ, fake_captioner, tone
from recordings import RATE_HZ

from act_core import Captioner
from act_core import class_ids as ids
from act_core.live.alerts.keys import AlertKey
from act_core.live.alerts.scorer import TAGGER_WEIGHT, WINDOW_S, AlertScorer
from act_core.tagging.fusion import TaggerGroup
from act_core.tagging.scores import ClassScores
from act_core.tagging.tagger import WindowTags
from act_core.timeline import STEP_S


class TaggerAt16kHz:
    """The fake pitch tagger, at another rate."""

    rate_hz = 16_000

    def __init__(self, tagger):
        self._tagger = tagger
        self.class_ids = tagger.class_ids

    def tag(self, waves, **settings):
        resampled = [soxr.resample(wave, self.rate_hz, self._tagger.rate_hz) for wave in waves]
        return self._tagger.tag(resampled, **settings)


class ConstantTagger:
    """At 32 kHz. It knows only the classes of `scores`, and has an embedding that no head can read."""

    rate_hz = 32_000
    weights_hash = encoder_hash = "constant"

    def __init__(self, scores):
        self.class_ids = tuple(scores)
        self._scores = ClassScores.of(self.class_ids, scores)
        self.waves = []

    def tag(self, waves, **_):
        self.waves += waves
        return [self._tag(wave) for wave in waves]

    def _tag(self, wave):
        steps = int(np.ceil(len(wave) / self.rate_hz / STEP_S))
        if not wave.any():
            return WindowTags.silence(self.class_ids, steps)
        return WindowTags(self._scores, np.tile(self._scores.vector, (steps, 1)), np.ones(99, np.float32))


@pytest.fixture
def room_with(make_fake_room):
    def make(second_tagger):
        captioner = fake_captioner()
        first_tagger = TaggerAt16kHz(captioner.pipeline.taggers.taggers[0])
        captioner.pipeline.taggers = TaggerGroup([first_tagger, second_tagger])
        return make_fake_room(captioner)

    return make


def score_tone(room, pitch_hz):
    room.ring.write(tone(pitch_hz, 2, RATE_HZ)[:, None])
    return room.scorer.score(room.ring, 2)


def test_each_tagger_gets_the_window_at_its_own_rate(room_with):
    second = ConstantTagger({ids.SIREN: 0.1})
    score_tone(room_with(second), SIREN_HZ)
    [wave] = second.waves
    assert len(wave) == round(WINDOW_S * 32_000)
    assert np.abs(np.fft.rfft(wave)).argmax() / WINDOW_S == pytest.approx(SIREN_HZ, abs=1)


def test_alerts_blend_the_fused_score_with_a_head_on_the_first_taggers_embedding(room_with):
    window = score_tone(room_with(ConstantTagger({ids.SIREN: 0.1})), SIREN_HZ)
    assert window.scores[ids.SIREN] == pytest.approx((0.9 + 0.1) / 2, abs=0.01)
    # The fused score's logit is 0, the fake head's is 5, and the siren's bias is 2.
    expected = (1 - TAGGER_WEIGHT) * 5 + 2
    assert window.alert_logits[AlertKey.builtin("siren")] == pytest.approx(expected, abs=0.05)


def test_captions_and_tags_use_the_fused_scores(room_with, fake_room):
    room = room_with(ConstantTagger({ids.SIREN: 0.01}))
    for one in (room, fake_room):
        one.play(tone(SIREN_HZ, 3, RATE_HZ))
    assert not fake_room.lines_of("sound")[0].uncertain
    assert room.lines_of("sound")[0].uncertain
    assert room.scheduler.tags[0].score == pytest.approx((0.9 + 0.01) / 2, abs=0.02)


def test_a_quiet_room_is_silence_for_both(room_with):
    room = room_with(ConstantTagger({ids.SIREN: 1}))
    room.play(1e-3 * tone(RAIN_HZ, 2, RATE_HZ))
    assert room.texts_of("sound") == ["Silence"]
    assert room.lines_of("alert") == []


@pytest.mark.slow
def test_a_group_that_begins_with_the_built_in_tagger_scores_the_alerts_itself():
    captioner = Captioner("builtin", device="cpu")
    captioner.name = "built-in with another"
    pipeline = captioner.pipeline
    pipeline.taggers = TaggerGroup([pipeline.taggers.taggers[0], ConstantTagger({ids.SIREN: 0.1})])
    assert AlertScorer.for_captioner(captioner).taggers is pipeline.taggers


@pytest.mark.slow
def test_the_built_in_model_scores_the_alerts_of_a_model_with_another_encoder(captioner):
    scorer = AlertScorer.for_captioner(fake_captioner())
    assert scorer.taggers.encoder_hash == captioner.pipeline.taggers.encoder_hash

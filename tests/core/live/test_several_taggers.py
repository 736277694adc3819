"""With two taggers at different rates, captions and alerts use both."""

import numpy as np
import pytest
import soxr
from fake_tagger import RAIN_HZ, SIREN_HZ, fake_captioner, tone
from recordings import RATE_HZ

from act_core import class_ids as ids
from act_core.live.alerts.keys import AlertKey
from act_core.live.alerts.scorer import AlertScorer
from act_core.live.alerts.settings import AlertSettings
from act_core.tagging.alert_head import ENCODER_HASH
from act_core.tagging.fusion import TaggerGroup
from act_core.tagging.scores import ClassScores
from act_core.tagging.tagger import WindowTags
from act_core.timeline import STEP_S


class TaggerAt16kHz:
    """The fake pitch tagger, at another rate."""

    rate_hz = 16_000
    unreliable_ids = frozenset()

    def __init__(self, tagger):
        self._tagger = tagger
        self.class_ids = tagger.class_ids

    def tag(self, waves, **settings):
        resampled = [soxr.resample(wave, self.rate_hz, self._tagger.rate_hz) for wave in waves]
        return self._tagger.tag(resampled, **settings)


class ConstantTagger:
    """At 32 kHz. It knows only the classes of `scores`."""

    rate_hz = 32_000
    unreliable_ids = frozenset()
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
        return WindowTags(self._scores, np.tile(self._scores.vector, (steps, 1)))


@pytest.fixture
def room_with(make_fake_room, monkeypatch):
    monkeypatch.setattr("act_core.tagging.fusion.FUSED_FROM_S", 0)  # the first caption comes sooner

    def make(second_tagger):
        captioner = fake_captioner()
        pipeline = captioner.pipeline
        pipeline.tagger = TaggerAt16kHz(pipeline.tagger)
        pipeline.taggers = TaggerGroup([pipeline.tagger, second_tagger])
        return make_fake_room(captioner)

    return make


def test_the_second_tagger_gets_the_sound_at_its_own_rate(room_with):
    second = ConstantTagger({ids.SIREN: 0.9})
    room_with(second).play(tone(SIREN_HZ, 2, RATE_HZ))
    wave = second.waves[-1]
    loudest_hz = np.fft.rfftfreq(len(wave), 1 / 32_000)[np.abs(np.fft.rfft(wave)).argmax()]
    assert loudest_hz == pytest.approx(SIREN_HZ, abs=2)


@pytest.mark.parametrize(("second_score", "uncertain"), [(0.9, False), (0.001, True)])
def test_captions_use_the_fused_scores(room_with, second_score, uncertain):
    room = room_with(ConstantTagger({ids.SIREN: second_score}))
    room.play(tone(SIREN_HZ, 3, RATE_HZ))
    [caption] = room.lines_of("sound")
    assert caption.uncertain == uncertain


def test_a_second_tagger_that_hears_an_alert_sound_adds_to_its_evidence(room_with):
    def siren_logit(second_score):
        room = room_with(ConstantTagger({ids.SIREN: second_score}))
        room.ring.write(tone(SIREN_HZ, 2, RATE_HZ)[:, None])
        return room.scorer.score(room.ring, 2).logit(AlertKey.builtin("siren"))

    assert siren_logit(0.9) > siren_logit(0.001)


def test_a_class_that_only_the_second_tagger_hears_can_raise_an_alert(room_with):
    room = room_with(ConstantTagger({ids.BLENDER: 0.9}))
    room.play(tone(RAIN_HZ, 1.5, RATE_HZ), alerts=AlertSettings({AlertKey.of_class(ids.BLENDER): "high"}))
    assert room.texts_of("alert") == ["Blender"]


def test_a_quiet_room_is_silence_for_both(room_with):
    room = room_with(ConstantTagger({ids.SIREN: 1}))
    room.play(1e-3 * tone(RAIN_HZ, 2, RATE_HZ))
    assert room.texts_of("sound") == ["Silence"]


def test_the_alert_head_was_trained_on_the_built_in_encoder(captioner):
    """If the built-in model has changed, run `python -m act_training.alerts`, and update the hash."""
    assert captioner.pipeline.tagger.encoder_hash == ENCODER_HASH


def test_alerts_share_a_first_tagger_that_has_the_built_in_encoder(captioner, monkeypatch):
    monkeypatch.setattr(captioner, "name", "builtin+another")
    assert AlertScorer.for_captioner(captioner).tagger is captioner.pipeline.tagger


def test_the_built_in_model_scores_the_alerts_of_a_model_with_another_encoder():
    assert AlertScorer.for_captioner(fake_captioner()).tagger.encoder_hash == ENCODER_HASH

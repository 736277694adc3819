import numpy as np
import pytest
from fake_tagger import CAT_HZ, KNOCK_HZ, RAIN_HZ, SPEECH_HZ, fake_captioner, tone

from act_core.timeline import SILENCE, tells_of_speech

RATE_HZ = 8_000


@pytest.fixture(scope="module")
def caption():
    captioner = fake_captioner()
    return lambda *waves: captioner.caption(np.concatenate(waves), rate_hz=RATE_HZ)


def speech(seconds, gain_db=0):
    return tone(SPEECH_HZ, seconds) * 10 ** (gain_db / 20)


def room(seconds, gain_db=-45):
    """At full level, the tagger is sure that it is rain."""
    return tone(RAIN_HZ, seconds) * 10 ** (gain_db / 20)


def kinds(timeline):
    return ["speech" if tells_of_speech(one.caption) else one.caption for one in timeline.segments]


def test_a_pause_belongs_to_the_speech_around_it(caption):
    assert kinds(caption(speech(12), room(12), speech(12))) == ["speech"]


def test_the_room_is_no_event(caption):
    assert {event.label for event in caption(speech(12), room(12), speech(12)).events} == {"Speech"}


def test_the_room_before_and_after_speech_is_silence(caption):
    assert kinds(caption(room(12), speech(20), room(70))) == [SILENCE, "speech", SILENCE]


def test_a_long_pause_is_silence(caption):
    assert kinds(caption(speech(12), room(20), speech(12))) == ["speech", SILENCE, "speech"]


def test_a_faint_knock_in_a_pause_is_kept(caption):
    timeline = caption(speech(12), room(4), tone(KNOCK_HZ, 3) / 15, room(4), speech(12))
    assert "Knock" in {event.label for event in timeline.events}


@pytest.mark.parametrize(("gain_db", "is_kept"), [(-3, True), (-25, False)])
def test_a_brief_sound_that_the_tagger_doubts_is_kept_only_if_it_is_loud(caption, gain_db, is_kept):
    stir = np.concatenate([tone(CAT_HZ, 1) * 10 ** (gain_db / 20), tone(CAT_HZ, 2) / 20])
    timeline = caption(speech(12), room(9), stir, room(2), speech(12))
    assert (len(timeline.segments) > 1) == is_kept


def test_a_soft_voice_is_not_taken_for_the_room(caption):
    timeline = caption(speech(15), room(3), speech(20, gain_db=-25), room(3), speech(15))
    assert kinds(timeline) == ["speech"]


def test_rain_nearly_as_loud_as_the_voice_is_a_sound(caption):
    assert "Rain" in {event.label for event in caption(speech(12), room(12, -10), speech(12)).events}


def test_quiet_rain_after_a_recordists_few_words_is_the_subject(caption):
    assert "rain" in caption(speech(4), room(40)).segments[-1].caption.lower()

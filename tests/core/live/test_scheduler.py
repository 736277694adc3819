import time

import numpy as np
import pytest
from fake_tagger import DOG_HZ, SIREN_HZ, tone
from recordings import RATE_HZ
from voices import quiet

from act_core.live.alerts.keys import SMOKE_ALARM, AlertKey
from act_core.live.alerts.settings import AlertSettings

SIREN = AlertKey.builtin("siren")


def smoke_alarm(seconds):
    """Three beeps and a pause, over and over."""
    times = np.arange(seconds * RATE_HZ) / RATE_HZ
    is_beeping = (times % 1 < 0.5) & (times % 4 < 3)
    return (0.3 * np.sin(2 * np.pi * 3_150 * times) * is_beeping).astype(np.float32)


def fake_siren(seconds):
    return tone(SIREN_HZ, seconds, RATE_HZ)


@pytest.mark.slow
def test_a_steady_sound_is_captioned_once_and_soon(room, siren):
    room.play(quiet(2), siren, siren[::-1], siren, quiet(5))
    before, during, after = room.lines_of("sound")
    assert before.is_silence
    assert "siren" in during.text
    assert during.start == pytest.approx(2, abs=0.4)
    assert after.is_silence
    assert [line.alert for line in room.lines_of("alert")] == [SIREN]


@pytest.mark.slow
def test_pauses_in_a_sound_do_not_make_the_caption_flicker(room, knocking):
    room.play(*[knocking[:RATE_HZ], quiet(1.5)] * 5)
    [caption] = room.texts_of("sound")
    assert "knock" in caption


@pytest.mark.slow
def test_a_quiet_room_is_silence_and_a_noisy_one_is_captioned_at_most_once(room):
    noise = np.random.default_rng(0).normal(0, 1, 20 * RATE_HZ).astype(np.float32)
    room.play(2e-4 * noise[: 4 * RATE_HZ])
    assert room.texts_of("sound") == ["Silence"]
    room.play(5e-3 * noise)
    assert len(room.lines_of("sound")) <= 2
    assert room.lines_of("alert") == []


@pytest.mark.slow
def test_a_smoke_alarm_alerts_within_a_second_and_again_after_a_pause(room):
    room.play(quiet(2), smoke_alarm(12), quiet(10), smoke_alarm(2))
    alerts = room.lines_of("alert")
    assert [line.alert for line in alerts] == [SMOKE_ALARM, SMOKE_ALARM]
    assert [line.start for line in alerts] == pytest.approx([2.5, 24.5], abs=0.5)


def test_a_sound_that_is_turned_off_raises_no_alert(fake_room):
    fake_room.play(tone(DOG_HZ, 2, RATE_HZ), alerts=AlertSettings({SIREN: "normal"}))
    assert fake_room.lines_of("alert") == []


def test_a_snoozed_sound_alerts_only_once_the_snooze_is_over(fake_room):
    fake_room.play(fake_siren(2), alerts=AlertSettings({SIREN: "high"}, {SIREN: time.time() + 600}))
    assert fake_room.lines_of("alert") == []
    fake_room.play(fake_siren(2), alerts=AlertSettings({SIREN: "high"}, {SIREN: time.time() - 1}))
    assert fake_room.texts_of("alert") == ["Siren"]


def test_when_behind_it_still_alerts_skips_old_captions_and_says_so(fake_room):
    fake_room.play(quiet(14), fake_siren(3), quiet(7), block_s=24)
    assert fake_room.texts_of("alert") == ["Siren"]
    assert fake_room.texts_of("notice") == ["14 s of sound were skipped to keep up"]
    assert all(line.is_silence for line in fake_room.lines_of("sound"))


def test_when_behind_the_caption_does_not_stay_at_silence(fake_room):
    fake_room.play(quiet(4))
    fake_room.ring.write(fake_siren(5)[:, None])
    fake_room.scheduler.step(AlertSettings())
    assert fake_room.captioner.current is None


def test_a_short_sound_during_a_short_delay_is_captioned_late(fake_room):
    fake_room.play(quiet(4))
    fake_room.play(tone(DOG_HZ, 1, RATE_HZ), quiet(4), block_s=5)
    fake_room.play(quiet(1))
    assert any("dog" in text.lower() for text in fake_room.texts_of("sound"))

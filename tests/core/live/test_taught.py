import json

import numpy as np
import pytest
import soxr
from recordings import RATE_HZ
from voices import quiet

from act_core import AudioError, CaptionerError
from act_core.audio.acoustics import noise
from act_core.live.alerts.teaching import learn
from act_core.live.alerts.taught import forget, taught_sounds, teach, trimmed
from act_core.live.alerts.settings import AlertSettings


def chime(seed, pitches_hz=(880, 1_175, 990)):
    times, random = np.arange(3 * RATE_HZ) / RATE_HZ, np.random.default_rng(seed)
    since = [times - 0.5 - 0.3 * at for at in range(len(pitches_hz))]
    notes = [
        np.sin(2 * np.pi * hz * s) * np.exp(-4 * abs(s)) * (s > 0)
        for hz, s in zip(pitches_hz, since, strict=True)
    ]
    return (random.uniform(0.05, 0.3) * sum(notes) + random.normal(0, 1e-3, len(times))).astype(np.float32)


def takes(count=3):
    return [trimmed(soxr.resample(chime(seed), RATE_HZ, 16_000)) for seed in range(count)]


def test_a_taught_sound_alerts_and_others_do_not(room, siren, birds, knocking):
    teach("Side <door>/1", takes())
    [sound], _ = taught_sounds()
    room.sentry.taught = {sound.name: learn(sound.takes(), room.sentry)}
    watch = AlertSettings({"user:Side <door>/1": "normal"})
    room.play(siren, birds, knocking, watch=watch)
    assert room.of("alert") == []
    room.play(quiet(1), chime(9), watch=watch)
    assert [line.text for line in room.of("alert")] == ["Side <door>/1"]


def test_teaching_again_replaces_and_forgetting_deletes(home):
    teach("Door", takes())
    teach("door", takes(4))
    assert [len(sound.takes()) for sound in taught_sounds()[0]] == [4]
    forget("DOOR")
    assert list((home / "taught").iterdir()) == []


def test_too_few_takes_or_a_silent_one_are_refused():
    with pytest.raises(CaptionerError, match="at least 3"):
        teach("Door", takes(2))
    for silent in (quiet(1), quiet(0)):
        with pytest.raises(AudioError, match="nothing was heard"):
            trimmed(silent)


def test_a_damaged_sound_costs_only_itself():
    teach("Door", takes())
    (teach("Oven", takes()).folder / "sound.json").write_text(json.dumps([1]))
    sounds, problems = taught_sounds()
    assert ([sound.name for sound in sounds], len(problems)) == (["Door"], 1)


def test_a_sound_like_a_rooms_own_hum_does_not_alert_in_an_empty_room(room):
    random = np.random.default_rng(0)
    fans = [trimmed(np.pad(0.1 * noise(48_000, 1, random), (8_000, 0))) for _ in range(3)]
    room.sentry.taught = {"Fan": learn(fans, room.sentry)}
    hum = soxr.resample(0.002 * noise(96_000, 1, random), 16_000, RATE_HZ)
    room.play(hum, watch=AlertSettings({}))
    room.play(hum, watch=AlertSettings({"user:Fan": "high"}))
    assert room.of("alert") == []

import json
import os
import stat

import numpy as np
import pytest
import soxr
from recordings import RATE_HZ
from songs import song
from voices import quiet

from act_core import CaptionerError
from act_core.audio.acoustics import noise
from act_core.live.alerts.exact_sounds import ExactSound
from act_core.live.alerts.fitting import fit_taught_head
from act_core.live.alerts.keys import AlertKey
from act_core.live.alerts.settings import AlertSettings
from act_core.live.alerts.takes import trim_take
from act_core.live.alerts.taught import forget, taught_sounds, teach
from act_core.live.alerts.templates import Spectrum, make_template


def chime(seed):
    random = np.random.default_rng(seed)
    times = np.arange(3 * RATE_HZ) / RATE_HZ
    notes = np.zeros(len(times))
    for start_s, pitch_hz in ((0.5, 880), (0.8, 1_175), (1.1, 990)):
        age_s = np.maximum(0, times - start_s)
        notes += np.sin(2 * np.pi * pitch_hz * age_s) * np.exp(-4 * age_s)
    return (random.uniform(0.05, 0.3) * notes + random.normal(0, 1e-3, len(times))).astype(np.float32)


def takes(count=3):
    return [trim_take(soxr.resample(chime(seed), RATE_HZ, 16_000)) for seed in range(count)]


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.slow
def test_a_taught_sound_alerts_and_others_do_not(room, siren, birds, knocking):
    sound = teach("Side <door>/1", takes())
    room.scorer.taught_heads = {sound.key: fit_taught_head(sound.takes(), room.scorer)}
    alerts = AlertSettings({sound.key: "normal"})
    room.play(siren, birds, knocking, alerts=alerts)
    assert room.lines_of("alert") == []
    room.play(quiet(1), chime(9), alerts=alerts)
    assert room.texts_of("alert") == ["Side <door>/1"]


@pytest.mark.slow
def test_a_siren_is_heard_beside_a_taught_sound(room, siren):
    door, siren_key = AlertKey.taught("Door"), AlertKey.builtin("siren")
    room.scorer.exact_sounds = {door: ExactSound.of(takes())}
    both = chime(9) + 0.05 * siren[: 3 * RATE_HZ] / siren.std()
    room.play(both, alerts=AlertSettings({door: "normal", siren_key: "normal"}))
    assert {line.alert for line in room.lines_of("alert")} == {door, siren_key}


@pytest.mark.slow
def test_a_sound_like_a_rooms_own_hum_does_not_alert_in_an_empty_room(room):
    random = np.random.default_rng(0)
    fan = AlertKey.taught("Fan")
    fan_takes = [trim_take(np.pad(0.1 * noise(48_000, 1, random), (8_000, 0))) for _ in range(3)]
    room.scorer.taught_heads = {fan: fit_taught_head(fan_takes, room.scorer)}
    hum = soxr.resample(0.002 * noise(96_000, 1, random), 16_000, RATE_HZ)
    room.play(hum, alerts=AlertSettings())
    room.play(hum, alerts=AlertSettings({fan: "high"}))
    assert room.lines_of("alert") == []


@pytest.mark.parametrize("typed_again", ["Café door", " CAFÉ  DOOR", "Cafe\u0301 door"])
def test_teaching_a_name_again_adds_to_its_takes(typed_again):
    sound = teach("Café door", takes())
    before = contents(sound.folder)
    teach(typed_again, takes(1))
    assert taught_sounds()[0] == [sound]
    assert len(sound.takes()) == 4
    assert contents(sound.folder).items() > before.items()


def test_takes_are_replaced_only_on_request_and_the_name_is_kept():
    sound = teach("Door", takes(4))
    assert teach("door", takes(3), replace=True) == sound
    assert len(sound.takes()) == 3


def test_too_few_takes_replace_nothing():
    sound = teach("Door", takes())
    with pytest.raises(CaptionerError, match="at least 3"):
        teach("Door", takes(2), replace=True)
    assert len(sound.takes()) == 3


def test_a_damaged_take_is_skipped_and_kept():
    sound = teach("Door", takes())
    (sound.folder / "take-2.flac").write_text("damaged")
    teach("Door", takes(1))
    assert len(sound.takes()) == 3
    assert (sound.folder / "take-2.flac").read_text() == "damaged"


def test_forgetting_deletes_the_takes(home):
    teach("Back door", takes())
    forget("BACK  DOOR")
    assert list((home / "taught").iterdir()) == []


@pytest.mark.skipif(os.name != "posix", reason="it needs POSIX's permissions")
def test_takes_are_private(home):
    sound = teach("Door", takes())
    teach("Door", takes(1))
    assert {stat.S_IMODE(file.stat().st_mode) for file in sound.folder.iterdir()} == {0o600}
    assert {stat.S_IMODE(folder.stat().st_mode) for folder in (sound.folder, home / "taught")} == {0o700}


def test_a_new_sound_needs_three_takes():
    with pytest.raises(CaptionerError, match="at least 3"):
        teach("Door", takes(2))


def margin_under_song(template, sound):
    """The best in any window, with the song as loud as the chime."""
    heard = np.pad(sound, 32_000) + song(len(sound) + 64_000) * chime(9)[RATE_HZ // 2 : 2 * RATE_HZ].std()
    return max(template.margin(Spectrum.of(heard[:end])) for end in range(52_000, len(heard), 16_000))


def test_an_electronic_sound_is_matched_under_music():
    assert margin_under_song(make_template(takes()), soxr.resample(chime(9), RATE_HZ, 16_000)) > 0


def test_the_same_tune_at_another_pitch_is_not_matched():
    assert margin_under_song(make_template(takes()), soxr.resample(chime(9), RATE_HZ, 15_000)) < 0


def test_a_sound_that_differs_from_take_to_take_has_no_template():
    assert (
        make_template([soxr.resample(take, 16_000, 11_000 + 2_000 * n) for n, take in enumerate(takes())])
        is None
    )


def test_a_damaged_sound_does_not_hide_the_others():
    teach("Door", takes())
    oven = teach("Oven", takes())
    (oven.folder / "sound.json").write_text(json.dumps([1]))
    sounds, problems = taught_sounds()
    assert [sound.name for sound in sounds] == ["Door"]
    assert len(problems) == 1

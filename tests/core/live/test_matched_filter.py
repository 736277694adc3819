import numpy as np
import pytest
from songs import RATE_HZ, song

from act_core.audio.acoustics import add_reverb
from act_core.live.alerts.exact_sounds import ExactSound, match
from act_core.live.alerts.keys import AlertKey
from act_core.live.alerts.takes import trim_take

DOOR = AlertKey.taught("Door")


def rattle(seed):
    """It has no steady notes, so no template can match it."""
    times = np.arange(RATE_HZ) / RATE_HZ
    return (0.05 * np.random.default_rng(seed).normal(size=RATE_HZ) * np.exp(-2 * times)).astype(np.float32)


def click():
    return np.pad(np.float32([0.5]), (0, RATE_HZ))


def in_room(wave, seed):
    random = np.random.default_rng(seed)
    reverberant = add_reverb(np.pad(wave, (RATE_HZ, RATE_HZ)), 0.5, 1, random)
    return reverberant + random.normal(0, 1e-4, len(reverberant)).astype(np.float32)


def taught(waves):
    return {DOOR: ExactSound.of([trim_take(in_room(wave, seed)) for seed, wave in enumerate(waves)])}


@pytest.mark.parametrize(("seed", "is_matched"), [(0, True), (1, False)])
def test_only_the_same_waveform_is_matched_in_another_room_under_louder_music(seed, is_matched):
    heard = in_room(rattle(seed), 9)
    assert (match(taught([rattle(0)] * 3), heard + 0.08 * song(len(heard)))[DOOR] > 0) == is_matched


def test_it_is_matched_within_a_second_of_its_onset():
    heard = np.pad(in_room(rattle(0), 9)[: round(1.7 * RATE_HZ)], (2 * RATE_HZ, 0))
    assert match(taught([rattle(0)] * 3), heard)[DOOR] > 0


@pytest.mark.parametrize(
    "heard", [in_room(click(), 9), np.zeros(4 * RATE_HZ, np.float32)], ids=["click", "zeros"]
)
def test_a_sound_that_begins_with_a_click_is_not_matched_by(heard):
    assert match(taught([click()[:RATE_HZ] + rattle(0)] * 3), heard)[DOOR] < 0


def test_a_sound_that_differs_from_take_to_take_is_not_matched_at_all():
    assert match(taught(map(rattle, range(3))), in_room(rattle(0), 9)) == {}

from contextlib import nullcontext
from threading import Event

import numpy as np
import pytest
from fake_tagger import tone

from act_core import DeviceError
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.live.inputs import LiveInput
from act_core.live.one_sound import record_one_sound

RATE_HZ = 8_000


def room(seconds):
    return np.random.default_rng(0).normal(0, 1e-3, round(seconds * RATE_HZ)).astype(np.float32)


def recorded(*parts):
    ring = RingBuffer(RATE_HZ, 1)
    ring.write(np.concatenate(parts)[:, None])
    return record_one_sound(LiveInput(lambda: nullcontext(ring), True, "It is muted."), Event(), list).wave


def test_the_quiet_around_the_sound_is_cut_off():
    wave = recorded(np.zeros(4_000), room(1), tone(440, 0.5), room(1.5))
    assert len(wave) / RATE_HZ == pytest.approx(0.7, abs=0.06)


def test_a_steady_sound_is_kept_whole():
    assert len(recorded(tone(440, 10))) == 10 * RATE_HZ


def test_a_muted_microphone_is_reported():
    with pytest.raises(DeviceError, match="It is muted"):
        recorded(np.zeros(10 * RATE_HZ))

import os
import time

import numpy as np
import pytest

from act_core.audio.devices import child, real_time
from act_core.audio.devices.child import in_child
from act_core.audio.devices.microphone import find_microphone
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.errors import DeviceError


def test_a_crash_in_a_sound_library_is_an_error_here():
    with in_child(os._exit, 134) as items, pytest.raises(DeviceError, match="stopped answering"):
        next(items)


def test_a_hang_in_a_sound_library_is_an_error_here(monkeypatch):
    monkeypatch.setattr(child, "ANSWER_TIMEOUT_S", 0.1)
    with in_child(time.sleep, 600) as items, pytest.raises(DeviceError, match="stopped answering"):
        next(items)


def test_a_child_gives_its_items_in_order():
    with in_child(range, 3) as items:
        assert [next(items) for _ in range(3)] == [0, 1, 2]


def test_a_microphone_is_found_by_part_of_its_name(sound_card):
    assert find_microphone("usb") == "USB <mic>"


class Clock:
    """Time passes only when the writer waits."""

    def __init__(self):
        self.now_s = 1.0

    def monotonic(self):
        return self.now_s

    def sleep(self, seconds):
        self.now_s += max(0, seconds)

    wait = sleep


@pytest.mark.parametrize(
    ("wanted_s", "expected_s"), [(0, 20), (np.inf, 0)], ids=["busy reader", "idle reader"]
)
def test_a_backlog_arrives_as_fast_as_it_can_be_used_and_at_least_in_real_time(
    monkeypatch, wanted_s, expected_s
):
    clock = Clock()
    for module in ("real_time", "ring_buffer"):
        monkeypatch.setattr(f"act_core.audio.devices.{module}.time", clock)
    ring = RingBuffer(1_000, 1)
    ring.wanted_s = wanted_s

    def stalling_sender():
        yield np.zeros(40, np.float32)
        clock.sleep(20)
        yield np.zeros(20_000, np.float32)

    real_time._write_in_time(stalling_sender(), ring, 1, clock)
    assert clock.now_s - 21 == pytest.approx(expected_s, rel=0.3, abs=0.1)

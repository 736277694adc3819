import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from act_core.audio.mono import MonoAudio
from act_core.audio.windows import cut_windows

RATE_HZ = 100
STEP = 32  # samples at that rate


def ramps(length, block):
    """Blocks at the rate and at twice the rate. Each sample's value is its time in samples at `RATE_HZ`."""
    slow = np.arange(length, dtype=np.float32)
    fast = np.arange(0, length, 0.5, dtype=np.float32)
    for start in range(0, length, block):
        end = start + block
        yield MonoAudio({RATE_HZ: slow[start:end], 2 * RATE_HZ: fast[2 * start : 2 * end]})


@given(length=st.integers(1, 5_000), block=st.integers(7, 2_000))
def test_windows_supply_every_step_once_whatever_the_block_size(length, block):
    windows = list(cut_windows(ramps(length, block)))
    steps = [step for window in windows for step in window.steps]
    assert steps == list(range(len(steps)))
    assert length - 10 <= STEP * len(steps) < length + STEP
    for window in windows:
        wave = window.audio.at(RATE_HZ)
        assert wave[0] == STEP * window.first_step
        assert min(length, 968) <= len(wave) <= 1_000


@given(length=st.integers(1, 5_000), block=st.integers(7, 2_000))
def test_a_window_covers_the_same_time_at_every_rate(length, block):
    for window in cut_windows(ramps(length, block)):
        np.testing.assert_array_equal(window.audio.at(2 * RATE_HZ)[::2], window.audio.at(RATE_HZ))

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from act_core.audio.windows import cut_windows


@given(length=st.integers(1, 5_000), block=st.integers(7, 2_000))
def test_windows_answer_for_every_step_once_however_the_blocks_fall(length, block):
    wave = np.arange(length, dtype=np.float32)  # at 100 Hz, so that a step is 32 samples
    windows = list(cut_windows((wave[at : at + block] for at in range(0, length, block)), 100))
    steps = [step for window in windows for step in window.steps]
    assert steps == list(range(len(steps)))
    assert length - 10 <= 32 * len(steps) < length + 32
    for window in windows:
        assert window.wave[0] == 32 * window.first
        assert min(length, 968) <= len(window.wave) <= 1_000

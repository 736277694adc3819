import numpy as np
import pytest

from act_core.audio import level

NOISE = np.random.default_rng(0).standard_normal(1_000).astype(np.float32)


def test_a_step_is_audible_unless_it_is_faint_or_only_an_offset():
    wave = np.concatenate([0.1 * NOISE, 1e-5 * NOISE, 0 * NOISE + 0.3, 0.3 + 0.01 * NOISE[:10]])
    assert level.audible_steps(wave, len(NOISE)).tolist() == [True, False, False, True]


def test_the_rms_of_each_row_leaves_out_its_offset():
    assert level.rms(np.stack([NOISE, 0.5 + 0.1 * NOISE])) == pytest.approx(
        [NOISE.std(), 0.1 * NOISE.std()], rel=1e-4
    )

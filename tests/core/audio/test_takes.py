import numpy as np
import pytest

from act_core.audio.takes import find_takes

RATE_HZ = 8_000


def recording(hits, *, noise_db=-200, seconds=8):
    """Each hit is a start and a level in decibels. It dies away by 60 dB in 0.5 s."""
    random = np.random.default_rng(0)
    wave = 10 ** (noise_db / 20) * random.standard_normal(seconds * RATE_HZ)
    decay = np.geomspace(1, 1e-3, RATE_HZ // 2)
    for start_s, level_db in hits:
        hit = 10 ** (level_db / 20) * decay * random.standard_normal(len(decay))
        wave[round(start_s * RATE_HZ) :][: len(hit)] += hit
    return wave.astype(np.float32)[:, None]


def starts_of(samples):
    return [take.start_s for take in find_takes([samples], RATE_HZ)]


@pytest.mark.parametrize("noise_db", [-200, -70, -50])
@pytest.mark.parametrize("gain", [1, 0.01])
def test_each_take_starts_just_before_its_sound(noise_db, gain):
    samples = gain * recording([(1, -10), (3, -25), (4, -12)], noise_db=noise_db)
    assert starts_of(samples) == pytest.approx([0.98, 2.98, 3.98], abs=0.011)


def test_a_take_keeps_its_tail():
    assert find_takes([recording([(1, -10), (3, -10)])], RATE_HZ)[0].end_s >= 1.5


def test_quick_knocks_are_one_take():
    assert len(starts_of(recording([(1, -10), (1.3, -10), (1.6, -10), (5, -10)], noise_db=-60))) == 2


def test_digital_silence_at_the_ends_does_not_hide_the_noise_floor():
    padded = np.pad(recording([(1, -10), (3, -10)], noise_db=-50), [(2 * RATE_HZ, 2 * RATE_HZ), (0, 0)])
    assert len(starts_of(padded)) == 2


def test_a_take_may_be_in_any_channel_and_have_a_dc_offset():
    assert len(starts_of(0.2 + np.hstack([recording([(1, -10)]), recording([(3, -10)])]))) == 2


@pytest.mark.parametrize(
    "samples",
    [recording([(2, -10)]), recording([], noise_db=-20), np.zeros((RATE_HZ, 1)), np.ones((3, 2))],
    ids=["one sound", "steady noise", "silence", "three samples"],
)
def test_anything_else_has_no_takes(samples):
    assert starts_of(samples) == []


def test_the_size_of_the_blocks_makes_no_difference():
    samples = recording([(1, -10), (3, -10)], noise_db=-60)
    assert find_takes(np.array_split(samples, 1_001), RATE_HZ) == find_takes([samples], RATE_HZ)

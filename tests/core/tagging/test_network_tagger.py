import numpy as np
import pytest
import soxr

from act_core import Captioner
from act_core.runtime import int8
from act_core.runtime.placement import choose_placement

needs_int8 = pytest.mark.skipif(not int8.is_available(), reason="int8 needs an x86 CPU")


@pytest.fixture(scope="module")
def waves(siren, birds):
    """Of several lengths, and one silent."""
    originals = [siren, birds[:30_000], birds, siren[:999], np.zeros_like(siren)]
    return [soxr.resample(wave, 44_100, 16_000) for wave in originals]


def scores(captioner, waves):
    return np.stack([tags.scores.vector for tags in captioner.pipeline.tagger.tag(waves)])


def scores_one_at_a_time(captioner, waves):
    return np.concatenate([scores(captioner, [wave]) for wave in waves])


def test_a_window_scores_the_same_alone_and_among_others(exact, waves):
    np.testing.assert_allclose(scores(exact, waves), scores_one_at_a_time(exact, waves), atol=1e-4)


@needs_int8
def test_the_built_in_tagger_runs_in_int8_on_a_cpu(captioner):
    assert captioner.placement.precision == "int8"


@needs_int8
def test_int8_stays_close_to_float32(captioner, exact, waves):
    np.testing.assert_allclose(scores(captioner, waves), scores(exact, waves), atol=0.08)


@needs_int8
def test_in_int8_no_window_affects_another(captioner, waves):
    np.testing.assert_allclose(scores(captioner, waves), scores_one_at_a_time(captioner, waves), atol=0.02)


def test_half_precision_stays_close_to_float32(exact, waves):
    half = Captioner("builtin", device="cpu", precision="bfloat16")
    difference = np.abs(scores(half, waves[1:2]) - scores(exact, waves[1:2])).max()
    assert 0 < difference < 0.05


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 0.001), ("float16", 0.05)])
def test_a_gpu_agrees_with_the_cpu(exact, waves, precision, tolerance):
    if choose_placement().device == "cpu":
        pytest.skip("this machine has no GPU")
    on_gpu = Captioner("builtin", precision=precision)
    np.testing.assert_allclose(scores(on_gpu, waves), scores(exact, waves), atol=tolerance)

"""The shipped model computes what it did when `write_golden.py` last ran."""

import json

import numpy as np
import pytest
from release.write_golden import NUMERICS, TIMELINES, builtin_network, numerics, timeline

from act_resources import sample_sounds

TOLERANCES = {"resnet_features": 0.01, "whisper_features": 0.01, "logits": 0.001, "embedding": 0.001}


@pytest.fixture(scope="module", params=sample_sounds(), ids=lambda path: path.stem)
def sample(request):
    return request.param


@pytest.fixture(scope="module")
def network():
    return builtin_network()


@pytest.fixture(scope="module")
def computed(exact, sample):
    return timeline(exact, sample)


@pytest.fixture(scope="module")
def golden(sample):
    return json.loads(TIMELINES.read_text())[sample.stem]


@pytest.mark.parametrize("name", TOLERANCES)
def test_the_numerics_are_unchanged(network, sample, name):
    with np.load(NUMERICS) as arrays:
        expected = arrays[f"{sample.stem}.{name}"]
    np.testing.assert_allclose(numerics(network, sample)[name], expected, rtol=0, atol=TOLERANCES[name])


@pytest.mark.parametrize("key", ["caption", "label", "uncertain", "duration", "warnings"])
def test_the_captions_are_unchanged(computed, golden, key):
    assert computed[key] == golden[key]


@pytest.mark.parametrize("key", ["alternatives", "tags", "segments", "events"])
def test_the_timeline_is_unchanged(computed, golden, key):
    assert computed[key] == [pytest.approx(entry, abs=0.001) for entry in golden[key]]

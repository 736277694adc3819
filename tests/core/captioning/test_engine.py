from dataclasses import replace

import numpy as np
import pytest
import soxr
import torch

from act_core import Captioner, DeviceError
from act_core.captioning.generation import Engine
from act_core.captioning.spans import Passage
from act_core.options import Options
from act_core.runtime import int8
from act_core.runtime import placement as devices


@pytest.fixture
def waves(siren, birds):
    return [
        soxr.resample(wave, 44_100, 16_000) for wave in (siren, birds[:30_000], birds, siren[:999], 0 * siren)
    ]


def captions(engine, waves):
    passages = [Passage.of(hearing) for hearing in engine.hear(waves)]
    return [found[0].caption for found in engine.describe(passages, Options())]


def test_a_window_is_captioned_the_same_alone_and_among_others(exact, waves):
    assert captions(exact.engine, waves) == [captions(exact.engine, [wave])[0] for wave in waves]


@pytest.mark.parametrize(
    ("fits", "device", "last_notice"), [(2, "mps", "size is now 2"), (0, "cpu", "CPU took over")]
)
def test_out_of_gpu_memory_means_a_smaller_batch_and_then_the_cpu(
    exact, monkeypatch, fits, device, last_notice
):
    engine = Engine(exact.engine.model, replace(exact.engine.placement, device="mps"))
    moves = []
    monkeypatch.setattr(engine.model, "to", moves.append)

    def run(batch):
        if engine.placement.device != "cpu" and len(batch) > fits:
            raise torch.OutOfMemoryError
        return list(batch)

    assert engine._batched(run, range(9)) == list(range(9))
    assert engine.placement.device == moves[-1] == device
    assert last_notice in engine.notices[-1]


def test_int8_stays_close_and_no_window_affects_another(exact, waves):
    if not int8.is_available():
        pytest.skip("int8 needs an x86 CPU")
    engine = Captioner("builtin", device="cpu").engine
    for wave, among_others, full in zip(waves, engine.hear(waves), exact.engine.hear(waves), strict=True):
        np.testing.assert_allclose(among_others.scores, full.scores, atol=0.08)
        np.testing.assert_allclose(among_others.scores, engine.hear([wave])[0].scores, atol=0.02)
    assert engine.placement.precision == "int8"


def test_half_precision_stays_close(exact, waves):
    half = Captioner("builtin", device="cpu", precision="bfloat16").engine.hear(waves[1:2])[0]
    difference = np.abs(half.scores - exact.engine.hear(waves[1:2])[0].scores).max()
    assert 0 < difference < 0.05


@pytest.mark.parametrize(
    ("driver", "cuda", "reason"),
    [(None, "13", "no NVIDIA GPU"), ("found", None, "pytorch.org"), ("found", "13", "driver")],
)
def test_the_reason_for_not_using_a_gpu_is_given(monkeypatch, driver, cuda, reason):
    monkeypatch.setattr(devices.platform, "system", lambda: "Windows")
    monkeypatch.setattr(devices.shutil, "which", lambda _: driver)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    assert reason in devices.choose_placement().why_not_gpu
    with pytest.raises(DeviceError, match=reason):
        devices.choose_placement("cuda")


def test_a_gpu_agrees_with_the_cpu(exact, waves):
    if devices.choose_placement().device == "cpu":
        pytest.skip("this machine has no GPU")
    assert captions(Captioner("builtin", precision="float32").engine, waves) == captions(exact.engine, waves)
    for half, full in zip(Captioner("builtin").engine.hear(waves), exact.engine.hear(waves), strict=True):
        np.testing.assert_allclose(half.scores, full.scores, atol=0.05)

import pytest
import torch

from act_core import DeviceError
from act_core.runtime import placement


@pytest.mark.parametrize(
    ("driver", "cuda", "reason"),
    [(None, "13", "no NVIDIA GPU"), ("found", None, "pytorch.org"), ("found", "13", "driver")],
)
def test_the_reason_for_not_using_a_gpu_is_given(monkeypatch, driver, cuda, reason):
    monkeypatch.setattr(placement.platform, "system", lambda: "Windows")
    monkeypatch.setattr(placement.shutil, "which", lambda _: driver)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    assert reason in placement.choose_placement().why_not_gpu
    with pytest.raises(DeviceError, match=reason):
        placement.choose_placement("cuda")

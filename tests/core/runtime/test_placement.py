import pytest
import torch

from act_core import DeviceError
from act_core.runtime import placement


@pytest.mark.parametrize(
    ("driver", "cuda", "reason"),
    [
        (None, "13", "no NVIDIA GPU"),
        ("found", None, "torch, torchvision and torchaudio together"),
        ("found", "13", "driver"),
    ],
)
def test_the_reason_for_not_using_a_gpu_is_given(monkeypatch, driver, cuda, reason):
    monkeypatch.setattr(placement.platform, "system", lambda: "Windows")
    monkeypatch.setattr(placement.shutil, "which", lambda _: driver)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    assert reason in placement.choose_placement().why_not_gpu
    with pytest.raises(DeviceError, match=reason):
        placement.choose_placement("cuda")


@pytest.fixture
def card(monkeypatch):
    """An NVIDIA card whose first test runs on the CPU."""
    monkeypatch.setattr(placement.platform, "system", lambda: "Linux")
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "Card")
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (8, 6))
    monkeypatch.setattr(torch, "ones", lambda size, device: torch.zeros(size))


@pytest.mark.parametrize(("device", "is_automatic"), [("auto", True), ("cuda", False)])
def test_only_a_gpu_that_was_not_asked_for_may_be_left(card, device, is_automatic):
    assert placement.choose_placement(device).is_automatic == is_automatic


@pytest.mark.parametrize(("cuda", "device"), [("13.0", "cpu"), ("12.6", "cuda")])
def test_a_card_older_than_turing_needs_cuda_12(card, monkeypatch, cuda, device):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (6, 1))
    monkeypatch.setattr(torch.version, "cuda", cuda)
    assert placement.choose_placement().device == device

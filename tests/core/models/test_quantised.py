import copy

import pytest
import torch
from torch import nn

from act_core.models.mobilenet import MobileNet
from act_core.models.quantised import quantise
from act_core.models.resnet import BasicBlock
from act_core.runtime import int8

pytestmark = pytest.mark.skipif(not int8.is_available(), reason="int8 needs an x86 CPU")

NETWORKS = {
    "linear": (lambda: nn.Linear(256, 256), (3, 5, 256)),
    "1-D convolution": (lambda: nn.Conv1d(320, 320, 3, stride=2, padding=1), (3, 320, 8)),
    "residual block": (lambda: BasicBlock(64, 128, (2, 1)), (3, 64, 6, 4)),
    "inverted residual": (lambda: MobileNet(0.4, 1).features[5], (3, 16, 8, 8)),
}


@pytest.fixture(params=NETWORKS)
def case(request):
    """A network in float32, the same quantised, and a batch of clips 40 dB apart."""
    torch.manual_seed(0)
    build, shape = NETWORKS[request.param]
    exact = nn.Sequential(build()).eval().requires_grad_(False)
    for module in exact.modules():
        if isinstance(module, nn.BatchNorm2d):
            for values in (module.weight, module.bias, module.running_mean, module.running_var):
                values.uniform_(0.5, 1)
    fast = copy.deepcopy(exact)
    quantise(fast)
    clips = torch.rand(shape) if len(shape) == 4 else torch.randn(shape)
    clips[0] *= 100
    return exact, fast, clips


@torch.inference_mode()
def test_each_clip_stays_close_to_float32(case):
    exact, fast, clips = case
    errors = (fast(clips) - exact(clips)).flatten(1).norm(dim=1) / exact(clips).flatten(1).norm(dim=1)
    assert errors.max() < 0.03


@torch.inference_mode()
def test_a_loud_clip_does_not_affect_its_neighbours(case):
    _, fast, clips = case
    torch.testing.assert_close(fast(clips)[1:], fast(clips[1:]), atol=1e-4, rtol=1e-4)


def test_no_batch_norm_is_left(case):
    _, fast, _ = case
    assert not any(isinstance(module, nn.BatchNorm2d) for module in fast.modules())

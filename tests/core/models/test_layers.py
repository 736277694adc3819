"""Our networks compute what the libraries' do, from the same weights."""

import subprocess
import sys

import pytest
import torch

from act_core.models.mobilenet import MobileNet
from act_core.models.resnet import ResNet18
from act_core.models.transformer import Block

pytestmark = pytest.mark.slow


def with_weights_of(reference, ours):
    torch.manual_seed(0)
    for weight in reference.parameters():
        weight.data += 0.02 * torch.randn_like(weight)
    ours.load_state_dict(reference.state_dict())
    return reference.eval(), ours.eval()


def test_the_transformer_block_is_timms():
    from timm.models import vision_transformer

    reference, ours = with_weights_of(vision_transformer.Block(32, 4, qkv_bias=True), Block(32, 4))
    tokens = torch.randn(2, 5, 32)
    torch.testing.assert_close(ours(tokens), reference(tokens), atol=1e-4, rtol=1e-4)


def test_the_resnet_is_timms_up_to_the_stage_whose_stride_differs():
    import timm

    reference, ours = with_weights_of(timm.create_model("resnet18", in_chans=1, num_classes=0), ResNet18())
    mel = torch.randn(2, 32, 64)
    expected = reference.forward_intermediates(mel[:, None], [3], intermediates_only=True)[0]
    torch.testing.assert_close(ours(mel)[1], expected, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("width_factor", [0.4, 1.0])
def test_the_mobilenet_is_torchvisions_with_a_sigmoid_in_its_excitations(width_factor):
    from torchvision.models import mobilenet_v3_large

    reference = mobilenet_v3_large(width_mult=width_factor).features[1:]
    for module in reference.modules():
        if hasattr(module, "scale_activation"):
            module.scale_activation = torch.nn.Sigmoid()
    reference, ours = with_weights_of(reference, MobileNet(width_factor, 1).features[1:])
    maps = torch.randn(2, reference[0].out_channels, 32, 32)
    torch.testing.assert_close(ours(maps), reference(maps), atol=1e-4, rtol=1e-4)


def test_captioning_imports_no_library_that_takes_seconds_to_load():
    program = """
import sys, numpy, act_core
act_core.Captioner("builtin", device="cpu").caption(numpy.sin(numpy.arange(8_000)), rate_hz=16_000)
print(sorted({"timm", "torchvision", "torch._dynamo", "scipy"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"

import pytest
import torch

from act_core.models.weights import SCALE, deserialise, serialise


def test_compact_weights_are_a_quarter_of_the_size_and_each_row_keeps_its_precision():
    torch.manual_seed(0)
    tensors = {
        "large": torch.randn(300, 200) * torch.logspace(-6, 2, 300)[:, None],
        "small": torch.randn(9, 9),
    }
    tensors["large"][0] = 0
    compact = serialise(tensors, compact=True)
    back = deserialise(compact)
    assert len(compact) < 0.27 * len(serialise(tensors))
    assert torch.equal(back["small"], tensors["small"])
    assert ((back["large"] - tensors["large"]).abs().amax(1) <= tensors["large"].abs().amax(1) / 250).all()


def test_a_scale_that_does_not_fit_is_refused():
    with pytest.raises(ValueError, match="scale of the weight w"):
        deserialise(serialise({"w": torch.zeros(4, 4, dtype=torch.int8), f"w{SCALE}": torch.ones(3, 1)}))

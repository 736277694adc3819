import pytest
import torch
from machine import torch_cores

from act_core.runtime.threads import on_one_core


@pytest.fixture
def three_cores():
    usual = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(usual)


def test_keeping_to_one_core_affects_no_other_thread(three_cores):
    with on_one_core():
        this_thread, new_thread = torch_cores()
    assert this_thread == 1
    assert new_thread == 3


def test_keeping_to_one_core_ends_even_on_an_error(three_cores):
    before = torch_cores()
    with pytest.raises(KeyError), on_one_core(), on_one_core():
        raise KeyError
    assert torch_cores() == before

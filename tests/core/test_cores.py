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


def test_keeping_to_one_core_affects_no_other_thread_and_ends_even_on_an_error(three_cores):
    def work():
        with on_one_core(), on_one_core():
            raise KeyError(torch_cores())

    with pytest.raises(KeyError) as raised:
        work()
    assert (raised.value.args[0], torch_cores()) == ((1, 3), (3, 3))

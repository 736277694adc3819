import pytest
import torch

from act_core.runtime.executor import Executor
from act_core.runtime.placement import Placement


class Networks(torch.nn.Module):
    """Records where it is moved, without needing the device."""

    def to(self, device):
        self.device = device


@pytest.mark.parametrize(
    ("batch_that_fits", "device", "last_warning"), [(2, "mps", "size is now 2"), (0, "cpu", "CPU took over")]
)
def test_out_of_gpu_memory_means_a_smaller_batch_and_then_the_cpu(batch_that_fits, device, last_warning):
    networks = Networks()
    executor = Executor(networks, Placement("mps", "float16", "Apple GPU (MPS)"))

    def run(batch):
        if networks.device != "cpu" and len(batch) > batch_that_fits:
            raise torch.OutOfMemoryError
        return list(batch)

    assert executor.map(run, range(9)) == list(range(9))
    assert executor.placement.device == device
    assert networks.device == device
    assert last_warning in executor.warnings[-1]


def test_another_error_on_a_gpu_is_raised():
    def run(batch):
        raise RuntimeError("shapes do not match")

    with pytest.raises(RuntimeError, match="shapes"):
        Executor(Networks(), Placement("mps", "float16", "Apple GPU (MPS)")).map(run, [1])

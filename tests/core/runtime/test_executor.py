import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from act_core import DeviceError
from act_core.runtime.executor import Executor
from act_core.runtime.placement import Placement

# The types and the wording that torch raises them with.
GPU_ERRORS = [
    torch.AcceleratorError("CUDA error: an illegal memory access was encountered\nFor debugging consider..."),
    RuntimeError("cuFFT error: CUFFT_INTERNAL_ERROR"),
    RuntimeError("CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling `cublasGemmEx(...)`"),
    RuntimeError("cuDNN error: CUDNN_STATUS_NOT_INITIALIZED"),
    NotImplementedError("The operator 'aten::_fft_r2c' is not currently implemented for the MPS device."),
    TypeError("Cannot convert a MPS Tensor to float64 dtype as the MPS framework doesn't support float64."),
]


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


def failing_after_one_batch(networks, error):
    def run(batch):
        if networks.device != "cpu" and batch[0] > 0:
            raise error
        return list(batch)

    return run


@pytest.mark.parametrize("error", [*GPU_ERRORS, RuntimeError("GET was unable to find an engine")], ids=str)
def test_under_auto_the_cpu_takes_over_in_mid_job_after_any_error(error):
    networks = Networks()
    executor = Executor(networks, Placement("cuda", "float16", "Card", is_automatic=True))
    assert executor.map(failing_after_one_batch(networks, error), range(200)) == list(range(200))
    assert executor.warnings == [f"the GPU failed ({str(error).splitlines()[0]}), so the CPU took over"]


@pytest.mark.parametrize("error", GPU_ERRORS, ids=str)
def test_a_gpu_that_was_asked_for_stops_the_job_when_it_fails(error):
    networks = Networks()
    executor = Executor(networks, Placement("cuda", "float16", "Card"))
    with pytest.raises(DeviceError, match="Card failed"):
        executor.map(failing_after_one_batch(networks, error), range(200))


def test_the_cpu_takes_over_from_a_gpu_that_cannot_give_the_weights_back():
    """Nothing can be copied out of the meta device, as out of CUDA after an illegal memory access."""
    network = torch.nn.Sequential(torch.nn.Linear(3, 3), torch.nn.BatchNorm1d(3)).eval()
    network[1].running_mean += 1
    inputs = torch.ones(2, 3)
    expected = network(inputs).tolist()
    executor = Executor(network, Placement("meta", "float32", "Card", is_automatic=True))

    def run(_):
        return list(network(inputs.to(executor.placement.device)).cpu())

    assert torch.stack(executor.map(run, [0, 1])).tolist() == expected


def test_two_models_never_use_mps_at_once():
    running = []

    def run(batch):
        running.append(batch)
        time.sleep(0.01)  # time for the other thread to come in
        at_once = len(running)
        running.remove(batch)
        return [at_once]

    def caption(number):
        executor = Executor(Networks(), Placement("mps", "float16", "Apple GPU (MPS)"))
        return [executor.map(run, [number]) for _ in range(5)]

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(caption, range(2))) == 2 * [5 * [[1]]]

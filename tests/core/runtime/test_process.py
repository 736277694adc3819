"""Only entry points change the process."""

import json
import os
import subprocess
import sys

import pytest

# Libraries are imported first, since what they do to the process is not ours to test.
USE_THE_CORE = """
import ctypes, gc, importlib, json, os, pkgutil
import numpy, torch, torchaudio

allocator_calls = []
class Recording(ctypes.CDLL):
    def mallopt(self, *arguments):
        allocator_calls.append(arguments)
ctypes.CDLL = Recording

def state():
    return {
        "environment": dict(os.environ),
        "collector": [gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()],
        "allocator": len(allocator_calls),
        "threads": torch.get_num_threads(),
        "random": torch.get_rng_state().tolist(),
    }

before = state()
import act_core
for module in pkgutil.walk_packages(act_core.__path__, "act_core."):
    importlib.import_module(module.name)
act_core.Captioner(device="cpu").caption(numpy.sin(numpy.arange(8_000)), rate_hz=16_000)
after_use = state()
act_core.runtime.process.configure_process()
print(json.dumps([before, after_use, state()]))
"""

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def states():
    output = subprocess.check_output([sys.executable, "-c", USE_THE_CORE], env=_without_our_variables())
    return dict(zip(["before", "after use", "after configuring"], json.loads(output), strict=True))


def _without_our_variables():
    return {name: value for name, value in os.environ.items() if not name.endswith(("CAPACITY", "TELEMETRY"))}


@pytest.mark.parametrize("part", ["environment", "collector", "allocator", "threads", "random"])
def test_importing_the_core_and_captioning_change_nothing_in_the_process(states, part):
    assert states["after use"][part] == states["before"][part]


def test_an_entry_point_turns_telemetry_off(states):
    assert states["after configuring"]["environment"]["ORT_DISABLE_TELEMETRY"] == "1"


@pytest.mark.skipif(sys.platform != "linux", reason="mallopt is glibc's")
def test_an_entry_point_tunes_the_allocator(states):
    assert states["after configuring"]["allocator"] > 0

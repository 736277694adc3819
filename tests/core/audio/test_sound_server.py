"""Capture from a real PulseAudio server."""

import time
from functools import partial

import pytest
from sound_server import MICROPHONE, serve_sound

from act_core.audio.devices.microphone import list_microphones, open_loopback, open_microphone

pytestmark = pytest.mark.slow


@pytest.fixture
def server(monkeypatch):
    for running in serve_sound():
        for name, value in running.variables.items():
            monkeypatch.setenv(name, value)
        yield running


def wait_for(condition):
    while not condition():
        time.sleep(0.02)


def test_microphones_have_the_servers_names(server):
    assert list_microphones() == [MICROPHONE]


@pytest.mark.parametrize(
    "open_input", [open_loopback, partial(open_microphone, None)], ids=["output", "default"]
)
def test_capture_fails_when_the_server_dies_and_works_once_it_is_back(server, open_input):
    with open_input() as ring:
        wait_for(lambda: ring.written)
        server.kill()
        wait_for(lambda: ring.failure)
    server.start()
    with open_input() as ring:
        wait_for(lambda: ring.written or ring.failure)
        assert ring.failure is None


def test_an_unplugged_microphone_is_not_silently_swapped_for_another_source(server):
    with open_microphone(MICROPHONE) as ring:
        server.control("unload-module", "module-remap-source")
        wait_for(lambda: ring.failure)
        assert ring.failure == f"{MICROPHONE} is not connected."

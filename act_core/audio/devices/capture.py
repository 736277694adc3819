"""Capture from the sound libraries. These generators are meant for `in_child`.

PortAudio reaches microphones everywhere. On Linux it sees a sound server only as "default" and "pulse", and
nowhere does it list the computer's own sound, so those two jobs go to the soundcard package.
"""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain
from queue import SimpleQueue
from typing import Any, NamedTuple

from act_core.audio.devices.portaudio import open_stream, portaudio
from act_core.audio.stream import Samples
from act_core.errors import DeviceError, cause_of

BLOCKS_PER_S = 25
LATENCY_S = 0.2
SERVER_RATE_HZ = 48_000
BLOCKS_PER_CHECK = 25  # that the server's device is still the right one


class Format(NamedTuple):
    """It comes before the first block."""

    rate_hz: int
    channels: int


class Block(NamedTuple):
    samples: Samples
    follows_overflow: bool = False


class MicrophoneNames(NamedTuple):
    of_server: list[str]  # PulseAudio's or PipeWire's
    of_portaudio: list[str]


def microphone_names() -> Iterator[MicrophoneNames]:
    server = _linux_sound_server()
    yield MicrophoneNames(list(_server_microphones(server)) if server else [], list(_portaudio_microphones()))


def microphone_blocks(name: str | None) -> Iterator[Format | Block]:
    server = _linux_sound_server()
    if server and name is None:
        return _server_microphone_blocks(server.default_microphone, "No microphone was found.")
    if server and name in _server_microphones(server):
        return _server_microphone_blocks(
            lambda: _server_microphones(server)[name], f"{name} is not connected."
        )
    return _portaudio_blocks(name)


def loopback_blocks() -> Iterator[Format | Block]:
    def monitor_of_default_speaker() -> Any:
        speaker = server.default_speaker()
        [monitor] = [
            device
            for device in server.all_microphones(include_loopback=True)
            if device.id in (speaker.id, f"{speaker.id}.monitor") and device.isloopback
        ]
        return monitor

    advice = " On Linux, that needs PulseAudio or PipeWire." if sys.platform == "linux" else ""
    try:
        server = _sound_server()
        yield from _server_blocks(monitor_of_default_speaker)
    except Exception as error:  # soundcard raises errors of many types
        cause = cause_of(error) or type(error).__name__
        raise DeviceError(f"The computer's own sound cannot be captured ({cause}).{advice}") from error


def _sound_server() -> Any:
    """The soundcard package, which connects as it loads.

    On Windows, it initialises COM only for the thread that imports it, so that thread must do the capturing.
    """
    import soundcard

    if sys.platform == "linux":
        soundcard.set_name("ACT Captioner")  # as the desktop shows who is using the microphone
    return soundcard


def _linux_sound_server() -> Any:
    try:
        return _sound_server() if sys.platform == "linux" else None
    except (ImportError, OSError, AssertionError):  # there is none
        return None


def _server_microphone_blocks(find_device: Callable[[], Any], failure: str) -> Iterator[Format | Block]:
    try:
        yield from _server_blocks(find_device)
    except Exception as error:
        raise DeviceError(failure) from error


def _server_microphones(server: Any) -> dict[str, Any]:
    microphones = {}
    counts = Counter[str]()
    for device in server.all_microphones():
        name = device.name
        counts[name] += 1
        microphones[name if counts[name] == 1 else f"{name} ({counts[name]})"] = device
    return microphones


def _server_blocks(find_device: Callable[[], Any]) -> Iterator[Format | Block]:
    """The device is found again and again, since the default changes, and a server hides an unplugging."""
    frames = SERVER_RATE_HZ // BLOCKS_PER_S

    def record(channels: int) -> Iterator[Block]:
        while True:
            device = find_device()
            with device.recorder(SERVER_RATE_HZ, channels, frames) as recorder:
                while find_device().id == device.id:
                    yield from (Block(recorder.record(frames)) for _ in range(BLOCKS_PER_CHECK))

    channels = min(2, find_device().channels)
    blocks = record(channels)
    first = next(blocks)  # an idle device can take seconds to wake, which is no stall
    yield from chain([Format(SERVER_RATE_HZ, channels), first], blocks)


def _portaudio_microphones() -> dict[str, dict[str, Any]]:
    """With the system's default first."""
    with portaudio() as sounddevice:
        # Windows lists each device once for each of its audio APIs.
        devices = [
            device
            for device in sounddevice.query_devices()
            if device["max_input_channels"] and device["hostapi"] == sounddevice.default.hostapi
        ]
        default_index = sounddevice.default.device[0]
    devices.sort(key=lambda device: device["index"] != default_index)
    return {device["name"]: device for device in devices}


def _portaudio_blocks(name: str | None) -> Iterator[Format | Block]:
    """At the microphone's own rate."""
    microphones = _portaudio_microphones()
    if not microphones or (name is not None and name not in microphones):
        raise DeviceError(f"{name} is not connected." if name else "No microphone was found.")
    microphone = microphones[name or next(iter(microphones))]
    rate_hz = int(microphone["default_samplerate"])
    channels = min(2, microphone["max_input_channels"])
    blocks = SimpleQueue[Block]()

    def receive(samples: Samples, _frames: int, _time: object, status: Any) -> None:
        blocks.put(Block(samples.copy(), status.input_overflow))

    with open_stream(
        "InputStream",
        callback=receive,
        device=microphone["index"],
        samplerate=rate_hz,
        channels=channels,
        blocksize=rate_hz // BLOCKS_PER_S,
        latency=LATENCY_S,
    ):
        yield Format(rate_hz, channels)
        while True:
            yield blocks.get()

"""List microphones, and open one at its own rate to fill a ring buffer."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from act_core.audio.devices.portaudio import open_stream, portaudio
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.stream import Samples
from act_core.errors import DeviceError

BLOCKS_PER_S = 25  # few, since each callback has to wait for Python's global lock
LATENCY_S = 0.2


class _Microphone(NamedTuple):
    device_index: int
    rate_hz: int
    channels: int


def list_microphones() -> list[str]:
    """Their names, with the system's default first."""
    return list(_scan())


@contextmanager
def open_microphone(name: str | None) -> Iterator[RingBuffer]:
    microphones = _scan()
    if not microphones or (name is not None and name not in microphones):
        raise DeviceError(f"{name} is not connected." if name else "No microphone was found.")
    microphone = microphones[name or next(iter(microphones))]
    ring = RingBuffer(microphone.rate_hz, microphone.channels)

    def receive(block: Samples, _frames: int, _time: object, status: Any) -> None:
        ring.write(block)
        if status.input_overflow:
            ring.overflows += 1

    with open_stream(
        "InputStream",
        callback=receive,
        device=microphone.device_index,
        samplerate=microphone.rate_hz,
        channels=microphone.channels,
        blocksize=microphone.rate_hz // BLOCKS_PER_S,
        latency=LATENCY_S,
    ):
        ring.written_at = time.monotonic()  # opening can be slow, and is not a stall
        yield ring


def _scan() -> dict[str, _Microphone]:
    with portaudio(rescan=True) as sounddevice:
        # Windows lists each device once for each of its audio APIs.
        devices = [
            device
            for device in sounddevice.query_devices()
            if device["max_input_channels"] and device["hostapi"] == sounddevice.default.hostapi
        ]
        default_index = sounddevice.default.device[0]
    devices.sort(key=lambda device: device["index"] != default_index)
    return {
        device["name"]: _Microphone(
            device["index"], int(device["default_samplerate"]), min(2, device["max_input_channels"])
        )
        for device in devices
    }

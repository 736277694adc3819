"""A microphone, opened in its own format, feeding a ring buffer."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from act_core.audio.devices.portaudio import open_stream, portaudio
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.stream import Samples
from act_core.errors import DeviceError


def list_microphones() -> list[str]:
    """Their names, the system's default first."""
    return list(_scan())


@contextmanager
def open_microphone(name: str | None) -> Iterator[RingBuffer]:
    microphones = _scan()
    if not microphones or (name is not None and name not in microphones):
        raise DeviceError(f"{name} is not connected." if name else "No microphone was found.")
    index, rate_hz, channels = microphones[name or next(iter(microphones))]
    ring = RingBuffer(rate_hz, channels)

    def receive(block: Samples, _frames: int, _time: object, status: Any) -> None:
        ring.write(block)
        ring.overflows += bool(status.input_overflow)

    # Few, large blocks: each one has to wait for Python's lock.
    settings = {"device": index, "samplerate": rate_hz, "channels": channels, "blocksize": rate_hz // 25}
    with open_stream("InputStream", callback=receive, latency=0.2, **settings):
        ring.written_at = time.monotonic()
        yield ring


def _scan() -> dict[str, tuple[int, int, int]]:
    """Each microphone's index, rate and channels."""
    with portaudio(rescan=True) as sounddevice:
        # Windows lists each device once for every one of its sound systems.
        devices = [
            device
            for device in sounddevice.query_devices()
            if device["max_input_channels"] and device["hostapi"] == sounddevice.default.hostapi
        ]
        devices.sort(key=lambda device: device["index"] != sounddevice.default.device[0])
    return {
        device["name"]: (
            device["index"],
            int(device["default_samplerate"]),
            min(2, device["max_input_channels"]),
        )
        for device in devices
    }

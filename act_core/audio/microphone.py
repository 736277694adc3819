"""A microphone, opened in its own format, feeding a ring buffer."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

import numpy as np

from act_core.audio.mono import Downmix
from act_core.audio.portaudio import open_stream, portaudio
from act_core.audio.stream import Samples
from act_core.errors import DeviceError

RING_S = 12


class Ring:
    """The latest seconds of sound. Frames are numbered from the moment that the microphone opened."""

    def __init__(self, rate_hz: int, channels: int) -> None:
        self.rate_hz, self.written, self.written_at = rate_hz, 0, time.monotonic()
        self._frames = np.zeros((RING_S * rate_hz, channels), np.float32)
        self._lock = Lock()

    def write(self, block: Samples) -> None:
        with self._lock:
            self._frames[np.arange(self.written, self.written + len(block)) % len(self._frames)] = block
            self.written, self.written_at = self.written + len(block), time.monotonic()

    def read(self, first: int, last: int) -> Samples:
        """As much of these frames as is still held, in mono."""
        with self._lock:
            held = np.arange(max(0, first, self.written - len(self._frames)), min(last, self.written))
            block = self._frames.take(held, axis=0, mode="wrap")
        return Downmix()(np.nan_to_num(block)) if len(block) else block[:, 0]


def list_microphones() -> list[str]:
    """Their names, the system's default first."""
    return list(_scan())


@contextmanager
def open_microphone(name: str | None) -> Iterator[Ring]:
    microphones = _scan()
    if not microphones or (name is not None and name not in microphones):
        raise DeviceError(f"{name} is not connected." if name else "No microphone was found.")
    index, rate_hz, channels = microphones[name or next(iter(microphones))]
    ring = Ring(rate_hz, channels)
    settings = {"device": index, "samplerate": rate_hz, "channels": channels}
    with open_stream("InputStream", callback=lambda block, *_: ring.write(block), **settings):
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

"""What can be listened to: a microphone, the computer's own sound, a file or a pipe."""

import io
import platform
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial

from act_core.audio.devices.microphone import open_loopback, open_microphone
from act_core.audio.devices.ring_buffer import RingBuffer

SYSTEM_OUTPUT = "output"  # in place of a microphone's name: the computer's own sound

_PERMISSION_SETTINGS = {
    "Darwin": "System Settings > Privacy & Security > Microphone",
    "Windows": "Settings > Privacy & security > Microphone",
}


@dataclass(frozen=True)
class LiveInput:
    open: Callable[[], AbstractContextManager[RingBuffer]]
    is_device: bool  # a device is opened again whenever it is lost
    muted_advice: str | None = None  # shown if it delivers only zeros; None where that is normal


def device_input(name: str | None) -> LiveInput:
    """A microphone by its name, `SYSTEM_OUTPUT`, or None for the default microphone."""
    if name == SYSTEM_OUTPUT:
        return LiveInput(open_loopback, is_device=True)
    settings = _PERMISSION_SETTINGS.get(platform.system(), "your system's sound settings")
    advice = f"The microphone is silent. It may be muted, or the app may lack permission. Check {settings}."
    return LiveInput(partial(open_microphone, name), is_device=True, muted_advice=advice)


def file_input(path: str) -> LiveInput:
    from act_core.audio.devices.real_time import play_file  # FFmpeg is slow to load

    return LiveInput(partial(play_file, path), is_device=False)


def pipe_input(pipe: io.RawIOBase, *, rate_hz: int, channels: int) -> LiveInput:
    from act_core.audio.devices.real_time import play_pipe

    return LiveInput(partial(play_pipe, pipe, rate_hz=rate_hz, channels=channels), is_device=False)

"""What can be listened to."""

import io
import platform
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial

from act_core.audio.devices.loopback import open_loopback
from act_core.audio.devices.microphone import open_microphone
from act_core.audio.devices.ring_buffer import RingBuffer

OUTPUT = "output"  # in place of a microphone's name: the computer's own sound

_PERMISSION = {
    "Darwin": "System Settings > Privacy & Security > Microphone",
    "Windows": "Settings > Privacy & security > Microphone",
}


@dataclass(frozen=True)
class Source:
    open: Callable[[], AbstractContextManager[RingBuffer]]
    is_device: bool  # which is opened again whenever it is lost
    if_only_zeros: str | None = None


def device(name: str | None) -> Source:
    if name == OUTPUT:
        return Source(open_loopback, is_device=True)
    where = _PERMISSION.get(platform.system(), "your system's sound settings")
    advice = f"The microphone hears nothing at all. It may be muted, or lack permission: look in {where}."
    return Source(partial(open_microphone, name), is_device=True, if_only_zeros=advice)


def recording(path: str) -> Source:
    from act_core.audio.devices.real_time import play_file

    return Source(partial(play_file, path), is_device=False)


def pipe(file: io.RawIOBase, *, rate_hz: int, channels: int) -> Source:
    from act_core.audio.devices.real_time import play_pipe

    return Source(partial(play_pipe, file, rate_hz=rate_hz, channels=channels), is_device=False)

"""List microphones, and fill a ring buffer from one or from the computer's own sound."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from threading import Thread

from act_core.audio.devices import capture
from act_core.audio.devices.child import in_child
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.errors import DeviceError

MACOS_ADVICE = (
    "macOS needs a loopback driver to capture its own sound. Install BlackHole "
    "(existential.audio/blackhole), add it to a Multi-Output Device in Audio MIDI Setup, "
    "and choose BlackHole as the microphone."
)


def list_microphones() -> list[str]:
    """By the names that the system's sound settings show."""
    names = _scan()
    return names.of_server or names.of_portaudio


def find_microphone(wanted: str) -> str:
    """The one whose name is or contains `wanted`. A device that a sound server hides is found too."""
    names = capture.MicrophoneNames([], [])
    with suppress(DeviceError):
        names = _scan()
    if wanted in names.of_server + names.of_portaudio:
        return wanted
    matches = _containing(wanted, names.of_server) or _containing(wanted, names.of_portaudio)
    if len(matches) == 1:
        return matches[0]
    cause = "several microphones match" if matches else "there is no such file or microphone"
    choices = "; ".join(matches or names.of_server or names.of_portaudio)
    raise DeviceError(f"{wanted}: {cause} (microphones: {choices or 'none'})")


def open_microphone(name: str | None) -> AbstractContextManager[RingBuffer]:
    return _open(capture.microphone_blocks, name)


def open_loopback() -> AbstractContextManager[RingBuffer]:
    """What the computer is playing."""
    if sys.platform == "darwin":
        raise DeviceError(MACOS_ADVICE)
    return _open(capture.loopback_blocks)


def _scan() -> capture.MicrophoneNames:
    with in_child(capture.microphone_names) as answers:
        names: capture.MicrophoneNames = next(answers)
    return names


def _containing(part: str, names: list[str]) -> list[str]:
    return [name for name in names if part.casefold() in name.casefold()]


@contextmanager
def _open(
    job: Callable[..., Iterator[capture.Format | capture.Block]], *arguments: object
) -> Iterator[RingBuffer]:
    with in_child(job, *arguments) as items:
        ring = RingBuffer(*next(items))
        Thread(target=_fill, args=[ring, items], name="ring-writer", daemon=True).start()
        yield ring


def _fill(ring: RingBuffer, blocks: Iterator[capture.Block]) -> None:
    try:
        for block in blocks:
            ring.write(block.samples)
            ring.overflows += block.follows_overflow
    except DeviceError as error:
        ring.failure = str(error)

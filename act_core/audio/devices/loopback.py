"""What the computer itself is playing. PortAudio lists no such source, so the soundcard package reads it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event
from typing import Any

from act_core.audio.devices.ring_buffer import RingBuffer, filling
from act_core.errors import DeviceError

RATE_HZ, BLOCK = 48_000, 1_920
BLOCKS_PER_CHECK = 50
ON_MACOS = (
    "macOS needs a loopback driver to hear its own sound. Install "
    "BlackHole (existential.audio/blackhole), add it to a "
    "Multi-Output Device in Audio MIDI Setup, and choose BlackHole as the microphone."
)


@contextmanager
def open_loopback() -> Iterator[RingBuffer]:
    """It ends when another loudspeaker becomes the default, so that it can be opened again there."""
    if sys.platform == "darwin":
        raise DeviceError(ON_MACOS)
    try:
        import soundcard

        speaker = soundcard.default_speaker()
        monitors = [one for one in soundcard.all_microphones(include_loopback=True) if one.isloopback]
        [monitor] = [one for one in monitors if one.id in (speaker.id, f"{speaker.id}.monitor")]
    except Exception as error:  # with no sound server, it fails by whichever assertion comes first
        need = " On Linux that needs PulseAudio or PipeWire." * (sys.platform == "linux")
        raise DeviceError(f"The computer's own sound cannot be reached.{need}") from error
    ring = RingBuffer(RATE_HZ, min(2, monitor.channels))

    def read(recorder: Any, closed: Event) -> None:
        while soundcard.default_speaker().id == speaker.id:
            for _ in range(BLOCKS_PER_CHECK):
                if closed.is_set():
                    return
                ring.write(recorder.record(BLOCK))
        ring.failure = "The loudspeaker has changed."

    def fill(closed: Event) -> None:
        try:
            with monitor.recorder(RATE_HZ, min(2, monitor.channels), BLOCK) as recorder:
                read(recorder, closed)
        except Exception:
            ring.failure = "The computer's own sound stopped."

    with filling(fill, patience_s=1):  # a sound server that has hung must not hang us
        yield ring

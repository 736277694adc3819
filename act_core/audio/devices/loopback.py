"""Capture what the computer is playing. PortAudio lists no such input, so this uses the soundcard package."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event
from typing import Any

from act_core.audio.devices.ring_buffer import RingBuffer, writer_thread
from act_core.errors import DeviceError

RATE_HZ = 48_000
BLOCK_FRAMES = 1_920
BLOCKS_PER_CHECK = 50  # of which loudspeaker is the default
MACOS_ADVICE = (
    "macOS needs a loopback driver to capture its own sound. Install BlackHole "
    "(existential.audio/blackhole), add it to a Multi-Output Device in Audio MIDI Setup, "
    "and choose BlackHole as the microphone."
)


@contextmanager
def open_loopback() -> Iterator[RingBuffer]:
    """The ring fails when another loudspeaker becomes the default, so that the caller opens that one."""
    if sys.platform == "darwin":
        raise DeviceError(MACOS_ADVICE)
    try:
        import soundcard

        speaker = soundcard.default_speaker()
        [monitor] = [
            device
            for device in soundcard.all_microphones(include_loopback=True)
            if device.isloopback and device.id in (speaker.id, f"{speaker.id}.monitor")
        ]
    except Exception as error:  # with no sound server, soundcard raises errors of many types
        advice = " On Linux, that needs PulseAudio or PipeWire." if sys.platform == "linux" else ""
        raise DeviceError(f"The computer's own sound cannot be captured.{advice}") from error
    channels = min(2, monitor.channels)
    ring = RingBuffer(RATE_HZ, channels)

    def copy_blocks(recorder: Any, closed: Event) -> None:
        while soundcard.default_speaker().id == speaker.id:
            for _ in range(BLOCKS_PER_CHECK):
                if closed.is_set():
                    return
                ring.write(recorder.record(BLOCK_FRAMES))
        ring.failure = "The default loudspeaker has changed."

    def capture(closed: Event) -> None:
        try:
            with monitor.recorder(RATE_HZ, channels, BLOCK_FRAMES) as recorder:
                copy_blocks(recorder, closed)
        except Exception:
            ring.failure = "The computer's own sound can no longer be captured."

    with writer_thread(capture, join_timeout_s=1):  # a sound server that hangs must not hang the app
        yield ring

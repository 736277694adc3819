"""The only way that live sound reaches the disk, beside a taught sound's takes."""

from collections.abc import Callable
from pathlib import Path
from threading import Event

import soundfile
import soxr

from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.errors import AudioError, cause_of
from act_core.live.events import now
from act_core.paths import home

RATE_HZ = 48_000  # one rate, whichever devices come and go
EVERY_S = 0.5


def new_recording() -> Path:
    return home() / "recordings" / f"{now():%Y-%m-%d %H.%M.%S}.flac"


def record(path: Path, current: Callable[[], RingBuffer | None], stop: Event) -> None:
    """From now until `stop`, as FLAC, which plays up to wherever a crash cut it off.

    Nothing is overwritten.
    """
    ring = current()
    done, resampler = ring.written if ring else 0, None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with (
            path.open("xb", buffering=0) as raw,
            soundfile.SoundFile(
                raw.fileno(), "w", RATE_HZ, 1, "PCM_16", format="FLAC", closefd=False
            ) as file,
        ):
            stopping = False
            while not stopping:
                stopping = stop.wait(EVERY_S)
                if (latest := current()) and latest is not ring:
                    ring, done, resampler = latest, 0, None
                if ring:
                    resampler = resampler or soxr.ResampleStream(ring.rate_hz, RATE_HZ, 1)
                    wave = ring.read(done, done := ring.written)
                    file.write(resampler.resample_chunk(wave, last=stopping).clip(-1, 1))
    except (OSError, soundfile.SoundFileError, AssertionError) as error:  # soundfile asserts on a full disk
        cause = cause_of(error) or "the disk may be full"
        raise AudioError(f"{path}: the recording could not be written: {cause}") from error

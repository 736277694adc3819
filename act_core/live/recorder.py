"""Record live sound to a file. Nothing else saves it, apart from the takes of a taught sound."""

import io
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

import soundfile
import soxr

from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.stream import Samples
from act_core.errors import AudioError, cause_of
from act_core.live.events import now
from act_core.live.private import make_private_folder, private_opener
from act_core.paths import home

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

RATE_HZ = 48_000  # fixed, since the device may change during a recording
WRITE_INTERVAL_S = 0.5

CurrentRing = Callable[[], RingBuffer | None]


def new_recording_path() -> Path:
    folder = home() / "recordings"
    try:
        make_private_folder(folder)
    except OSError as error:
        raise AudioError(f"{folder}: the recording could not be written: {cause_of(error)}") from error
    return folder / f"{now():%Y-%m-%d %H.%M.%S}.flac"


def record(path: Path, current_ring: CurrentRing, stop: Event) -> None:
    """Write a new, private file until `stop` is set. It is FLAC, which plays even if a crash cuts it off."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with (
            _RecordingFile(path, "x", opener=private_opener) as file,
            closing(_new_blocks(current_ring, stop)) as blocks,
        ):
            _write_flac(file, blocks)
    except (OSError, soundfile.SoundFileError) as error:
        raise AudioError(f"{path}: the recording could not be written: {cause_of(error)}") from error


class _RecordingFile(io.FileIO):
    """Keeps a write's error, of which libsndfile would tell only "System error", or nothing."""

    error: OSError | None = None

    def write(self, data: "ReadableBuffer", /) -> int:
        rest = memoryview(data)
        try:
            while rest and not self.error:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.error = error
        return memoryview(data).nbytes


def _write_flac(file: _RecordingFile, blocks: Iterator[Samples]) -> None:
    with soundfile.SoundFile(file, "w", RATE_HZ, 1, "PCM_16", format="FLAC") as flac:
        for block in blocks:
            flac.write(block.clip(-1, 1))
            if file.error:
                break
    if file.error:
        raise file.error


def _new_blocks(current_ring: CurrentRing, stop: Event) -> Generator[Samples, None, None]:
    """The sound that arrives from now on, at `RATE_HZ`, from whichever input is open."""
    ring = current_ring()
    frames_read = ring.written if ring else 0
    resampler = None
    stopping = False
    while not stopping:
        stopping = stop.wait(WRITE_INTERVAL_S)
        latest = current_ring()
        if latest and latest is not ring:
            ring = latest
            frames_read = 0
            resampler = None
        if ring:
            resampler = resampler or soxr.ResampleStream(ring.rate_hz, RATE_HZ, 1)
            frames_written = ring.written
            yield resampler.resample_chunk(ring.read(frames_read, frames_written), last=stopping)
            frames_read = frames_written

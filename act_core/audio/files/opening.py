"""Open a file or an array as a stream. Files are only ever opened for reading."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import av
import soundfile
from numpy.typing import ArrayLike

from act_core.audio.arrays import as_frames
from act_core.audio.files.chain import ChainedStream
from act_core.audio.files.ffmpeg import FfmpegStream
from act_core.audio.files.headers import check_format
from act_core.audio.files.parts import find_parts
from act_core.audio.files.raw_file import Part, RawFile
from act_core.audio.files.sndfile import SndfileStream
from act_core.audio.files.tracks import check_track, open_track_with_sound
from act_core.audio.stream import ArrayStream, Stream
from act_core.errors import AudioError, cause_of


@contextmanager
def open_file(
    path: str | os.PathLike[str], track: int | None = None, *, checkpoint: Callable[[], None] = lambda: None
) -> Iterator[Stream]:
    """With no `track`, one that has sound. `checkpoint` is called during any long search of the file."""
    with ExitStack() as cleanup:
        try:
            file = cleanup.enter_context(_open_raw(Path(path), checkpoint))
            open_track = partial(_open_track, file, find_parts(file), cleanup)
            stream = open_track(track)
            if track is None and len(stream.tracks) > 1:
                stream = open_track_with_sound(stream, open_track, checkpoint)
        except (OSError, ValueError, av.FFmpegError) as error:
            raise AudioError(f"{path}: {cause_of(error)}") from error
        try:
            yield stream
            if file.failure:
                raise file.failure
        except (OSError, av.FFmpegError) as error:
            raise AudioError(f"{path}: {cause_of(error)}") from error


def _open_raw(path: Path, checkpoint: Callable[[], None]) -> RawFile:
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        raise ValueError("it is a folder, and no sounds could be read from it")
    if not stat.S_ISREG(status.st_mode):
        raise ValueError("it is a pipe or a device, not a file")
    if status.st_size == 0:
        raise ValueError("the file is empty (0 bytes)")
    return RawFile(path, checkpoint)


def _open_track(file: RawFile, parts: Sequence[Part], cleanup: ExitStack, track: int | None) -> Stream:
    if len(parts) == 1:
        return cleanup.enter_context(_open_part(file, parts[0], track))
    return ChainedStream([partial(_open_part, file, part, track) for part in parts])


@contextmanager
def _open_part(file: RawFile, part: Part, track: int | None) -> Iterator[Stream]:
    file.checkpoint()
    with ExitStack() as cleanup:
        stream: Stream | None = None
        if not part.needs_ffmpeg:
            with suppress(soundfile.SoundFileError, TypeError):  # TypeError: ".raw", which gives no rate
                stream = SndfileStream(file.open_part(part), cleanup)
                check_track(track or 1, 1)
        if stream is None:
            try:
                stream = FfmpegStream(file.open_part(part), cleanup, track=track)
            except (av.FFmpegError, OSError) as error:
                raise ValueError("it is not audio in a known format, or its header is damaged") from error
        check_format(rate_hz=stream.rate_hz, channels=stream.channels)
        if part.warning:
            stream.warn(part.warning)
        yield stream


def open_array(samples: ArrayLike, rate_hz: int, name: str = "the array") -> Stream:
    try:
        array = as_frames(samples)
        check_format(rate_hz=int(rate_hz), channels=array.shape[1])
    except ValueError as error:
        raise AudioError(f"{name}: {error}") from error
    return ArrayStream(array, int(rate_hz))

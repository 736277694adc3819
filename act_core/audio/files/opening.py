"""Open a file or an array as a stream. Files are only ever opened for reading."""

import io
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import av
import numpy as np
import soundfile
from numpy.typing import ArrayLike

from act_core.audio.files.decoders import FfmpegStream, SndfileStream
from act_core.audio.files.headers import check_format, inspect_header
from act_core.audio.files.raw_file import RawFile
from act_core.audio.stream import ArrayStream, Stream
from act_core.errors import AudioError, cause_of


@contextmanager
def open_file(path: str | os.PathLike[str]) -> Iterator[Stream]:
    with ExitStack() as cleanup:
        try:
            raw = cleanup.enter_context(_open(Path(path)))
            stream = _choose_decoder(raw, cleanup)
            check_format(rate_hz=stream.rate_hz, channels=stream.channels)
        except (OSError, ValueError) as error:
            raise AudioError(f"{path}: {cause_of(error)}") from error
        try:
            yield stream
            if raw.failure:
                raise raw.failure
        except (OSError, av.FFmpegError) as error:
            raise AudioError(f"{path}: {cause_of(error)}") from error


def _open(path: Path) -> RawFile:
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        raise ValueError("it is a folder, and no sounds could be read from it")
    if not stat.S_ISREG(status.st_mode):
        raise ValueError("it is a pipe or a device, not a file")
    if status.st_size == 0:
        raise ValueError("the file is empty (0 bytes)")
    return RawFile(path)


def _choose_decoder(raw: RawFile, cleanup: ExitStack) -> Stream:
    header = inspect_header(raw)
    raw.wrong_length_at = header.wrong_length_at
    file = cleanup.enter_context(io.BufferedReader(raw))

    stream: Stream | None = None
    if not header.needs_ffmpeg:
        file.seek(0)
        with suppress(soundfile.SoundFileError, TypeError):  # TypeError: ".raw", which gives no rate
            stream = SndfileStream(file, cleanup)
    if stream is None:
        file.seek(0)
        try:
            stream = FfmpegStream(file, cleanup)
        except (av.FFmpegError, OSError) as error:
            raise ValueError("it is not audio in a known format, or its header is damaged") from error
    if header.warning:
        stream.warn(header.warning)
    return stream


def open_array(samples: ArrayLike, rate_hz: int) -> Stream:
    """Mono samples, or two axes of which the shorter is taken as channels. Integers are taken as PCM."""
    try:
        array = np.asarray(samples)
        if array.ndim not in (1, 2) or array.dtype.kind not in "fiu":
            raise ValueError(f"expected numbers on one or two axes, not {array.dtype} of shape {array.shape}")
        if array.ndim == 1:
            array = array[:, None]
        elif 0 < len(array) < array.shape[1]:
            array = array.T
        check_format(rate_hz=int(rate_hz), channels=array.shape[1])
    except ValueError as error:
        raise AudioError(f"the array: {error}") from error
    if array.dtype.kind != "f":
        array = array / np.float32(2 ** (8 * array.itemsize - 1)) - (array.dtype.kind == "u")
    return ArrayStream(array.astype(np.float32, copy=False), int(rate_hz))

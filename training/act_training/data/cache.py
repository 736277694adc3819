"""Arrays computed from recordings, kept on disk so that a data set need not fit in memory."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from act_core.atomic import staged
from act_core.errors import AudioError, cause_of
from act_core.paths import home

FORMAT_VERSION = 1
_load_lock = Lock()  # NumPy reads a header with Python's parser, which in 3.11 is not thread-safe


class Cache:
    def __init__(
        self, kind: str, compute: Callable[[Path], NDArray[Any]], folder: Path | None = None
    ) -> None:
        """`kind` must change whenever `compute` would give something else."""
        self._folder = (folder or home() / "cache") / f"{kind}-v{FORMAT_VERSION}"
        self._compute = compute

    def __call__(self, recording: Path) -> NDArray[Any]:
        file = self._file_of(recording)
        with suppress(OSError, ValueError, EOFError), _load_lock:
            return np.asarray(np.load(file))
        array = self._compute(recording)
        file.parent.mkdir(parents=True, exist_ok=True)
        # On Windows, a file cannot be replaced while another thread or program reads it.
        with suppress(PermissionError), staged(file, durable=False) as partial, partial.open("wb") as stream:
            np.save(stream, array)
        return array

    def _file_of(self, recording: Path) -> Path:
        try:
            status = recording.stat()
        except OSError as error:
            raise AudioError(f"{recording}: {cause_of(error)}") from error
        identity = ascii((str(recording), status.st_size, status.st_mtime_ns))
        key = hashlib.sha256(identity.encode()).hexdigest()
        return self._folder / key[:2] / f"{key[2:32]}.npy"

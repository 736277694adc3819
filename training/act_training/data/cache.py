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
_PARSING = Lock()  # NumPy reads a header with Python's parser, which in 3.11 fails between threads


class Cache:
    def __init__(
        self, kind: str, compute: Callable[[Path], NDArray[Any]], folder: Path | None = None
    ) -> None:
        """`kind` must change whenever `compute` would give something else."""
        self._folder, self._compute = (folder or home() / "cache") / f"{kind}-v{FORMAT_VERSION}", compute

    def __call__(self, path: Path) -> NDArray[Any]:
        try:
            status = path.stat()
        except OSError as error:
            raise AudioError(f"{path}: {cause_of(error)}") from error
        key = hashlib.sha256(ascii((str(path), status.st_size, status.st_mtime_ns)).encode()).hexdigest()
        file = self._folder / key[:2] / f"{key[2:32]}.npy"
        with suppress(OSError, ValueError, EOFError), _PARSING:
            return np.asarray(np.load(file))
        array = self._compute(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        with staged(file, durable=False) as partial, partial.open("wb") as stream:
            np.save(stream, array)
        return array

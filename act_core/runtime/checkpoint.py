"""What the models have given so far for one recording, kept so that an interrupted job can resume.

A resumed job reads its file from the start, and finds each result under a hash of all that went into it.
A changed file or setting therefore finds nothing, and the rest of the job cannot tell the difference.
"""

import hashlib
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:  # the library imports this, and searches without NumPy
    from numpy.typing import NDArray

VERSION = 1  # raise it when the same inputs come to give another result, or one is stored in another way
CHECKSUM_BYTES = 4

Result = TypeVar("Result")


def key_of(settings: object, waves: Iterable["NDArray[Any]"]) -> str:
    """The `repr` of `settings` must be the same in every process."""
    digest = hashlib.sha256(repr((VERSION, settings)).encode())
    for wave in waves:
        digest.update(len(wave).to_bytes(8))
        digest.update(wave.tobytes())
    return digest.hexdigest()[:32]


class Checkpoint:
    """A folder with a file for each result. It only saves time, so a full disk or a torn file is no error."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.recalled = 0  # how many results did not have to be computed

    def recall_or_compute(
        self,
        key: str,
        compute: Callable[[], Result],
        dump: Callable[[Result], bytes],
        load: Callable[[bytes], Result],
    ) -> Result:
        file = self.folder / key
        with suppress(OSError):
            stored = file.read_bytes()
            data = stored[CHECKSUM_BYTES:]
            if data and stored[:CHECKSUM_BYTES] == _checksum(data):
                self.recalled += 1
                return load(data)
        result = compute()
        data = dump(result)
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            file.write_bytes(_checksum(data) + data)
        return result


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(CHECKSUM_BYTES)

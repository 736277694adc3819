"""Decoded audio, kept for a stage that runs after tagging, so that the file is not decoded again."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from tempfile import SpooledTemporaryFile, gettempdir
from typing import IO

import numpy as np

from act_core.audio.decoding import DecodedBlock
from act_core.audio.mono import MonoAudio
from act_core.audio.stream import BLOCK_SAMPLES, Samples
from act_core.errors import AudioError, cause_of

IN_MEMORY_BYTES = 16 << 20  # for each rate; more goes to an unnamed temporary file
SAMPLE_BYTES = 4


class Spool:
    """Times are in seconds from the first block that was kept."""

    def __init__(self, name: str, files: dict[int, IO[bytes]]) -> None:
        self._name = name
        self._files = files

    def keep(self, blocks: Iterable[DecodedBlock]) -> Iterator[DecodedBlock]:
        """Pass the blocks on, keeping their audio."""
        for block in blocks:
            try:
                for rate_hz, file in self._files.items():
                    file.write(block.audio.at(rate_hz).tobytes())
                    file.flush()
            except OSError as error:
                raise AudioError(
                    f"{self._name}: a temporary copy of its sound could not be kept in {gettempdir()}: "
                    f"{cause_of(error)}"
                ) from error
            yield block

    def audio(self, start_s: float, end_s: float) -> MonoAudio:
        waves = {}
        for rate_hz in self._files:
            waves[rate_hz] = np.concatenate([np.zeros(0, np.float32), *self.blocks(rate_hz, start_s, end_s)])
        return MonoAudio(waves)

    def blocks(self, rate_hz: int, start_s: float, end_s: float) -> Iterator[Samples]:
        file = self._files[rate_hz]
        end = round(end_s * rate_hz)
        for first in range(max(0, round(start_s * rate_hz)), end, BLOCK_SAMPLES):
            file.seek(first * SAMPLE_BYTES)
            data = file.read(min(BLOCK_SAMPLES, end - first) * SAMPLE_BYTES)
            if not data:
                return
            yield np.frombuffer(data, np.float32)


@contextmanager
def open_spool(name: str, rates_hz: Collection[int]) -> Iterator[Spool]:
    """`name` is the recording's, for error messages."""
    with ExitStack() as cleanup:
        files: dict[int, IO[bytes]] = {}
        for rate_hz in rates_hz:
            files[rate_hz] = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
            cleanup.callback(_discard, files[rate_hz])
        yield Spool(name, files)


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # on a full disk, closing tries the failed write again
        file.close()

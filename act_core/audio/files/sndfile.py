"""Decoding with libsndfile, through soundfile."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import BinaryIO

import numpy as np
import soundfile

from act_core.audio.stream import CUT_OFF, Samples, Stream

# Ogg has its own order of channels, which libsndfile keeps.
_OGG_SPEAKERS = {6: "FL FC FR BL BR LFE", 7: "FL FC FR SL SR BC LFE", 8: "FL FC FR SL SR BL BR LFE"}


class SndfileStream(Stream):
    def __init__(self, file: BinaryIO, cleanup: ExitStack) -> None:
        self._file = file
        self._decoder = soundfile.SoundFile(file)
        cleanup.callback(lambda: self._decoder.close())
        rate_hz = self._decoder.samplerate
        super().__init__(
            rate_hz=rate_hz, channels=self._decoder.channels, duration_s=self._decoder.frames / rate_hz
        )
        if self._decoder.format == "OGG" and self.channels in _OGG_SPEAKERS:
            self.speakers = _OGG_SPEAKERS[self.channels].split()

    def _decode(self, first: int, block_frames: int) -> Iterator[Samples]:
        if first >= self._decoder.frames:
            return
        try:
            if self._decoder.seekable():
                self._decoder.seek(first)
            else:
                self._rewind_and_skip(first)
            while len(block := self._read(block_frames)):
                yield block
        except soundfile.SoundFileError:
            self.warn(CUT_OFF)

    def _read(self, frames: int) -> Samples:
        block: Samples
        if self._decoder.subtype == "PCM_16":  # to convert it, libsndfile calls back for every 8 kB
            block = self._decoder.read(frames, dtype="int16", always_2d=True).astype(np.float32)
            block *= 2**-15
        else:
            block = self._decoder.read(frames, dtype="float32", always_2d=True)
        return block

    def _rewind_and_skip(self, frames: int) -> None:
        """Seek in a codec that cannot, such as GSM."""
        self._decoder.close()
        self._file.seek(0)
        self._decoder = soundfile.SoundFile(self._file)
        step = 1 << 16
        for start in range(0, frames, step):
            self._decoder.read(min(step, frames - start), dtype="int16")

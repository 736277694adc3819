"""The two decoders: libsndfile through soundfile, and FFmpeg through PyAV."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from typing import BinaryIO

import av
import numpy as np
import soundfile

from act_core.audio.stream import Samples, Stream

CUT_OFF = "the file is cut off or damaged; what is there was read"


class SndfileStream(Stream):
    def __init__(self, file: BinaryIO, cleanup: ExitStack) -> None:
        self._file = cleanup.enter_context(soundfile.SoundFile(file))
        rate_hz = self._file.samplerate
        super().__init__(
            rate_hz=rate_hz, channels=self._file.channels, duration_s=self._file.frames / rate_hz
        )
        # libsndfile trims a length that overruns the file, and tells of it only in its log.
        sizes = re.findall(
            r"^\W*(?:data|SSND|riff) *: (\d+) \(should be (\d+)\)", self._file.extra_info, re.M
        )
        if any(int(claimed) > int(found) + 8 for claimed, found in sizes):
            self.warn(CUT_OFF)

    def _decode(self, first: int, block_frames: int) -> Iterator[Samples]:
        try:
            if self._file.seekable():
                self._file.seek(min(first, self._file.frames))
            else:
                self._rewind_and_skip(first)
            while len(block := self._file.read(block_frames, dtype="float32", always_2d=True)):
                yield block
        except soundfile.SoundFileError:
            self.warn(CUT_OFF)

    def _rewind_and_skip(self, frames: int) -> None:
        """Seek in a codec that cannot, such as GSM."""
        file = self._file.name
        self._file.close()
        file.seek(0)
        self._file = soundfile.SoundFile(file)
        for start in range(0, frames, 1 << 16):
            self._file.read(min(1 << 16, frames - start), dtype="int16")


def open_container(file: BinaryIO, **options: str) -> av.container.InputContainer:
    """With no protocol allowed, a playlist cannot make FFmpeg open another file or a URL."""
    return av.open(
        file, "r", container_options={"protocol_whitelist": "none", **options}, metadata_errors="replace"
    )


class FfmpegStream(Stream):
    def __init__(self, file: BinaryIO, cleanup: ExitStack, *, promptly: bool = False) -> None:
        """`promptly` is for a pipe, where FFmpeg would otherwise read for seconds before it began."""
        options = {"probesize": "4096", "analyzeduration": "1", "max_probe_packets": "1"} if promptly else {}
        self._container = cleanup.enter_context(open_container(file, **options))
        stream = self._container.streams.best("audio")
        if not isinstance(stream, av.AudioStream) or stream.codec_context is None:
            raise ValueError("it has no sound track that can be decoded")
        self._stream, self._used = stream, False
        if stream.duration and stream.time_base:
            duration_s = float(stream.duration * stream.time_base)
        else:
            duration_s = (self._container.duration or 0) / av.time_base
        super().__init__(rate_hz=stream.rate, channels=stream.channels, duration_s=duration_s or None)
        self._length_is_exact = self._states_length()

    def _states_length(self) -> bool:
        """Whether the length is this track's own, and not a guess from the bit rate or the picture's."""
        if self._container.format.name == "mp3":
            return bool(self._stream.start_time)  # set only by a Xing header, which also counts the frames
        guessed = self._container.format.name in ("aac", "ac3", "eac3", "dts", "amr", "mpeg", "mpegts")
        return not guessed and (bool(self._stream.duration) or len(self._container.streams) == 1)

    def _decode(self, first: int, block_frames: int) -> Iterator[Samples]:
        pending: list[Samples] = []
        held, position = 0, None
        for time_s, piece in self._pieces(first / self.rate_hz):
            if position is None:
                position = round(time_s * self.rate_hz) if first else 0
            pending.append(piece[max(0, first - position) :])
            position += len(piece)
            held += len(pending[-1])
            if held >= block_frames:
                yield np.concatenate(pending)
                pending, held = [], 0
        if held:
            yield np.concatenate(pending)
        if self._length_is_exact and (position or first) / self.rate_hz < (self.duration_s or 0) - 0.5:
            self.warn(CUT_OFF)

    def _pieces(self, start_s: float) -> Iterator[tuple[float, Samples]]:
        """Each decoded frame with its time, from a little before `start_s`."""
        unit = float(self._stream.time_base or 1)
        origin_s = (self._stream.start_time or 0) * unit
        if start_s or self._used:
            # Early, because a lossy codec's first frames after a seek are incomplete.
            self._container.seek(int((origin_s + max(0, start_s - 0.2)) / unit), stream=self._stream)
        self._used = True
        converters: dict[tuple[str, str, int], av.AudioResampler] = {}
        for frame in self._frames():
            # A broadcast may change its rate or channels in mid-stream.
            form = (frame.format.name, frame.layout.name, frame.rate)
            if form not in converters:
                layout = frame.layout if frame.layout.nb_channels == self.channels else f"{self.channels}c"
                converters[form] = av.AudioResampler("flt", layout, self.rate_hz)
            for converted in converters[form].resample(frame):
                samples = converted.to_ndarray().astype(np.float32, copy=False).reshape(-1, self.channels)
                yield (start_s if frame.time is None else frame.time - origin_s), samples

    def _frames(self) -> Iterator[av.AudioFrame]:
        try:
            for packet in self._container.demux(self._stream):
                try:
                    yield from self._stream.decode(packet)
                except av.FFmpegError:
                    self.warn(CUT_OFF)
        except av.FFmpegError:
            self.warn(CUT_OFF)

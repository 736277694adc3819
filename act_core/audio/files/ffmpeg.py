"""Decoding with FFmpeg, through PyAV."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from itertools import chain
from typing import BinaryIO

import av
import numpy as np

from act_core.audio.files.timestamps import JITTER_S, Timestamps, trusted_times
from act_core.audio.files.tracks import check_track
from act_core.audio.stream import CUT_OFF, Samples, Stream, Track

PRE_ROLL_S = 0.3  # a lossy codec's first frames after a seek are incomplete
OGG_PRE_ROLL_S = 2.5  # and in Ogg, the timestamps of the first page are wrong
LENGTH_TOLERANCE_S = 0.5
MAX_JUNK_BYTES = 1 << 16

# FFmpeg's names for the formats whose headers count a track's samples. For others it estimates a length.
_FORMATS_WITH_EXACT_LENGTH = {"ape", "flac", "mov", "mxf", "tak", "tta", "wv"}
# Its names for the formats in which even a lone sound track can have gaps.
_FORMATS_WITH_TIMESTAMPS = {"flv", "matroska", "mov", "mpegts"}
# Without these, FFmpeg reads a pipe for seconds before it gives the first frame.
_PROMPT_OPTIONS = {"probesize": "4096", "analyzeduration": "1", "max_probe_packets": "1"}
_PATIENT_OPTIONS = {
    "probesize": str(256 << 20),
    "analyzeduration": str(3_600 * av.time_base),
    "scan_all_pmts": "1",  # or FFmpeg does not wait for a track whose kind a transport stream leaves unsaid
}


def open_container(file: BinaryIO, **options: str) -> av.container.InputContainer:
    """With no protocol allowed, a playlist cannot make FFmpeg open another file or a URL."""
    return av.open(
        file, "r", container_options={"protocol_whitelist": "none", **options}, metadata_errors="replace"
    )


def _open_with_late_tracks(file: BinaryIO) -> av.container.InputContainer:
    """Some formats describe a track only in its packets, which FFmpeg looks for in the first seconds."""
    file.seek(0)
    container = open_container(file)
    streams = container.streams.audio
    name = container.format.name
    may_have_sound = name in ("flv", "mpeg") or (name == "mpegts" and streams)  # which lists its tracks
    if not may_have_sound or (streams and all(map(_is_decodable, streams))):
        return container
    container.close()
    file.seek(0)
    return open_container(file, **_PATIENT_OPTIONS)


class FfmpegStream(Stream):
    """One sound track, on the clock that a player shows: a late start and any gaps are silence."""

    def __init__(
        self, file: BinaryIO, cleanup: ExitStack, *, track: int | None = None, promptly: bool = False
    ) -> None:
        """With no `track`, it is the file's main one. `promptly` is for a pipe."""
        self._file = file
        self._container = (
            open_container(file, **_PROMPT_OPTIONS) if promptly else _open_with_late_tracks(file)
        )
        cleanup.callback(lambda: self._container.close())
        self._stream = _find_track(self._container, track)
        self._is_at_start = True
        self._end: int | None = None  # the position, once decoding has reached it
        self._format = self._container.format.name.partition(",")[0]
        self._has_picture = any(
            not video.disposition & video.disposition.attached_pic for video in self._container.streams.video
        )
        self._follows_timestamps = self._has_picture or self._format in _FORMATS_WITH_TIMESTAMPS
        self._time_base = float(self._stream.time_base or 1)
        self._track_start_s = (self._stream.start_time or 0) * self._time_base
        self._origin_s = self._track_start_s  # the timestamp that a player shows as 0:00
        if self._has_picture or len(self._container.streams.audio) > 1:
            self._origin_s = (self._container.start_time or 0) / av.time_base
        super().__init__(
            rate_hz=self._stream.rate, channels=self._stream.channels, duration_s=self._stated_duration_s()
        )
        if self._format in ("mpeg", "mpegts"):
            ends_s = [_end_s(video) - self._origin_s for video in self._container.streams.video]
            self.picture_end_s = max([0, *ends_s])
        streams = self._container.streams.audio
        self.track = streams.index(self._stream) + 1
        self.tracks = tuple(
            Track(number, stream.metadata.get("title", ""), _language_of(stream))
            for number, stream in enumerate(streams, start=1)
            if _is_decodable(stream)
        )

    def _stated_duration_s(self) -> float | None:
        if self._stream.duration:
            return max(0, self._track_start_s - self._origin_s) + self._stream.duration * self._time_base
        duration_s = (self._container.duration or 0) / av.time_base
        if self._format == "matroska":  # it states the time of its end
            duration_s -= max(0, self._origin_s)
        return duration_s if duration_s > 0 else None

    def _exact_duration_s(self) -> float | None:
        """The length that the header gives for this track's samples, unless it is an estimate."""
        if self._stream.duration and self._format in _FORMATS_WITH_EXACT_LENGTH:
            return self._stream.duration * self._time_base
        return None

    def _decode(self, first: int, block_frames: int) -> Iterator[Samples]:
        if self._end is not None and first >= self._end:
            return iter(())
        return _join(self._pieces(first, block_frames), block_frames)

    def _pieces(self, first: int, block_frames: int) -> Iterator[Samples]:
        """Decoded frames and the silence between them, from frame `first` on."""
        position, frames = self._seek(first / self.rate_hz)
        timestamps = Timestamps(self.rate_hz, may_trim=self._has_picture)
        convert = _FrameConverter(self.rate_hz, self.channels)
        timed = (
            trusted_times(frames)
            if self._follows_timestamps
            else ((frame, None) for frame in _merged(frames, block_frames))
        )
        for frame, time_s in timed:
            start = position
            if time_s is not None:
                start = timestamps.place(time_s - self._origin_s, position)
            for gap_start in range(max(position, first), start, block_frames):
                yield np.zeros((min(block_frames, start - gap_start), self.channels), np.float32)
            samples = convert(frame)
            yield samples[max(0, first - start, position - start) :]
            position = max(position, start + len(samples))
        self._end = position
        if position / self.rate_hz < (self._exact_duration_s() or 0) - LENGTH_TOLERANCE_S:
            self.warn(CUT_OFF)

    def _seek(self, time_s: float) -> tuple[int, Iterator[av.AudioFrame]]:
        """The frames from before `time_s`, and the position of the first."""
        margin_s = OGG_PRE_ROLL_S if self._format == "ogg" else PRE_ROLL_S
        while margin_s < time_s:  # a seek can overshoot, so each try aims further back
            with suppress(av.FFmpegError):
                target_s = self._first_sample_s + time_s
                self._container.seek(int((target_s - margin_s) / self._time_base), stream=self._stream)
                if found := _skip_to(self._frames(after_seek=True), target_s):
                    found_s, frames = found
                    return round((found_s - self._first_sample_s) * self.rate_hz), frames
            margin_s *= 8
        return 0, self._frames_from_start()

    @cached_property
    def _first_sample_s(self) -> float:
        """The timestamp of position 0. A codec's delay can put it a little after the origin."""
        frame = next(self._frames_from_start(), None)
        if frame is None or frame.time is None:
            return self._origin_s
        starts_late = self._follows_timestamps and abs(frame.time - self._origin_s) > JITTER_S
        return self._origin_s if starts_late else frame.time

    def _frames_from_start(self) -> Iterator[av.AudioFrame]:
        if not self._is_at_start:  # seeking to 0 is not exact in every format
            self._container.close()
            self._container = _open_with_late_tracks(self._file)
            self._stream = self._container.streams.audio[self.track - 1]
        self._is_at_start = False
        return self._frames(after_seek=False)

    def _frames(self, *, after_seek: bool) -> Iterator[av.AudioFrame]:
        """Bytes that cannot be decoded are damage, except for a little junk after the last frame."""
        # A seek, or a recording of a broadcast, can begin in the middle of a frame.
        expects_errors = after_seek or self._format in ("mpeg", "mpegts")
        last_good: av.Packet[av.AudioStream] | None = None
        bad_bytes = 0
        try:
            for packet in self._container.demux(self._stream):
                try:
                    frames = self._stream.decode(packet)
                except av.FFmpegError:
                    bad_bytes += 0 if expects_errors else packet.size
                    is_broken_frame = last_good is not None and bytes(packet)[:1] == bytes(last_good)[:1]
                    if is_broken_frame or bad_bytes > MAX_JUNK_BYTES:
                        self.warn(CUT_OFF)
                    continue
                if frames and packet.size:
                    expects_errors = False
                    last_good = packet
                    if bad_bytes:
                        self.warn(CUT_OFF)
                yield from frames
        except av.FFmpegError:
            self.warn(CUT_OFF)
        if bad_bytes and last_good is None:
            self.warn(CUT_OFF)


def _skip_to(
    frames: Iterator[av.AudioFrame], target_s: float
) -> tuple[float, Iterator[av.AudioFrame]] | None:
    """The time of the last frame before the target, and the frames from it on. None if there is none."""
    found = None
    for frame in frames:
        if frame.time is None or frame.time > target_s - JITTER_S:
            frames = chain([frame], frames)
            break
        found = frame
    if found is None or found.time is None:
        return None
    return found.time, chain([found], frames)


def _find_track(container: av.container.InputContainer, number: int | None) -> av.AudioStream:
    streams = container.streams.audio
    decodable = [stream for stream in streams if _is_decodable(stream)]
    if not decodable:
        raise ValueError("it has no sound track that can be decoded")
    if number is None:
        defaults = [stream for stream in decodable if stream.disposition & stream.disposition.default]
        return (defaults or decodable)[0]
    check_track(number, len(streams))
    if streams[number - 1] not in decodable:
        raise ValueError(f"its sound track {number} cannot be decoded")
    return streams[number - 1]


def _is_decodable(stream: av.AudioStream) -> bool:
    return stream.codec_context is not None and stream.rate > 0 and stream.channels > 0


def _end_s(stream: av.VideoStream) -> float:
    return float(((stream.start_time or 0) + (stream.duration or 0)) * (stream.time_base or 0))


def _language_of(stream: av.AudioStream) -> str:
    return "" if stream.language in (None, "und") else str(stream.language)  # "und" is "undetermined"


class _FrameConverter:
    """Gives [frames, channels] in one format, though a broadcast may change its own in mid-stream."""

    def __init__(self, rate_hz: int, channels: int) -> None:
        self._rate_hz = rate_hz
        self._channels = channels
        self._resamplers: dict[tuple[str, str, int], av.AudioResampler] = {}

    def __call__(self, frame: av.AudioFrame) -> Samples:
        is_unchanged = frame.rate == self._rate_hz and frame.layout.nb_channels == self._channels
        if is_unchanged and frame.format.name == "fltp" and self._channels <= 2:
            # Lossy codecs give this, and a resampler would take longer to interleave it than they to decode.
            samples = np.empty((frame.samples, self._channels), np.float32)
            for channel, plane in enumerate(frame.planes):
                samples[:, channel] = np.frombuffer(plane, np.float32, frame.samples)  # type: ignore[call-overload]
            return samples
        key = (frame.format.name, frame.layout.name, frame.rate)
        if key not in self._resamplers:
            layout = frame.layout if frame.layout.nb_channels == self._channels else f"{self._channels}c"
            self._resamplers[key] = av.AudioResampler("flt", layout, self._rate_hz)
        interleaved = b"".join(
            converted.to_ndarray().data for converted in self._resamplers[key].resample(frame)
        )
        return np.frombuffer(interleaved, np.float32).reshape(-1, self._channels)


def _merged(frames: Iterable[av.AudioFrame], samples: int) -> Iterator[av.AudioFrame]:
    """Frames of at least `samples`, since handling a codec's small ones takes longer than decoding them."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None  # or the queue insists that they have no gaps
        try:
            queue.write(frame)
        except ValueError:  # the format has changed
            yield from filter(None, [queue.read()])
            queue = av.AudioFifo()
            queue.write(frame)
        if queue.samples >= samples:
            yield from filter(None, [queue.read()])
    yield from filter(None, [queue.read()])


def _join(pieces: Iterable[Samples], block_frames: int) -> Iterator[Samples]:
    """Small pieces as blocks of at least `block_frames`, but for the last."""
    pending: list[Samples] = []
    frames = 0
    for piece in pieces:
        if len(piece):
            pending.append(piece)
            frames += len(piece)
        if frames >= block_frames:
            yield np.concatenate(pending)
            pending = []
            frames = 0
    if pending:
        yield np.concatenate(pending)

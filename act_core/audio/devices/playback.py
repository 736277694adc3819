"""Play part of a file, forwards or backwards, at a volume and a speed that can change as it plays."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from threading import Event
from typing import Any, NamedTuple

import numpy as np
import soxr

from act_core.audio.devices.speaker import Speaker
from act_core.audio.mono import Downmix
from act_core.audio.stream import Samples, Stream

MAX_SEMITONES = 24
PIECE_S = 0.02  # of the file, between two looks at the controls
READ_S = 0.5
POLL_S = 0.005


@dataclass(frozen=True)
class Controls:
    volume_db: float = 0
    semitones: float = 0  # speed and pitch change together, as on tape
    loop: bool = False
    solo: frozenset[int] = frozenset()  # channels, from 0. With none, all are heard.

    @property
    def gain(self) -> float:
        return float(10 ** (self.volume_db / 20))

    @property
    def speed(self) -> float:
        return float(2 ** (self.semitones / 12))


@dataclass(frozen=True)
class Cue:
    """What to play."""

    path: str
    track: int | None = None
    start_s: float = 0
    end_s: float | None = None
    from_s: float | None = None  # where the first pass begins, if not at one end
    reverse: bool = False


class _Piece(NamedTuple):
    samples: Samples
    time_s: float  # in the file, once these samples have been played


def play(
    cue: Cue,
    speaker: Speaker,
    *,
    controls: Callable[[], Controls] = Controls,
    position: Callable[[float], None] = lambda _: None,
    buffered: Callable[[], None] = lambda: None,
    stop: Event | None = None,
) -> None:
    """Play until the end, or until `stop` is set. `position` is given the time that is being heard.

    `buffered` is called whenever the loudspeaker's buffer is full, and can outlast a busy thread.
    """
    from act_core.audio.files.opening import open_file  # FFmpeg is too slow to load at start-up

    with open_file(cue.path, cue.track) as source, speaker.playing() as output:
        pieces = _read(source, cue, controls)
        pieces = _mix(pieces, output.channels, controls)
        pieces = _resample(pieces, source.rate_hz, output.samplerate, controls)
        _write(pieces, output, position, buffered, stop or Event())


def _read(source: Stream, cue: Cue, controls: Callable[[], Controls]) -> Iterator[_Piece]:
    """One pass after another, for as long as the loop is on."""
    read_pass = _backwards if cue.reverse else _forwards
    if cue.from_s is not None:
        rest = (cue.start_s, cue.from_s) if cue.reverse else (cue.from_s, cue.end_s)
        yield from read_pass(source, *rest)
    again = cue.from_s is None or controls().loop
    while again:
        piece = None
        for piece in read_pass(source, cue.start_s, cue.end_s):
            yield piece
        again = piece is not None and controls().loop


def _forwards(source: Stream, start_s: float, end_s: float | None) -> Iterator[_Piece]:
    frame = round(start_s * source.rate_hz)
    for block in source.blocks(start_s, end_s, block_frames=round(READ_S * source.rate_hz)):
        for samples in _split(block, source.rate_hz):
            frame += len(samples)
            yield _Piece(samples, frame / source.rate_hz)


def _backwards(source: Stream, start_s: float, end_s: float | None) -> Iterator[_Piece]:
    rate_hz = source.rate_hz
    end_s = source.duration_s if end_s is None else end_s
    last = sum(map(len, source.blocks())) if end_s is None else round(end_s * rate_hz)
    first = round(start_s * rate_hz)
    step = round(READ_S * rate_hz)
    overlap = np.zeros((0, source.channels), np.float32)
    for stop in range(last, first, -step):
        start = max(first, stop - step)
        early = min(start - first, round(PIECE_S * rate_hz))
        block = np.concatenate([overlap[:0], *source.blocks((start - early) / rate_hz, stop / rate_hz)])
        # Matroska seeks only to the millisecond, so each read is faded into the one before.
        if 0 < len(overlap) <= len(block):
            seam = block[-len(overlap) :]
            seam += np.linspace(0, 1, len(seam), dtype=np.float32)[:, None] * (overlap - seam)
        overlap, block = block[:early], block[early:]
        frame = start + len(block)
        for samples in _split(block[::-1], rate_hz):
            frame -= len(samples)
            yield _Piece(samples, frame / rate_hz)


def _split(block: Samples, rate_hz: int) -> list[Samples]:
    size = round(PIECE_S * rate_hz)
    return [block[first : first + size] for first in range(0, len(block), size)]


def _mix(pieces: Iterable[_Piece], channels: int, controls: Callable[[], Controls]) -> Iterator[_Piece]:
    """The soloed channels at the chosen volume, in as many channels as the loudspeaker has."""
    before = controls()
    downmix = Downmix()
    for samples, time_s in pieces:
        now = controls()
        if now.solo != before.solo:
            downmix = Downmix()
        heard = samples[:, sorted(now.solo)] if now.solo else samples
        # More than two channels are mixed down, since they are often microphones and not loudspeakers.
        if heard.shape[1] != channels:
            heard = np.repeat(downmix(heard)[:, None], channels, 1)
        gains = np.linspace(before.gain, now.gain, len(heard), dtype=np.float32)  # a step would click
        yield _Piece(np.ascontiguousarray(heard * gains[:, None]), time_s)
        before = now


def _resample(
    pieces: Iterable[_Piece], from_hz: int, to_hz: float, controls: Callable[[], Controls]
) -> Iterator[_Piece]:
    """At a fixed ratio, which sounds best, until the speed is changed. From then on the ratio can glide."""
    speed = controls().speed
    resampler = None
    can_glide = False
    for samples, time_s in pieces:
        channels = samples.shape[1]
        if (wanted := controls().speed) != speed:
            speed = wanted
            if not can_glide:
                if resampler:
                    yield _Piece(resampler.resample_chunk(samples[:0], last=True), time_s)
                fastest_hz = from_hz * Controls(semitones=MAX_SEMITONES).speed
                resampler = soxr.ResampleStream(fastest_hz, to_hz, channels, vr=True)
            assert resampler
            resampler.set_io_ratio(from_hz * speed, to_hz, round(PIECE_S * to_hz) if can_glide else 0)
            can_glide = True
        elif resampler is None and from_hz * speed != to_hz:
            resampler = soxr.ResampleStream(from_hz * speed, to_hz, channels)
        yield _Piece(resampler.resample_chunk(samples) if resampler else samples, time_s)
    if resampler:
        yield _Piece(resampler.resample_chunk(samples[:0], last=True), time_s)


def _write(
    pieces: Iterable[_Piece],
    output: Any,
    position: Callable[[float], None],
    buffered: Callable[[], None],
    stop: Event,
) -> None:
    """It writes only what fits without blocking, so that `stop` is noticed at once."""
    buffered_frames = round(output.latency * output.samplerate)
    unheard = deque[tuple[int, float]]()  # frames written by the end of each piece, and its time
    written = 0

    def send(samples: Samples) -> None:
        nonlocal written
        while len(samples) and not stop.is_set():
            if not (room := min(output.write_available, len(samples))):
                buffered()
                stop.wait(POLL_S)
                continue
            output.write(samples[:room].clip(-1, 1))
            samples = samples[room:]
            written += room
            heard_s = None
            while unheard and unheard[0][0] <= written - buffered_frames:
                _, heard_s = unheard.popleft()
            if heard_s is not None:
                position(heard_s)

    for samples, time_s in pieces:
        if stop.is_set():
            return
        unheard.append((written + len(samples), time_s))
        send(samples)
    # Silence pushes the end out of the buffer. Waiting for the stream to drain could not be interrupted.
    send(np.zeros((buffered_frames, output.channels), np.float32))

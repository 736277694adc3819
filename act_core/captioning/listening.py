"""One pass over streams of any length: windows are tagged, split where the sound changes, and captioned."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import TypeVar

from act_core.audio.mono import to_mono
from act_core.audio.stream import Samples, Stream
from act_core.audio.windows import Window, cut_windows
from act_core.captioning.desk import Desk
from act_core.captioning.engine import Engine
from act_core.captioning.evidence import Gathering, Hearing, Passage, Track, likeness
from act_core.captioning.segmentation import MIN_SEGMENT_STEPS, Piece, split_at_changes
from act_core.options import Options
from act_core.runtime.memory import release_freed_memory
from act_core.timeline import STEP_S, Alternative, Segment

SAME_SOUND = 0.75  # neighbouring segments whose scores are this alike are one

Item = TypeVar("Item")
Progress = Callable[[float, float | None], None]  # seconds heard, and seconds in all if that is known


@dataclass(frozen=True)
class Recording:
    """What is to be heard."""

    stream: Stream
    path: str | None
    progress: Progress = lambda *_: None
    start_s: float = 0
    end_s: float | None = None


@dataclass(frozen=True)
class Heard:
    duration_s: float
    whole: Passage
    captions: list[Alternative]  # of the whole, best first
    segments: list[Segment]


def listen(recordings: Sequence[Recording], engine: Engine, options: Options) -> list[Heard | None]:
    """None for one with no samples. They share batches, so that short files fill them as a long one does."""
    listenings, desk = [_Listening(engine, recording) for recording in recordings], Desk(engine, options)
    openings = [list(islice(listening.windows, engine.batch_size)) for listening in listenings]
    hearings = iter(engine.hear([window.wave for windows in openings for window in windows]))
    for listening, windows in zip(listenings, openings, strict=True):
        listening.run([(window, next(hearings)) for window in windows], desk)
    desk.clear()
    return [listening.conclude() for listening in listenings]


class _Listening:
    def __init__(self, engine: Engine, recording: Recording) -> None:
        self._engine, self._recording = engine, recording
        self._rate_hz, self._classes = engine.model.tagger.rate_hz, len(engine.model.classes)
        self._whole, self._track = Gathering(0, self._classes), Track()
        self._segments: list[tuple[range, float, list[Alternative]]] = []  # steps, confidence and captions
        mono = to_mono(self._read(), from_hz=recording.stream.rate_hz, to_hz=self._rate_hz)
        self.windows = cut_windows(mono, self._rate_hz)

    def run(self, opening: list[tuple[Window, Hearing]], desk: Desk) -> None:
        for passage in self._merge_alike(self._gather(split_at_changes(chain(opening, self._tag())))):
            self._segments.append((passage.steps, passage.confidence, captions := desk.leave(passage)))
        if len(self._segments) > 1:
            captions = desk.leave(passage := self._whole.passage(self._track))
        self._of_whole = (passage, captions) if self._segments else None

    def conclude(self) -> Heard | None:
        if self._of_whole is None:
            return None
        start_s, duration_s = self._recording.start_s, self._recording.stream.read_s
        segments: list[Segment] = []
        for steps, confidence, (best, *_) in self._segments:
            start, end = (start_s + step * STEP_S for step in (steps.start, steps.stop))
            if segments and segments[-1].caption == best.caption:
                segments[-1] = replace(segments[-1], end=end)
            else:
                segments.append(Segment(start, end, best.caption, confidence))
        segments[-1] = replace(segments[-1], end=start_s + duration_s)
        return Heard(duration_s, *self._of_whole, segments)

    def _read(self) -> Iterator[Samples]:
        stream, start_s, end_s = self._recording.stream, self._recording.start_s, self._recording.end_s
        last_s = end_s or stream.duration_s
        for block in stream.blocks(start_s, end_s):
            self._recording.progress(stream.read_s, last_s and last_s - start_s)
            yield block

    def _tag(self) -> Iterator[tuple[Window, Hearing]]:
        for batch in self._batches(self.windows):
            release_freed_memory()
            yield from zip(batch, self._engine.hear([window.wave for window in batch]), strict=True)

    def _gather(self, pieces: Iterable[Piece]) -> Iterator[Gathering]:
        segment = None
        for piece, hearing, first in self._hear_alone(pieces):
            if piece.begins_segment or segment is None:
                if segment:
                    yield segment
                segment = Gathering(piece.steps.start, self._classes)
            self._track.extend(hearing.track[piece.steps.start - first : piece.steps.stop - first])
            for gathering in (segment, self._whole):
                gathering.add(hearing, first=first, steps=len(piece.steps))
        if segment:
            yield segment

    def _hear_alone(self, pieces: Iterable[Piece]) -> Iterator[tuple[Piece, Hearing, int]]:
        """Each piece's own scores, untouched by the rest of its window, and the step at which they begin."""
        for batch in self._batches(pieces):
            waves = list(map(self._own_wave, batch))
            alone = iter(self._engine.hear([wave for wave in waves if wave is not None]))
            for piece, wave in zip(batch, waves, strict=True):
                if wave is None:
                    yield piece, piece.hearing, piece.window.first
                else:
                    yield piece, next(alone), piece.steps.start

    def _own_wave(self, piece: Piece) -> Samples | None:
        """None if its window's hearing serves."""
        window, step = piece.window, round(STEP_S * self._rate_hz)
        # Of a last window, only a part long enough to judge is heard apart from what it reaches back into.
        reaches_back = window.first < window.steps.start
        if piece.steps == window.steps and not (reaches_back and len(piece.steps) >= MIN_SEGMENT_STEPS):
            return None
        return window.wave[
            (piece.steps.start - window.first) * step : (piece.steps.stop - window.first) * step
        ]

    def _merge_alike(self, segments: Iterable[Gathering]) -> Iterator[Passage]:
        held = None
        for segment in segments:
            if held and likeness(held.scores, segment.scores) >= SAME_SOUND:
                held.absorb(segment)
            else:
                if held:
                    yield held.passage(self._track)
                held = segment
        if held:
            yield held.passage(self._track)

    def _batches(self, items: Iterable[Item]) -> Iterator[list[Item]]:
        remaining = iter(items)
        while batch := list(islice(remaining, self._engine.batch_size)):
            yield batch

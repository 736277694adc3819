"""One pass over a stream of any length: windows are tagged, split where the sound changes, and captioned."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

from act_core.audio.mono import to_mono
from act_core.audio.stream import Samples, Stream
from act_core.audio.windows import Window, cut_windows
from act_core.engine import Engine
from act_core.evidence import Gathering, Hearing, Passage, Track, likeness
from act_core.options import Options
from act_core.segmentation import MIN_SEGMENT_STEPS, Piece, split_at_changes
from act_core.timeline import STEP_S, Alternative, Segment

SAME_SOUND = 0.75  # neighbouring segments whose scores are this alike are one

Item = TypeVar("Item")
Progress = Callable[[float, float | None], None]  # seconds heard, and seconds in all if that is known


@dataclass(frozen=True)
class Heard:
    duration_s: float
    whole: Passage
    captions: list[Alternative]  # of the whole, best first
    segments: list[Segment]


class Listening:
    def __init__(self, engine: Engine, options: Options, stream: Stream, progress: Progress) -> None:
        self._engine, self._options, self._stream, self._progress = engine, options, stream, progress
        self._rate_hz, self._classes = engine.model.tagger.rate_hz, len(engine.model.classes)
        self._whole, self._track, self._frames = Gathering(0, self._classes), Track(), 0

    def run(self, start_s: float, end_s: float | None) -> Heard | None:
        """None if there are no samples between these times."""
        mono = to_mono(self._read(start_s, end_s), from_hz=self._stream.rate_hz, to_hz=self._rate_hz)
        pieces = split_at_changes(self._tag(cut_windows(mono, self._rate_hz)))
        segments: list[Segment] = []
        for passage, captions in self._describe(self._merge_alike(self._gather(pieces))):
            start, end = (start_s + step * STEP_S for step in (passage.steps.start, passage.steps.stop))
            if segments and segments[-1].caption == captions[0].caption:
                segments[-1] = replace(segments[-1], end=end)
            else:
                segments.append(Segment(start, end, captions[0].caption, passage.confidence))
        if not segments:
            return None
        duration_s = self._frames / self._stream.rate_hz
        segments[-1] = replace(segments[-1], end=start_s + duration_s)
        if passage.steps != self._whole.steps:
            [(passage, captions)] = self._describe([self._whole.passage(self._track)])
        return Heard(duration_s, passage, captions, segments)

    def _read(self, start_s: float, end_s: float | None) -> Iterator[Samples]:
        last_s = end_s or self._stream.duration_s
        for block in self._stream.blocks(start_s, end_s):
            self._frames += len(block)
            self._progress(self._frames / self._stream.rate_hz, last_s and last_s - start_s)
            yield block

    def _tag(self, windows: Iterable[Window]) -> Iterator[tuple[Window, Hearing]]:
        for batch in self._batches(windows):
            yield from zip(batch, self._engine.hear([window.wave for window in batch]), strict=True)

    def _gather(self, pieces: Iterable[Piece]) -> Iterator[Gathering]:
        segment = None
        for piece in pieces:
            if piece.begins_segment or segment is None:
                if segment:
                    yield segment
                segment = Gathering(piece.steps.start, self._classes)
            hearing, first = self._hear_alone(piece)
            self._track.extend(hearing.track[piece.steps.start - first : piece.steps.stop - first])
            for gathering in (segment, self._whole):
                gathering.add(hearing, first=first, steps=len(piece.steps))
        if segment:
            yield segment

    def _hear_alone(self, piece: Piece) -> tuple[Hearing, int]:
        """A piece's own scores, untouched by the rest of its window, and the step at which they begin."""
        window = piece.window
        # Of a last window, only a part long enough to judge is heard apart from what it reaches back into.
        reaches_back = window.first < window.steps.start
        if piece.steps == window.steps and not (reaches_back and len(piece.steps) >= MIN_SEGMENT_STEPS):
            return piece.hearing, window.first
        start, stop = (
            (step - window.first) * round(STEP_S * self._rate_hz)
            for step in (piece.steps.start, piece.steps.stop)
        )
        return self._engine.hear([window.wave[start:stop]])[0], piece.steps.start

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

    def _describe(self, passages: Iterable[Passage]) -> Iterator[tuple[Passage, list[Alternative]]]:
        for batch in self._batches(passages):
            yield from zip(batch, self._engine.describe(batch, self._options), strict=True)

    def _batches(self, items: Iterable[Item]) -> Iterator[list[Item]]:
        remaining = iter(items)
        while batch := list(islice(remaining, self._engine.batch_size)):
            yield batch

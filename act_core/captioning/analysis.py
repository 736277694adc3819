"""One pass over a recording of any length: tag its windows, split it where the sound changes, caption it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from statistics import fmean
from typing import NamedTuple, TypeVar

from act_core.attributes.accumulator import AttributeAccumulator
from act_core.audio.decoding import DecodedBlock
from act_core.audio.measurements import Measurements
from act_core.audio.mono import MonoAudio
from act_core.audio.windows import Window, cut_windows
from act_core.captioning.decode_queue import DecodeQueue
from act_core.captioning.generation import CaptionGenerator
from act_core.captioning.parts import PartIndex
from act_core.captioning.pauses import join_pauses, mute_room
from act_core.captioning.segmentation import MIN_SEGMENT_STEPS, Piece, TaggedWindow, split_at_changes
from act_core.captioning.span_attributes import RecordingAttributes
from act_core.captioning.spans import ScoreAccumulator, TaggedSpan, TagTrack
from act_core.ontology import Ontology
from act_core.options import Options
from act_core.runtime.checkpoint import Checkpoint
from act_core.runtime.memory import release_freed_memory
from act_core.tagging.fusion import TaggerGroup
from act_core.timeline import STEP_S, Alternative, Failure, Segment, Speech

SAME_SOUND = 0.75  # neighbouring segments are merged if their scores are this similar

Item = TypeVar("Item")
Progress = Callable[[float, float | None], None]  # seconds done, and seconds in all if that is known


@dataclass(frozen=True)
class Recording:
    """A file or an array, or a part of one, to be captioned."""

    path: str | None
    blocks: Iterable[DecodedBlock]  # which are read once
    progress: Progress = lambda *_: None
    start_s: float = 0
    is_part: bool = False
    known_speech: Sequence[Speech] = ()  # an earlier transcript
    checkpoint: Checkpoint | None = None  # with one, the work can be interrupted and resumed

    @property
    def name(self) -> str:
        return self.path or "the array"


@dataclass(frozen=True)
class RecordingAnalysis:
    measurements: Measurements
    warnings: tuple[str, ...]
    whole: TaggedSpan
    captions: list[Alternative]  # of the whole, best first
    segments: list[Segment]
    confidence: float  # of the whole
    parts: list[Segment]


def analyse(
    recordings: Sequence[Recording],
    taggers: TaggerGroup,
    ontology: Ontology,
    generator: CaptionGenerator,
    options: Options,
    batch_size: int,
) -> list[RecordingAnalysis | Failure]:
    """The recordings share batches, so that several short files fill one as a long file does."""
    queue = DecodeQueue(generator, options, batch_size)
    analysers = [_Analyser(recording, taggers, ontology, queue, batch_size) for recording in recordings]
    first_batches = [list(islice(analyser.windows, batch_size)) for analyser in analysers]
    first_tags = iter(taggers.tag([window.audio for window in chain.from_iterable(first_batches)]))
    for analyser, windows in zip(analysers, first_batches, strict=True):
        analyser.run([TaggedWindow(window, next(first_tags)) for window in windows])
    queue.flush()
    return [analyser.result() for analyser in analysers]


class _PooledSegment(NamedTuple):
    tags: ScoreAccumulator
    attributes: AttributeAccumulator


class _QueuedSegment(NamedTuple):
    steps: range
    confidence: float
    is_silent: bool
    captions: list[Alternative]  # filled by the decode queue


class _Analyser:
    """The state of one recording's pass."""

    def __init__(
        self,
        recording: Recording,
        taggers: TaggerGroup,
        ontology: Ontology,
        queue: DecodeQueue,
        batch_size: int,
    ) -> None:
        self._recording = recording
        self._taggers = taggers
        self._ontology = ontology
        self._queue = queue
        self._index = PartIndex(ontology, queue)
        self._batch_size = batch_size
        self._track = TagTrack(taggers.class_ids)
        self._whole = ScoreAccumulator(0, taggers.class_ids)
        self._attributes = RecordingAttributes(ontology)
        self._whole_span: TaggedSpan | None = None
        self._whole_captions: list[Alternative] = []
        self._segments: list[_QueuedSegment] = []
        self._last_block: DecodedBlock | None = None
        self.windows = cut_windows(self._read())

    def run(self, first_windows: list[TaggedWindow]) -> None:
        """Tag the windows after `first_windows`, and queue each segment and the whole for captions."""
        windows = mute_room(chain(first_windows, self._tag_remaining_windows()), self._ontology)
        pieces = join_pauses(self._retag(split_at_changes(windows)), self._ontology)
        for segment in _merge_similar(self._pool_segments(pieces)):
            attributes = self._attributes.of_segment(segment.attributes)
            span = replace(segment.tags.span(self._track), attributes=attributes)
            captions = self._queue.submit(span)
            self._segments.append(_QueuedSegment(span.steps, span.confidence, span.is_silent, captions))
            self._index.add(span, captions)
            self._whole_span = span  # the first is the whole, unless another follows
            self._whole_captions = captions
        self._index.close()
        if len(self._segments) > 1:
            self._whole_span = replace(self._whole.span(self._track), attributes=self._attributes.of_whole())
            self._whole_captions = self._queue.submit(self._index.course(self._whole_span))

    def result(self) -> RecordingAnalysis | Failure:
        """Call once the decode queue has been flushed."""
        assert self._last_block is not None
        warnings = self._last_block.warnings
        if self._whole_span is None:
            cause = _why_empty(self._recording, warnings)
            return Failure(self._recording.path or "", f"{self._recording.name}: {cause}")
        measurements = self._last_block.measurements
        segments = self._captioned_segments(measurements.duration_s)
        parts = self._index.parts(self._recording.start_s, measurements.duration_s)
        return RecordingAnalysis(
            measurements,
            warnings,
            self._whole_span,
            self._whole_captions,
            segments,
            self._confidence(),
            parts,
        )

    def _confidence(self) -> float:
        """The mean over the audible time. Pooled scores would be lower the more sounds follow each other."""
        audible = [segment for segment in self._segments if not segment.is_silent] or self._segments
        return fmean([segment.confidence for segment in audible], [len(segment.steps) for segment in audible])

    def _read(self) -> Iterator[MonoAudio]:
        for block in self._recording.blocks:
            self._last_block = block
            self._attributes.add_block(block)
            self._recording.progress(block.measurements.duration_s, block.expected_s)
            yield block.audio

    def _tag_remaining_windows(self) -> Iterator[TaggedWindow]:
        for windows in _batched(self.windows, self._batch_size):
            release_freed_memory()
            yield from map(TaggedWindow, windows, self._taggers.tag([window.audio for window in windows]))

    def _retag(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        """Tag a part of a window again alone, so that the rest of the window does not affect its scores."""
        for batch in _batched(pieces, self._batch_size):
            audio = [piece.source.window.audio_of(piece.steps) for piece in batch if _needs_retagging(piece)]
            retagged = zip(audio, self._taggers.tag(audio), strict=True)
            for piece in batch:
                if _needs_retagging(piece):
                    own_audio, tags = next(retagged)
                    window = Window(own_audio, piece.steps.start, piece.steps)
                    yield replace(piece, source=TaggedWindow(window, tags))
                else:
                    yield piece

    def _pool_segments(self, pieces: Iterable[Piece]) -> Iterator[_PooledSegment]:
        segment: _PooledSegment | None = None
        for piece in pieces:
            if piece.begins_segment or segment is None:
                if segment:
                    yield segment
                tags = ScoreAccumulator(piece.steps.start, self._taggers.class_ids)
                segment = _PooledSegment(tags, AttributeAccumulator())
            source = piece.source
            self._track.extend(source.track_of(piece.steps))
            self._attributes.add_piece(piece, segment.attributes)
            for accumulator in (segment.tags, self._whole):
                accumulator.add(source.tags, first_step=source.window.first_step, steps=len(piece.steps))
        if segment:
            yield segment

    def _captioned_segments(self, duration_s: float) -> list[Segment]:
        start_s = self._recording.start_s
        segments = merge_equal_captions(
            Segment(
                start_s + steps.start * STEP_S, start_s + steps.stop * STEP_S, captions[0].caption, confidence
            )
            for steps, confidence, _, captions in self._segments
        )
        segments[-1] = replace(segments[-1], end=start_s + duration_s)
        return segments


def merge_equal_captions(segments: Iterable[Segment]) -> list[Segment]:
    """Neighbours with the same caption become one segment, with the first one's confidence."""
    merged: list[Segment] = []
    for segment in segments:
        if merged and merged[-1].caption == segment.caption:
            merged[-1] = replace(merged[-1], end=segment.end)
        else:
            merged.append(segment)
    return merged


def _merge_similar(segments: Iterable[_PooledSegment]) -> Iterator[_PooledSegment]:
    current: _PooledSegment | None = None
    for segment in segments:
        if current and current.tags.scores.similarity(segment.tags.scores) >= SAME_SOUND:
            current.tags.absorb(segment.tags)
            current.attributes.absorb(segment.attributes)
            continue
        if current:
            yield current
        current = segment
    if current:
        yield current


def _needs_retagging(piece: Piece) -> bool:
    window = piece.source.window
    if piece.steps != window.steps:
        return True
    # A last window overlaps the one before it. Its new part is tagged alone only if it is long enough.
    return window.first_step < window.steps.start and len(piece.steps) >= MIN_SEGMENT_STEPS


def _why_empty(recording: Recording, warnings: Sequence[str]) -> str:
    if recording.is_part:
        return "that part of it has no samples"
    return "no audio could be decoded from it" if warnings else "it is empty: it has no samples"


def _batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch

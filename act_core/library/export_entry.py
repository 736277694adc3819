"""What an export may say about one recording."""

import os
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath, PurePosixPath

from act_core.formats.archives import ArchiveItem, Authorship
from act_core.formats.guesses import ReviewedSegment, WrittenSegment, without_unsure_segments
from act_core.library.record import Record
from act_core.library.records import Records
from act_core.library.sure_tags import with_sure_tags
from act_core.library.versions import FormerVersion
from act_core.timeline import Segment, Timeline, is_silence


class ExportEntry:
    """A record, in the shapes that formats take. Each is read from the library only if it is used."""

    def __init__(self, record: Record, records: Records, *, include_unsure: bool = False) -> None:
        self.record = record
        self._records = records
        self._include_unsure = include_unsure

    @cached_property
    def timeline(self) -> Timeline | None:
        """The whole result with the person's edits, for formats that mark what is unsure."""
        return self._stored_timeline and self.record.corrected(self._stored_timeline)

    @property
    def former_versions(self) -> list[FormerVersion]:
        return self._records.versions.of(self.record.id)

    @cached_property
    def stated_timeline(self) -> Timeline:
        """For formats that state each segment as a fact. It has unsure guesses only on request."""
        record = self.record
        timeline = self.timeline or Timeline(record.path, record.duration or 0, record.model, record.caption)
        segments = timeline.segments if record.edits.segments is None else record.edits.segments
        timeline = replace(timeline, segments=tuple(map(self._with_review, segments)))
        if self._include_unsure:
            return timeline
        sure = without_unsure_segments(timeline)
        has_written_caption = record.caption and not record.caption_by
        guesses = _sounds_in(timeline)
        if has_written_caption and record.edits.segments is None and guesses and not _sounds_in(sure):
            # The model only guessed at the parts, so the person's caption stands for them all.
            written = WrittenSegment(guesses[0].start, guesses[-1].end, record.caption, 1)
            return replace(timeline, segments=(written,))
        return sure

    @cached_property
    def archive_item(self) -> ArchiveItem:
        record = self.record
        segments = () if self._is_one_segment else self.stated_timeline.segments
        return ArchiveItem(
            identifier=str(record.id),
            location=self._location(),
            size=record.size,
            duration=record.duration,
            caption=record.caption if self._include_unsure or not record.uncertain else "",
            caption_by=Authorship(record.caption_by, record.reviewed),
            subjects=(record if self._include_unsure else with_sure_tags(record, self.timeline)).tags,
            subjects_by=Authorship(record.tags_by, reviewed=record.edits.tags is not None),
            segments=tuple((segment, Authorship(self._model_of(segment))) for segment in segments),
            technical_notes=self.timeline.technical_notes if self.timeline else (),
        )

    @cached_property
    def _stored_timeline(self) -> Timeline | None:
        return self._records.stages.timeline(self.record.id)

    @cached_property
    def _stored_segments(self) -> set[tuple[str, float]]:
        """The model's captions and confidences, which stay the same when a person only moves a segment."""
        segments = self._stored_timeline.segments if self._stored_timeline else ()
        return {(segment.caption, segment.confidence) for segment in segments}

    @property
    def _is_one_segment(self) -> bool:
        """Whether the recording's caption is its only segment, so that reviewing one reviews the other."""
        if self.record.edits.segments is not None:
            return False
        return self.timeline is None or len(self.timeline.segments) == 1

    def _model_of(self, segment: Segment) -> str | None:
        """The model that wrote a segment, or None if a person did."""
        if self._is_one_segment:
            return self.record.caption_by
        return self.record.model if (segment.caption, segment.confidence) in self._stored_segments else None

    def _with_review(self, segment: Segment) -> Segment:
        if not self._model_of(segment):
            return WrittenSegment(**vars(segment))
        if self._is_one_segment and self.record.reviewed:
            return ReviewedSegment(**vars(segment))
        return segment

    def _location(self) -> PurePosixPath:
        """The path below the nearest folder that was added, or the name of a file that was added alone."""
        path = PurePath(self.record.path)
        query = "SELECT 1 FROM folders WHERE added AND path = ?"
        for folder in path.parents:
            if self._records.database.value(query, os.fsencode(folder)):
                return PurePosixPath(*path.relative_to(folder).parts)
        return PurePosixPath(path.name)


def _sounds_in(timeline: Timeline) -> list[Segment]:
    return [segment for segment in timeline.segments if not is_silence(segment.caption)]

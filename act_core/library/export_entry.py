"""What an export may say about one recording."""

from dataclasses import replace
from datetime import date
from functools import cached_property

from act_core.formats.archives import ArchiveItem, Authorship
from act_core.formats.description import index_points, languages_in
from act_core.formats.guesses import (
    ReviewedSegment,
    WrittenSegment,
    without_unsure_parts,
    without_unsure_segments,
)
from act_core.library.authors import PERSON, line_authors, part_authors, segment_authors
from act_core.library.file_info import FileInfo
from act_core.library.fixity import Checksums, recorded_checksums
from act_core.library.record import Record
from act_core.library.records import Records
from act_core.library.sure_tags import with_sure_tags
from act_core.library.tree import Tree
from act_core.library.versions import FormerVersion
from act_core.timeline import Segment, Timeline, is_silence


class ExportEntry:
    """A record, in the shapes that formats take. Each is read from the library only if it is used."""

    def __init__(
        self, record: Record, records: Records, tree: Tree | None = None, *, include_unsure: bool = False
    ) -> None:
        self.record = record
        self._records = records
        self._tree = tree or Tree(records.database)
        self._include_unsure = include_unsure

    @cached_property
    def timeline(self) -> Timeline | None:
        """The whole result with the person's edits, for formats that mark what is unsure."""
        return self._stored_timeline and self.record.corrected(self._stored_timeline)

    @property
    def former_versions(self) -> list[FormerVersion]:
        return self._records.versions.of(self.record.id)

    @cached_property
    def checksums(self) -> Checksums | None:
        return recorded_checksums(self._records.database, self.record.id)

    @property
    def field_names(self) -> list[str]:
        """Those of the whole library."""
        return self._records.fields.names()

    @property
    def segments_by(self) -> tuple[Authorship, ...]:
        return segment_authors(self.record, self._stored_timeline)

    @property
    def parts_by(self) -> tuple[Authorship, ...]:
        return part_authors(self.record, self._stored_timeline)

    @property
    def speech_by(self) -> tuple[Authorship, ...]:
        return line_authors(self.record, self.timeline.speech if self.timeline else ())

    @cached_property
    def stated_timeline(self) -> Timeline:
        """For formats that state each segment as a fact. It has unsure guesses only on request."""
        record = self.record
        timeline = self.timeline or Timeline(record.path, record.duration or 0, record.model, record.caption)
        segments = timeline.segments if record.edits.segments is None else record.edits.segments
        timeline = replace(timeline, segments=tuple(map(_with_review, segments, self.segments_by)))
        if self._include_unsure:
            return timeline
        timeline = without_unsure_parts(timeline)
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
        all_segments = record.edits.segments or (self.timeline.segments if self.timeline else ())
        authors = {one.start: by for one, by in zip(all_segments, self.segments_by, strict=False)}
        info = record.file_info or FileInfo()
        return ArchiveItem(
            reference=self._tree.distinct(record.path),
            location=self._tree.below_root(record.path),
            fields=record.fields,
            languages=languages_in(self.stated_timeline.speech),
            rate_hz=info.rate_hz,
            bits=info.bits,
            channels=info.channels,
            sha256=self.checksums.sha256 if self.checksums else "",
            audio_md5=self.checksums.audio_md5 if self.checksums else "",
            size=record.size,
            duration=record.duration,
            caption=record.caption if self._include_unsure or not record.uncertain else "",
            caption_by=Authorship(record.caption_by, record.reviewed),
            subjects=(record if self._include_unsure else with_sure_tags(record, self.timeline)).tags,
            subjects_by=Authorship(record.tags_by, reviewed=record.edits.tags is not None),
            segments=tuple((one, _author_of(one, authors)) for one in segments),
            technical_notes=self.timeline.technical_notes if self.timeline else (),
            description=self.stated_timeline.description,
            index=tuple(zip(index_points(self.stated_timeline), self.parts_by, strict=False)),
            described_on=record.captioned_at[:10] or date.today().isoformat(),
        )

    @cached_property
    def _stored_timeline(self) -> Timeline | None:
        return self._records.stages.timeline(self.record.id)

    @property
    def _is_one_segment(self) -> bool:
        """Whether the recording's caption is its only segment, so that reviewing one reviews the other."""
        if self.record.edits.segments is not None:
            return False
        return self.timeline is None or len(self.timeline.segments) == 1


def _with_review(segment: Segment, author: Authorship) -> Segment:
    if not author.model:
        return WrittenSegment(**vars(segment))
    return ReviewedSegment(**vars(segment)) if author.reviewed else segment


def _author_of(segment: Segment, by_start: dict[float, Authorship]) -> Authorship:
    """A person's caption that stands for several guesses starts where one of the model's did."""
    return PERSON if isinstance(segment, WrittenSegment) else by_start[segment.start]


def _sounds_in(timeline: Timeline) -> list[Segment]:
    return [segment for segment in timeline.segments if not is_silence(segment.caption)]

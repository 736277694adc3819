"""Who wrote each part, segment and spoken line of a recording: a person, or which model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

from act_core.formats.archives import Authorship
from act_core.formats.time_index import TimeIndex
from act_core.library.record import Record
from act_core.timeline import Segment, Speech, Timeline

PERSON = Authorship(None)


def segment_authors(record: Record, from_model: Timeline | None) -> tuple[Authorship, ...]:
    """One for each segment, as edited. Accepting a caption vouches only for a lone segment."""
    edits = record.edits
    models = from_model.segments if from_model else ()
    if edits.segments is None:
        if len(models) == 1:
            return (Authorship(record.caption_by, record.reviewed) if record.caption_by else PERSON,)
        return (Authorship(record.model),) * len(models)
    if edits.segments_by is not None:
        return edits.segments_by
    # Version 0.1.0 recorded no authors. Moving a segment keeps its caption and its confidence.
    wordings = {(segment.caption, segment.confidence) for segment in models}
    return tuple(
        Authorship(record.model) if (segment.caption, segment.confidence) in wordings else PERSON
        for segment in edits.segments
    )


def part_authors(record: Record, from_model: Timeline | None) -> tuple[Authorship, ...]:
    """One for each part, as edited."""
    if record.edits.parts_by is not None:
        return record.edits.parts_by
    count = len(from_model.parts) if from_model else 0
    if count == 1 and record.edits.caption:
        return (Authorship(record.caption_by, record.reviewed) if record.caption_by else PERSON,)
    return (Authorship(record.model),) * count


def revised_segment_authors(
    record: Record, from_model: Timeline | None, segments: Sequence[Segment], offered: str
) -> tuple[Authorship, ...]:
    """The authors of `segments`, which replace the record's. `offered` is the model's caption of a region."""
    before = record.corrected(from_model).segments if from_model else record.edits.segments or ()
    authors = dict(zip(before, segment_authors(record, from_model), strict=True))
    return _revised(
        authors, segments, {offered: Authorship(record.model, reviewed=True)} if record.model else {}
    )


def revised_part_authors(
    record: Record, from_model: Timeline | None, parts: Sequence[Segment]
) -> tuple[Authorship, ...]:
    before = record.parts_of(from_model.parts if from_model else ())
    return _revised(dict(zip(before, part_authors(record, from_model), strict=True)), parts, {})


def _revised(
    authors: Mapping[Segment, Authorship], segments: Sequence[Segment], offered: Mapping[str, Authorship]
) -> tuple[Authorship, ...]:
    index = TimeIndex(list(authors))

    def author_of(segment: Segment) -> Authorship:
        for old in index.during(segment):
            if old.caption == segment.caption:
                # A segment that a person confirms is given a confidence of 1.
                is_confirmed = authors[old].model and segment.confidence != old.confidence
                return replace(authors[old], reviewed=True) if is_confirmed else authors[old]
        return offered.get(segment.caption) or moved.get((segment.caption, segment.confidence), PERSON)

    moved = {(old.caption, old.confidence): author for old, author in authors.items()}
    return tuple(map(author_of, segments))


def line_authors(record: Record, speech: Sequence[Speech]) -> tuple[Authorship, ...]:
    """One for each line of the corrected transcript. Naming a line's speaker leaves its words Whisper's."""
    written = set(record.edits.transcript.written if record.edits.transcript else ())
    whisper = Authorship(PurePath(record.settings.get("speech_model") or "Whisper").name)
    return tuple(PERSON if replace(line, speaker=None) in written else whisper for line in speech)

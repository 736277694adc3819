"""A person's corrections. Each call is one step in the journal, which can be undone and redone."""

import json
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from act_core.errors import CaptionerError
from act_core.library.journal import Action, EditSession, Journal
from act_core.library.record import Record, UserEdits
from act_core.library.records import AMONG, Records
from act_core.ontology import audioset
from act_core.text import one_line
from act_core.timeline import Segment

END_TOLERANCE_S = 0.2  # decoders differ by this much on where a file ends
ROUNDING_S = 1e-6

Revision = Callable[[Record], UserEdits]  # from a record to the edits that it should have


class Edits:
    """Each method that changes the library returns the ids of the sounds that it changed."""

    def __init__(self, records: Records) -> None:
        self._records = records
        self._database = records.database
        self.journal = Journal(records)

    def edit(
        self,
        ids: Iterable[int],
        *,
        caption: str | None = None,
        tags: Sequence[str] | None = None,
        add_tags: Sequence[str] = (),
        remove_tags: Sequence[str] = (),
        segments: Sequence[Segment] | None = None,
        reviewed: bool | None = None,
    ) -> list[int]:
        revision = self.revision(
            caption=caption,
            tags=tags,
            add_tags=add_tags,
            remove_tags=remove_tags,
            segments=segments,
            reviewed=reviewed,
        )
        return self.apply(ids, revision)

    def revision(
        self,
        *,
        caption: str | None = None,
        tags: Sequence[str] | None = None,
        add_tags: Sequence[str] = (),
        remove_tags: Sequence[str] = (),
        segments: Sequence[Segment] | None = None,
        reviewed: bool | None = None,
    ) -> Revision:
        """What `edit` does to each record. Calling it stores nothing."""
        added = tidy_tags(add_tags)
        removed = {tag.casefold() for tag in tidy_tags(remove_tags)}

        def revise(record: Record) -> UserEdits:
            if caption is not None:
                record = replace(record, edits=self.with_caption(record, caption))
            if tags is not None or added or removed:
                base = record.tags if tags is None else tidy_tags(tags)
                kept = [tag for tag in tidy_tags([*base, *added]) if tag.casefold() not in removed]
                record = replace(record, edits=with_tags(record, kept))
            if segments is not None:
                record = replace(record, edits=replace(record.edits, segments=_checked(segments, record)))
            return record.edits if reviewed is None else with_review(record, reviewed)

        return revise

    def revert(self, ids: Iterable[int]) -> list[int]:
        return self.apply(ids, without_edits)

    def apply(self, ids: Iterable[int], revise: Revision, session: EditSession | None = None) -> list[int]:
        changes = []
        with self._database.transaction():
            for record in self._records.each(dict.fromkeys(ids)):
                revised = revise(record)
                if revised != record.edits:
                    new = revised.to_json()
                    self._records.set_edits(record.id, new)
                    changes.append((record.id, record.edits.to_json(), new))
            if changes:
                step = self.journal.begin(session)
                self.journal.record(step, Action.EDIT, changes)
                if session:
                    session.step = step
        return [sound for sound, _, _ in changes]

    def remove(self, ids: Iterable[int]) -> list[int]:
        """From the library only. The files stay, and so do their edits, for when they are added again."""
        with self._database.transaction():
            rows = self._database.rows(
                f"UPDATE sounds SET removed = 1 WHERE NOT removed AND {AMONG} RETURNING id, own",
                json.dumps(list(ids)),
            )
            if rows:
                changes = [(sound, edits, edits) for sound, edits in rows]
                self.journal.record(self.journal.begin(), Action.REMOVAL, changes)
        return [sound for sound, _ in rows]

    def undo(self) -> list[int]:
        step = self.journal.undo()
        return step.ids if step else []

    def redo(self) -> list[int]:
        step = self.journal.redo()
        return step.ids if step else []

    def with_caption(self, record: Record, caption: str) -> UserEdits:
        """The record's edits with this caption. An empty caption restores the model's."""
        caption = one_line(caption)
        if not caption:
            return replace(record.edits, caption=None, caption_by=None, reviewed=False)
        if caption == record.edits.caption:
            return replace(record.edits, reviewed=True)
        timeline = self._records.timeline(record)
        alternatives = timeline.alternatives if timeline else ()
        offered = {record.model_caption, *(other.caption for other in alternatives)}
        return replace(
            record.edits,
            caption=caption,
            caption_by=record.model if caption in offered else None,
            reviewed=True,
        )


def without_edits(record: Record) -> UserEdits:
    return UserEdits()


def with_tags(record: Record, tags: Sequence[str]) -> UserEdits:
    if tuple(tags) == record.tags:
        return record.edits
    return replace(record.edits, tags=tuple(tags), tags_by=None)


def with_review(record: Record, reviewed: bool) -> UserEdits:
    """Accepting keeps the caption and tags as they are, so that no later model changes them unnoticed."""
    if not (reviewed and record.caption):
        return record.edits.unreviewed()
    edits = replace(record.edits, caption=record.caption, caption_by=record.caption_by, reviewed=True)
    if record.model:
        edits = replace(edits, tags=record.tags, tags_by=record.tags_by)
    return edits


def with_segment(segments: Sequence[Segment], old: Segment | None, new: Segment) -> list[Segment]:
    """The segments with `new` in place of `old`. If `new` has no caption, `old` is only deleted.

    Segments that touched `old` are resized to touch `new`, and those that `new` overlaps are trimmed.
    """
    others = [other for other in segments if other != old]
    kept = others
    if new.caption:
        kept = [new]
        for other in others:
            start = new.end if old and other.start == old.end else other.start
            end = new.start if old and other.end == old.start else other.end
            before = replace(other, start=start, end=min(end, new.start))
            after = replace(other, start=max(start, new.end), end=end)
            kept += [part for part in (before, after) if part.start < part.end]
    return sorted((segment for segment in kept if segment.caption), key=lambda segment: segment.start)


def split_tags(text: str) -> list[str]:
    """Split at semicolons. If there are none, split at commas, unless the text is one of AudioSet's names."""
    parts = text.replace("|", ";").split(";")
    if len(parts) == 1 and not audioset().find(text):
        parts = text.split(",")
    return tidy_tags(parts)


def tidy_tags(tags: Sequence[str]) -> list[str]:
    if isinstance(tags, str):
        return split_tags(tags)
    unique: dict[str, str] = {}
    for tag in tags:
        if tidy := one_line(tag.replace(";", ",")):
            unique.setdefault(tidy.casefold(), tidy)
    return list(unique.values())


def _checked(segments: Sequence[Segment], record: Record) -> tuple[Segment, ...]:
    """The segments in order, without those that have no caption."""
    ordered = sorted(segments, key=lambda segment: segment.start)
    previous_end = 0.0
    latest_end = (record.duration or math.inf) + END_TOLERANCE_S
    for segment in ordered:
        if not previous_end - ROUNDING_S <= segment.start < segment.end <= latest_end:
            raise CaptionerError(
                f"{record.path}: the segment from {segment.start:g} to {segment.end:g} s overlaps another, "
                "ends before it begins, or lies outside the recording"
            )
        previous_end = segment.end
    tidied = [replace(segment, caption=one_line(segment.caption)) for segment in ordered]
    return tuple(segment for segment in tidied if segment.caption)

"""A person's corrections. Each call is one step in a journal, which can be undone and redone."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from act_core.errors import CaptionerError
from act_core.library.record import Record, UserEdits
from act_core.library.records import Records
from act_core.ontology import audioset
from act_core.text import one_line
from act_core.timeline import Segment

SLACK_S = 0.2  # decoders differ by this much on where a file ends

Revision = Callable[[Record], UserEdits]


class Edits:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._database = records.database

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
        def revise(record: Record) -> UserEdits:
            if caption is not None:
                record = replace(record, edits=self.with_caption(record, caption))
            if tags is not None or add_tags or remove_tags:
                removed = {tag.casefold() for tag in tidy_tags(remove_tags)}
                base = record.tags if tags is None else tidy_tags(tags)
                combined = tidy_tags([*base, *tidy_tags(add_tags)])
                kept = [tag for tag in combined if tag.casefold() not in removed]
                record = replace(record, edits=with_tags(record, kept))
            if segments is not None:
                record = replace(record, edits=replace(record.edits, segments=_checked(segments, record)))
            return record.edits if reviewed is None else with_review(record, reviewed)

        return self.apply(ids, revise)

    def revert(self, ids: Iterable[int]) -> list[int]:
        return self.apply(ids, lambda _: UserEdits())

    def apply(self, ids: Iterable[int], revise: Revision) -> list[int]:
        """Gives the ids of those that changed."""
        changed = []
        with self._database.transaction():
            job = 1 + (self._database.value("SELECT job FROM edits ORDER BY rowid DESC LIMIT 1") or 0)
            for record in self._records.each(dict.fromkeys(ids)):
                revised = revise(record)
                if revised != record.edits:
                    self._database.rows(
                        "INSERT INTO edits (job, sound, old, new) VALUES (?, ?, ?, ?)",
                        job,
                        record.id,
                        record.edits.to_json(),
                        revised.to_json(),
                    )
                    changed.append(self._set(record.id, revised.to_json()))
            if changed:
                self._database.rows("UPDATE edits SET undone = 2 WHERE undone = 1")
        return changed

    def undo(self) -> list[int]:
        return self._replay("SELECT max(job) FROM edits WHERE undone = 0", undoing=True)

    def redo(self) -> list[int]:
        return self._replay("SELECT min(job) FROM edits WHERE undone = 1", undoing=False)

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

    def _replay(self, which: str, *, undoing: bool) -> list[int]:
        with self._database.transaction():
            rows = self._database.rows(
                "UPDATE edits SET undone = ? WHERE undone = ? AND job = ? RETURNING sound, old, new",
                undoing,
                not undoing,
                self._database.value(which),
            )
            return [self._set(sound, old if undoing else new) for sound, old, new in rows]

    def _set(self, sound: int, edits: str) -> int:
        self._records.update(sound, own=edits)
        self._records.index(sound)
        return sound


def with_tags(record: Record, tags: Sequence[str]) -> UserEdits:
    return (
        record.edits if tuple(tags) == record.tags else replace(record.edits, tags=tuple(tags), tags_by=None)
    )


def with_review(record: Record, reviewed: bool) -> UserEdits:
    """Accepting keeps the caption and tags as they are, so that no later model changes them unnoticed."""
    edits = record.edits
    if reviewed and record.caption:
        if record.model:
            edits = replace(edits, tags=record.tags, tags_by=record.tags_by)
        return replace(edits, caption=record.caption, caption_by=record.caption_by, reviewed=True)
    if edits.caption_by:
        edits = replace(edits, caption=None, caption_by=None)
    if edits.tags_by:
        edits = replace(edits, tags=None, tags_by=None)
    return replace(edits, reviewed=False)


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
    for tag in filter(None, (one_line(tag.replace(";", ",")) for tag in tags)):
        unique.setdefault(tag.casefold(), tag)
    return list(unique.values())


def _checked(segments: Sequence[Segment], record: Record) -> tuple[Segment, ...]:
    ordered = sorted(
        (replace(one, caption=one_line(one.caption)) for one in segments), key=lambda one: one.start
    )
    free_from = 0.0
    for segment in ordered:
        if not free_from - 1e-6 <= segment.start < segment.end <= (record.duration or math.inf) + SLACK_S:
            raise CaptionerError(
                f"{record.path}: the segment from {segment.start:g} to {segment.end:g} s overlaps another, "
                "ends before it begins, or lies outside the recording"
            )
        free_from = segment.end
    return tuple(segment for segment in ordered if segment.caption)

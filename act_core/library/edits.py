"""A person's corrections. Each call is one job in a journal, which can be undone and redone."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from act_core.classes import find_class
from act_core.errors import CaptionerError
from act_core.library.record import Record, UserEdits
from act_core.library.records import Records
from act_core.text import one_line
from act_core.timeline import Segment

SLACK_S = 0.2  # decoders differ by this much on where a file ends

Revision = Callable[[Record], UserEdits]


class Edits:
    def __init__(self, records: Records) -> None:
        self._records, self._database = records, records.database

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
                gone = {tag.casefold() for tag in tidy_tags(remove_tags)}
                kept = tidy_tags([*(record.tags if tags is None else tidy_tags(tags)), *tidy_tags(add_tags)])
                record = replace(
                    record, edits=with_tags(record, [t for t in kept if t.casefold() not in gone])
                )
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
                if (own := revise(record)) != record.edits:
                    self._database.rows(
                        "INSERT INTO edits (job, sound, old, new) VALUES (?, ?, ?, ?)",
                        *(job, record.id, record.edits.to_json(), own.to_json()),
                    )
                    changed.append(self._set(record.id, own.to_json()))
            if changed:
                self._database.rows("UPDATE edits SET undone = 2 WHERE undone = 1")
        return changed

    def undo(self) -> list[int]:
        return self._replay("SELECT max(job) FROM edits WHERE undone = 0", undoing=True)

    def redo(self) -> list[int]:
        return self._replay("SELECT min(job) FROM edits WHERE undone = 1", undoing=False)

    def with_caption(self, record: Record, caption: str) -> UserEdits:
        """An empty one gives the caption back to the model."""
        if not (caption := one_line(caption)):
            return replace(record.edits, caption=None, caption_by=None, reviewed=False)
        if caption == record.edits.caption:
            return replace(record.edits, reviewed=True)
        timeline = self._records.timeline(record)
        offered = {
            record.model_caption,
            *(other.caption for other in (timeline.alternatives if timeline else ())),
        }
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
                *(undoing, not undoing, self._database.value(which)),
            )
            return [self._set(sound, old if undoing else new) for sound, old, new in rows]

    def _set(self, sound: int, own: str) -> int:
        self._records.update(sound, own=own)
        self._records.index(sound)
        return sound


def with_tags(record: Record, tags: Sequence[str]) -> UserEdits:
    return (
        record.edits if tuple(tags) == record.tags else replace(record.edits, tags=tuple(tags), tags_by=None)
    )


def with_review(record: Record, reviewed: bool) -> UserEdits:
    """Accepting holds the caption and tags as they stand, so no other model changes them unseen."""
    own = record.edits
    if reviewed and record.caption:
        tags = {"tags": record.tags, "tags_by": record.tags_by} if record.model else {}
        return replace(own, caption=record.caption, caption_by=record.caption_by, reviewed=True, **tags)  # type: ignore[arg-type]
    own = replace(own, caption=None, caption_by=None) if own.caption_by else own
    return replace(replace(own, tags=None, tags_by=None) if own.tags_by else own, reviewed=False)


def with_segment(segments: Sequence[Segment], old: Segment | None, new: Segment) -> list[Segment]:
    """`new` in place of `old`. Those that it overlaps give way, and those that touched `old` still do."""
    kept = [new]
    for other in (other for other in segments if other != old):
        if old and new.caption:
            start, end = (new.end if other.start == old.end else other.start), other.end
            other = replace(other, start=start, end=new.start if end == old.start else end)
        parts = replace(other, end=min(other.end, new.start)), replace(other, start=max(other.start, new.end))
        kept += [part for part in parts if part.start < part.end] if new.caption else [other]
    return sorted((segment for segment in kept if segment.caption), key=lambda segment: segment.start)


def split_tags(text: str) -> list[str]:
    """At semicolons; and at commas, except within one of AudioSet's names."""
    parts = text.replace("|", ";").split(";")
    return tidy_tags(
        [tag for part in parts for tag in ([part] if find_class(part) or len(parts) > 1 else part.split(","))]
    )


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

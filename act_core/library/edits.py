"""A person's corrections. Each call is one step in the journal, which can be undone and redone."""

import getpass
import json
import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, TypedDict, Unpack

from act_core.errors import CaptionerError
from act_core.formats import ucs
from act_core.formats.catalogue import Fields
from act_core.library.authors import revised_part_authors, revised_segment_authors
from act_core.library.categories.filing import Categories
from act_core.library.journal import Action, EditSession, Journal
from act_core.library.record import Record, UserEdits
from act_core.library.records import AMONG, Records
from act_core.ontology import audioset, find_category
from act_core.text import one_line
from act_core.timeline import Segment

END_TOLERANCE_S = 0.2  # decoders differ by this much on where a file ends
ROUNDING_S = 1e-6

Revision = Callable[[Record], UserEdits]  # from a record to the edits that it should have


class Changes(TypedDict, total=False):
    """What to change in each sound. A field that is absent or None stays as it is."""

    caption: str | None
    append: str  # to the caption
    find_replace: tuple[str, str] | None  # in the caption and the tags, ignoring case
    tags: Sequence[str] | None
    add_tags: Sequence[str]
    remove_tags: Sequence[str]
    segments: Sequence[Segment] | None
    parts: Sequence[Segment] | None
    offered: str  # the model's caption of a region, which one of the segments may have taken
    fields: Fields  # of the catalogue, by name; an empty text clears one
    category: str | None  # a CatID, or "" to go back to the suggested one
    favourite: bool | None
    reviewed: bool | None


class Edits:
    """Each method that changes the library returns the ids of the sounds that it changed."""

    def __init__(self, records: Records, categories: Categories) -> None:
        self._records = records
        self._categories = categories
        self._database = records.database
        self.journal = Journal(records)
        self.reviewer = ""  # the name that reviews are signed with; by default, the login name

    def edit(self, ids: Iterable[int], **changes: Unpack[Changes]) -> list[int]:
        return self._passed_on(self.apply(ids, self.revision(**changes)))

    def revision(self, **changes: Unpack[Changes]) -> Revision:
        """What `edit` does to each record. Calling it stores nothing."""
        if unknown := changes.keys() - Changes.__annotations__.keys():
            raise TypeError(f"an edit has no field called {min(unknown)!r}")
        added = tidy_tags(changes.get("add_tags", ()))
        removed = {tag.casefold() for tag in tidy_tags(changes.get("remove_tags", ()))}
        substitute = _substitution(*changes.get("find_replace") or ("", ""))
        filing = _filing(changes)
        given = changes.get("fields", {})
        fields = {name: given[typed] for typed, name in self._records.fields.spellings(given).items()}

        def revise(record: Record) -> UserEdits:
            written = changes.get("caption")
            caption = substitute(record.caption if written is None else written)
            caption = _appended(caption, one_line(changes.get("append", "")))
            if written is not None or caption != record.caption:
                record = replace(record, edits=self.with_caption(record, caption))
            tags = changes.get("tags")
            base = [substitute(tag) for tag in (record.tags if tags is None else tidy_tags(tags))]
            if added or removed or tuple(base) != record.tags:
                kept = [tag for tag in tidy_tags([*base, *added]) if tag.casefold() not in removed]
                record = replace(record, edits=with_tags(record, kept))
            if (segments := changes.get("segments")) is not None:
                record = replace(
                    record, edits=self._with_segments(record, segments, changes.get("offered", ""))
                )
            if (parts := changes.get("parts")) is not None:
                record = replace(record, edits=self._with_parts(record, parts))
            record = replace(record, edits=replace(with_fields(record, fields), **filing))
            reviewed = changes.get("reviewed")
            return record.edits if reviewed is None else with_review(record, reviewed)

        return revise

    def revert(self, ids: Iterable[int]) -> list[int]:
        return self._passed_on(self.apply(ids, without_edits))

    def apply(
        self, ids: Iterable[int], revise: Revision, session: EditSession | None = None, *, sign: bool = True
    ) -> list[int]:
        """With `sign` off, a review is taken as it is, because someone else made it."""
        changes = []
        with self._database.transaction():
            for record in self._records.each(dict.fromkeys(ids)):
                revised = self._signed(record.edits, revise(record)) if sign else revise(record)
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
        return self._passed_on(step.ids if step else [])

    def redo(self) -> list[int]:
        step = self.journal.redo()
        return self._passed_on(step.ids if step else [])

    def _signed(self, old: UserEdits, new: UserEdits) -> UserEdits:
        """A review is signed when it is made, and again when the words that it vouches for change."""
        if not new.reviewed:
            return replace(new, reviewed_by=None, reviewed_at=None)
        if old.reviewed and (old.caption, old.tags) == (new.caption, new.tags):
            return new
        now = datetime.now(UTC).isoformat(timespec="seconds")
        return replace(new, reviewed_by=one_line(self.reviewer) or login_name(), reviewed_at=now)

    def _with_segments(self, record: Record, segments: Sequence[Segment], offered: str) -> UserEdits:
        checked = _checked(segments, record, "segment")
        authors = revised_segment_authors(record, self._records.stages.timeline(record.id), checked, offered)
        return replace(record.edits, segments=checked, segments_by=authors)

    def _with_parts(self, record: Record, parts: Sequence[Segment]) -> UserEdits:
        checked = _checked(parts, record, "part")
        authors = revised_part_authors(record, self._records.stages.timeline(record.id), checked)
        return replace(record.edits, parts=checked, parts_by=authors)

    def _passed_on(self, changed: list[int]) -> list[int]:
        """A sound that was filed sways the suggestions for those like it. `apply` leaves that for later."""
        self._categories.refresh()
        return changed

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
    """It keeps what no model makes: its catalogue fields, its collections, and being a favourite."""
    edits = record.edits
    return UserEdits(favourite=edits.favourite, collections=edits.collections, fields=edits.fields)


def login_name() -> str:
    try:
        return one_line(getpass.getuser())
    except (KeyError, OSError):  # a container's user may have no name
        return "an unnamed user"


def with_fields(record: Record, changes: Fields) -> UserEdits:
    fields = {**(record.edits.fields or {}), **{name: one_line(text) for name, text in changes.items()}}
    kept = {name: text for name, text in fields.items() if text or name in record.fields_in_file}
    return replace(record.edits, fields=kept or None)


def collecting(collection: int, *, is_member: bool = True) -> Revision:
    """Put sounds into a collection, or take them out."""

    def revise(record: Record) -> UserEdits:
        others = set(record.edits.collections or ()) - {collection}
        collections = sorted(others | {collection} if is_member else others)
        return replace(record.edits, collections=tuple(collections) or None)

    return revise


def with_tags(record: Record, tags: Sequence[str]) -> UserEdits:
    if tuple(tags) == record.tags:
        return record.edits
    edits = replace(record.edits, tags=tuple(tags), tags_by=None)
    is_new_choice = ucs.chosen_category(tag for tag in tags if tag not in record.tags)
    return replace(edits, category=None) if is_new_choice else edits


def with_review(record: Record, reviewed: bool) -> UserEdits:
    """Accepting keeps the caption, tags and category, so that no later model changes them unnoticed."""
    if not (reviewed and record.caption):
        return record.edits.unreviewed()
    edits = replace(record.edits, caption=record.caption, caption_by=record.caption_by, reviewed=True)
    if record.model:
        edits = replace(edits, tags=record.tags, tags_by=record.tags_by)
    if record.category and not record.suggestion.is_filed and not edits.has_own_words:
        edits = replace(edits, accepted_category=record.category.cat_id)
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


def without_part(parts: Sequence[Segment], old: Segment) -> list[Segment]:
    """Its time goes to the part before it, or for the first part, to the one after."""
    at = parts.index(old)
    kept = [*parts[:at], *parts[at + 1 :]]
    if kept:
        heir = kept[max(0, at - 1)]
        kept[max(0, at - 1)] = replace(heir, start=min(heir.start, old.start), end=max(heir.end, old.end))
    return kept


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
            is_cat_id = tidy.isupper() and find_category(tidy)  # RAIN is not the tag "Rain"
            unique.setdefault(tidy if is_cat_id else tidy.casefold(), tidy)
    return list(unique.values())


def _substitution(old: str, new: str) -> Callable[[str], str]:
    pattern = re.compile(re.escape(old), re.IGNORECASE)
    return lambda text: pattern.sub(lambda _: new, text) if old else text


def _appended(caption: str, ending: str) -> str:
    space = "" if ending.startswith(tuple(",.;:!?")) else " "
    return f"{caption}{space}{ending}" if ending else caption


def _filing(changes: Changes) -> dict[str, Any]:
    """The fields of `UserEdits` that become the same in every sound."""
    fields: dict[str, Any] = {}
    if (favourite := changes.get("favourite")) is not None:
        fields["favourite"] = favourite
    if (cat_id := changes.get("category")) is not None:
        category = find_category(cat_id.strip())
        if cat_id and not category:
            raise CaptionerError(f"{cat_id} is not a CatID of the Universal Category System, such as ANMLDog")
        fields["category"] = category.cat_id if category else None
    return fields


def _checked(segments: Sequence[Segment], record: Record, noun: str) -> tuple[Segment, ...]:
    """The segments in order, without those that have no caption."""
    ordered = sorted(segments, key=lambda segment: segment.start)
    previous_end = 0.0
    latest_end = (record.duration or math.inf) + END_TOLERANCE_S
    for segment in ordered:
        if not previous_end - ROUNDING_S <= segment.start < segment.end <= latest_end:
            raise CaptionerError(
                f"{record.path}: the {noun} from {segment.start:g} to {segment.end:g} s overlaps another, "
                "ends before it begins, or lies outside the recording"
            )
        previous_end = segment.end
    tidied = [replace(segment, caption=one_line(segment.caption)) for segment in ordered]
    return tuple(segment for segment in tidied if segment.caption)

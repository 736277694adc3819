"""Read corrections from a table, and save corrected captions as examples for training."""

import hashlib
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from act_core.errors import LibraryError
from act_core.formats.csv_rows import csv_row
from act_core.formats.results import encoding_of
from act_core.formats.tables import Row, read_table, unguarded
from act_core.library.edits import Edits, split_tags, with_review, with_tags
from act_core.library.record import Change, Record, UserEdits
from act_core.library.records import Records
from act_core.output import save_text
from act_core.text import NO, YES, one_line

_FILE = ("path", "file_name", "filename", "file", "file_path", "name")
_CAPTION = ("caption", "caption_predicted", "description")
_TAGS = ("tags", "keywords")
_ANSWERS = dict.fromkeys(YES, "yes") | dict.fromkeys(NO, "no")


def fields_of(record: Record) -> dict[str, str]:
    """What a table can correct."""
    return {
        "caption": record.caption,
        "tags": "; ".join(record.tags),
        "reviewed": "yes" if record.reviewed else "no",
    }


def revision_of(fields: dict[str, str]) -> str:
    """A hash of each cell. It is exported with the row, to tell changed cells from outdated ones."""
    return "r" + "-".join(hashlib.sha256(text.encode()).hexdigest()[:6] for text in fields.values())


def _cell_hashes(revision: str) -> list[str]:
    return revision.lower()[1:].split("-")


class Corrections:
    def __init__(self, records: Records, edits: Edits) -> None:
        self._records = records
        self._edits = edits

    def plan(self, table: str | os.PathLike[str]) -> list[Change]:
        matcher = _RowMatcher(self._records)
        changes: dict[tuple[int | None, str], Change] = {}
        for row in read_table(Path(table), needs=[_FILE, (*_CAPTION, *_TAGS, "reviewed")]):
            where = f"line {row.line}"
            name = unguarded(row.first(*_FILE))
            try:
                for change in self._changes(matcher.find(name, row.first("id")), row):
                    first = changes.setdefault((change.id, change.field), change)
                    if first.new != change.new:
                        reason = f"{where} corrects it again, differently"
                        changes[change.id, change.field] = replace(first, skipped=reason, is_error=True)
            except LookupError as error:
                changes[None, where] = Change(None, name, "row", skipped=f"{where}: {error}", is_error=True)
        return list(changes.values())

    def apply(self, changes: Iterable[Change]) -> list[int]:
        """As one edit, so that one undo takes it all back."""
        wanted: dict[int, dict[str, str]] = defaultdict(dict)
        for change in changes:
            if change.id is not None and not change.skipped:
                wanted[change.id][change.field] = change.new or ""

        def revise(record: Record) -> UserEdits:
            fields = wanted[record.id]
            if "caption" in fields:
                record = replace(record, edits=self._edits.with_caption(record, fields["caption"]))
            if "tags" in fields:
                record = replace(record, edits=with_tags(record, split_tags(f"{fields['tags']};")))
            return with_review(record, fields["reviewed"] == "yes") if "reviewed" in fields else record.edits

        return self._edits.apply(wanted, revise)

    def save_examples(self, ids: Sequence[int], table: str | os.PathLike[str]) -> int:
        """Save the captions that a person wrote as a table for fine-tuning. Gives their number."""
        written = [
            record for record in self._records.each(ids) if record.edits.caption and not record.caption_by
        ]
        if not written:
            raise LibraryError("there are no corrected captions to learn from")
        rows = (csv_row(record.path, record.caption) for record in written)
        save_text([csv_row("path", "caption"), *rows], Path(table), encoding=encoding_of("csv"))
        return len(written)

    def _changes(self, record: Record, row: Row) -> Iterator[Change]:
        now = fields_of(record)
        answer = row.first("reviewed").casefold()
        given = {
            "caption": one_line(unguarded(row.first(*_CAPTION))),
            "tags": "; ".join(split_tags(unguarded(row.first(*_TAGS)))),
            "reviewed": _ANSWERS.get(answer, ""),
        }
        if answer and not given["reviewed"]:
            raise LookupError(f"'reviewed' must be yes or no, not {answer!r}")
        exported = _cell_hashes(row.first("revision"))
        typed = _cell_hashes(revision_of(given))
        for at, (field, new) in enumerate(given.items()):
            untouched = exported[at : at + 1] == typed[at : at + 1]
            # An empty cell says nothing, unless it is tags that a person deleted from our own export.
            emptied = (
                field == "tags" and len(exported) == len(given) and not row.cells.keys().isdisjoint(_TAGS)
            )
            if new != now[field] and not untouched and (new or emptied):
                yield Change(record.id, record.path, field, now[field], new)


class _RowMatcher:
    """Finds the record that a row means: by its path, by the end of it, or by its bare name."""

    def __init__(self, records: Records) -> None:
        self._records = records

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[int, list[str]]]]:
        index = defaultdict(list)
        for sound, path in self._records.database.rows(
            "SELECT id, path FROM sounds WHERE NOT removed "
            "UNION ALL SELECT -sound, former_paths.path FROM former_paths JOIN sounds ON sound = id "
            "WHERE NOT removed"
        ):
            parts = _parts(os.fsdecode(path).encode(errors="backslashreplace").decode())
            for name in {parts[-1], parts[-1].rpartition(".")[0]}:
                index[name].append((sound, parts))
        return index

    def find(self, name: str, given_id: str) -> Record:
        parts = _parts(name)
        if not parts:
            raise LookupError("this row names no file")
        # A former path has a negative id, and counts only if no present one fits as well.
        fits = {
            (str(abs(sound)) == given_id, _shared_folders(stored, parts), sound > 0, abs(sound))
            for sound, stored in self._by_name.get(parts[-1], ())
        }
        closest = max(fits, default=())[:-1]
        best = {fit[-1] for fit in fits if fit[:-1] == closest}
        if len(best) != 1:
            raise LookupError(
                f"{len(best)} sounds have this name; give more of its path"
                if best
                else "it is not in the library"
            )
        return self._records[best.pop()]


def _shared_folders(one: list[str], other: list[str]) -> int:
    """How many folders two paths share, counting up from the file."""
    return len(list(takewhile(bool, map(str.__eq__, one[-2::-1], other[-2::-1]))))


def _parts(path: str) -> list[str]:
    plain = " ".join(unicodedata.normalize("NFC", path).casefold().split())
    return [part for part in re.split(r"[/\\](?!udc)", plain) if part not in ("", ".")]

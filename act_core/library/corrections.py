"""Read corrections from a table, and save corrected captions as examples for training."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from act_core.audio.files.discovery import AUDIO_EXTENSIONS
from act_core.errors import LibraryError
from act_core.formats.csv_rows import CSV_ENCODING, csv_table, yes_or_no
from act_core.formats.tables import Row, TableError, read_table, unguarded
from act_core.library.edits import Edits, split_tags, with_review, with_tags
from act_core.library.files import StrPath
from act_core.library.path_matcher import NoMatchError, PathMatcher
from act_core.library.record import Change, Record, UserEdits
from act_core.library.records import Records
from act_core.output import save_text
from act_core.text import NO, YES, one_line

_PATH_COLUMNS = ("path", "file_path", "filepath", "full_path", "pathname")
_NAME_COLUMNS = ("file_name", "filename", "file", "name")
_FOLDER_COLUMNS = ("folder", "directory")
_CAPTION_COLUMNS = ("caption", "caption_predicted", "description")
_TAG_COLUMNS = ("tags", "keywords")
_REQUIRED_COLUMNS = (("path", *_NAME_COLUMNS, *_PATH_COLUMNS), (*_CAPTION_COLUMNS, *_TAG_COLUMNS, "reviewed"))
_ANSWERS = dict.fromkeys(YES, "yes") | dict.fromkeys(NO, "no")
_REVISION = re.compile(r"r(?P<caption>\w{6})-(?P<tags>\w{6})-(?P<reviewed>\w{6})")


def correctable_cells(record: Record) -> dict[str, str]:
    return {"caption": record.caption, "tags": "; ".join(record.tags), "reviewed": yes_or_no(record.reviewed)}


def revision_of(cells: dict[str, str]) -> str:
    """A hash of each cell. It is exported with the row, to tell changed cells from outdated ones."""
    return "r" + "-".join(map(_hash_of, cells.values()))


class Corrections:
    def __init__(self, records: Records, edits: Edits) -> None:
        self._records = records
        self._edits = edits

    def plan(self, table: StrPath) -> list[Change]:
        """The changes that a table asks for. A row that cannot be used gives a skipped change."""
        matcher = PathMatcher(self._records.database, Path(table).absolute().parent)
        changes: dict[tuple[int | None, str], Change] = {}
        for row in read_table(Path(table), needs=_REQUIRED_COLUMNS):
            where = f"line {row.line}"
            path = _path_in(row)
            try:
                record = self._records[matcher.find(path, _exported_id(row))]
                for change in _changes(record, row):
                    first = changes.setdefault((change.id, change.field), change)
                    if first.new != change.new:
                        reason = f"{where} corrects it again, differently"
                        changes[change.id, change.field] = replace(first, skipped=reason, is_error=True)
            except (NoMatchError, TableError) as error:
                changes[None, where] = Change(None, path, "row", skipped=f"{where}: {error}", is_error=True)
        return list(changes.values())

    def apply(self, changes: Iterable[Change]) -> list[int]:
        """Make the changes as one edit, which is undone as a whole."""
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

    def save_examples(self, ids: Sequence[int], table: StrPath) -> int:
        """Save the captions that a person wrote as a table for fine-tuning, and return their number."""
        rows = [
            {"path": record.path, "caption": record.caption}
            for record in self._records.each(ids)
            if record.edits.caption and not record.caption_by
        ]
        if not rows:
            raise LibraryError("there are no corrected captions to learn from")
        save_text(csv_table(("path", "caption"), rows), Path(table), encoding=CSV_ENCODING)
        return len(rows)


def _path_in(row: Row) -> str:
    """As much of the file's path as the row gives, in one column or in two."""
    path = unguarded(row.first(*_PATH_COLUMNS, *_FOLDER_COLUMNS))
    name = unguarded(row.first(*_NAME_COLUMNS))
    if not path or not name:
        return path or name
    # PureWindowsPath takes either separator. Beside a whole path, a "name" may be only a title.
    is_file = PureWindowsPath(path).suffix[1:].lower() in AUDIO_EXTENSIONS
    if is_file or PureWindowsPath(path).name == name:
        return path
    return name if PureWindowsPath(name).anchor else f"{path}/{name}"


def _exported_hashes(row: Row) -> dict[str, str]:
    """The hash of each cell as the app exported it. Empty for a row of someone's own table."""
    revision = _REVISION.fullmatch(row.first("revision").lower())
    return revision.groupdict() if revision else {}


def _exported_id(row: Row) -> int | None:
    """In someone's own table, an `id` column holds their numbers and not the library's."""
    given = row.first("id")
    return int(given) if _exported_hashes(row) and re.fullmatch(r"\d{1,18}", given) else None


def _changes(record: Record, row: Row) -> Iterator[Change]:
    answer = row.first("reviewed").casefold()
    if answer and answer not in _ANSWERS:
        raise TableError(f"'reviewed' must be yes or no, not {answer!r}")
    given = {
        "caption": one_line(unguarded(row.first(*_CAPTION_COLUMNS))),
        "tags": "; ".join(split_tags(unguarded(row.first(*_TAG_COLUMNS)))),
        "reviewed": _ANSWERS.get(answer, ""),
    }
    current = correctable_cells(record)
    exported = _exported_hashes(row)
    has_tag_column = any(column in row.cells for column in _TAG_COLUMNS)
    if _hash_of(unguarded(row.first(*_TAG_COLUMNS))) == exported.get("tags"):
        del given["tags"]  # splitting would change a single tag that has a comma in it
    for field, new in given.items():
        if new == current[field] or _hash_of(new) == exported.get(field):
            continue
        # An empty cell is ignored, unless a person deleted the tags from the app's own export.
        if new or (field == "tags" and exported and has_tag_column):
            yield Change(record.id, record.path, field, current[field], new)


def _hash_of(cell: str) -> str:
    return hashlib.sha256(cell.encode()).hexdigest()[:6]

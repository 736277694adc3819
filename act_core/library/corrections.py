"""Import a catalogue or corrections from a table, and save corrected captions as examples for training."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from act_core.errors import LibraryError
from act_core.formats.catalogue import IDENTIFIER, PEOPLE, STANDARD_FIELDS, Fields
from act_core.formats.csv_rows import CSV_ENCODING, csv_table, yes_or_no
from act_core.formats.sheets import Sheet, SheetRow, read_sheet
from act_core.formats.tables import TableError, column_name
from act_core.library.edits import Edits, split_tags, with_fields, with_review, with_tags
from act_core.library.files import StrPath
from act_core.library.path_matcher import NoMatchError, PathMatcher
from act_core.library.record import Change, Record, UserEdits
from act_core.library.records import Records
from act_core.library.table_mapping import (
    OWN_FIELD,
    ROLES,
    ColumnMap,
    Target,
    Use,
    is_key,
    is_recording_name,
    suggested_map,
)
from act_core.output import save_text
from act_core.text import NO, YES

_ANSWERS = dict.fromkeys(YES, "yes") | dict.fromkeys(NO, "no")
_REVISION = re.compile(r"r(?P<caption>\w{6})-(?P<tags>\w{6})-(?P<reviewed>\w{6})(?P<fields>(-\w{6})*)")

Cells = dict[Target, str]  # a row, by what its columns are for


def correctable_cells(record: Record) -> dict[str, str]:
    return {"caption": record.caption, "tags": "; ".join(record.tags), "reviewed": yes_or_no(record.reviewed)}


def heading_of(field: str) -> str:
    """A catalogue field's name in an export or a preview, where it must not be taken for another column."""
    return field if field in STANDARD_FIELDS else f"{OWN_FIELD} {field}"


def revision_of(cells: dict[str, str], fields: Fields) -> str:
    """A hash of each cell. It is exported with the row, to tell changed cells from outdated ones."""
    return "r" + "-".join(map(_hash_of, [*cells.values(), *map("=".join, fields.items())]))


class Corrections:
    def __init__(self, records: Records, edits: Edits) -> None:
        self._records = records
        self._edits = edits

    def read(self, table: StrPath) -> Sheet:
        return read_sheet(Path(table), is_key)

    def plan(self, table: StrPath | Sheet, columns: ColumnMap | None = None) -> list[Change]:
        """The changes that a table asks for. A row that cannot be used gives a skipped change."""
        sheet = table if isinstance(table, Sheet) else self.read(table)
        columns = self._checked(sheet, columns or suggested_map(sheet))
        matcher = PathMatcher(self._records.database, sheet.path.absolute().parent)
        changes: dict[tuple[int | None, str], Change] = {}
        for row in sheet.rows:
            cells = _cells_by_target(row, columns)
            try:
                for record in self._records.each(self._sounds_of(row, cells, matcher)):
                    for change in _changes(record, cells, _exported_hashes(row)):
                        first = changes.setdefault((change.id, change.field), change)
                        if first.new != change.new:
                            reason = f"{row.where} corrects it again, differently"
                            changes[change.id, change.field] = replace(first, skipped=reason, is_error=True)
            except (NoMatchError, TableError) as error:
                named = _path_in(cells) or cells.get(IDENTIFIER, "")
                reason = f"{row.where}: {error}"
                changes[None, row.where] = Change(None, named, "row", skipped=reason, is_error=True)
        return list(changes.values())

    def apply(self, changes: Iterable[Change]) -> list[int]:
        """Make the changes as one edit, which is undone as a whole."""
        wanted: dict[int, dict[str, str]] = defaultdict(dict)
        for change in changes:
            if change.id is not None and not change.skipped:
                wanted[change.id][change.field] = change.new or ""

        def revise(record: Record) -> UserEdits:
            fields = wanted[record.id]
            catalogued = {
                heading.removeprefix(f"{OWN_FIELD} "): text
                for heading, text in fields.items()
                if heading not in correctable_cells(record)
            }
            record = replace(record, edits=with_fields(record, catalogued))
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

    def _checked(self, sheet: Sheet, columns: ColumnMap) -> ColumnMap:
        """With each field spelt as the library spells it."""
        if not {Use.PATH, Use.FILE, IDENTIFIER} & set(columns.values()):
            raise TableError(
                f"{sheet.path}: no column gives the recordings' file names or identifiers. "
                "Call one 'file', or map it to that"
            )
        names = self._records.fields.spellings(one for one in columns.values() if isinstance(one, str))
        return {heading: names[one] if isinstance(one, str) else one for heading, one in columns.items()}

    def _sounds_of(self, row: SheetRow, cells: Cells, matcher: PathMatcher) -> list[int]:
        """An identifier may be that of several sounds, such as a tape's sides, or be a file's name."""
        if path := _path_in(cells):
            return [matcher.find(path, _exported_id(row))]
        identifier = cells.get(IDENTIFIER, "")
        return self._records.fields.sounds_with(IDENTIFIER, identifier) or [matcher.find(identifier)]


def _cells_by_target(row: SheetRow, columns: ColumnMap) -> Cells:
    """Columns with one target are joined. A person keeps the role that the heading gives."""
    cells: Cells = {}
    for heading, target in columns.items():
        text = row.cells.get(heading, "")
        if target == PEOPLE and (role := column_name(heading)) in ROLES:
            text = "; ".join(f"{name.strip()} ({role})" for name in text.split(";") if name.strip())
        separator = "/" if target in (Use.PATH, Use.FILE) else "; "
        cells[target] = separator.join(filter(None, (cells.get(target), text)))
    return cells


def _path_in(cells: Cells) -> str:
    """As much of the file's path as the row gives, in one column or in two."""
    path, name = cells.get(Use.PATH, ""), cells.get(Use.FILE, "")
    if not path or not name:
        return path or name
    # Beside a whole path, a "name" may be only a title.
    if is_recording_name(path) or PureWindowsPath(path).name == name:
        return path
    return name if PureWindowsPath(name).anchor else f"{path}/{name}"


def _cell(row: SheetRow, name: str) -> str:
    return next((text for heading, text in row.cells.items() if heading.lower() == name), "")


def _exported_hashes(row: SheetRow) -> dict[str, str]:
    """The hash of each cell as the app exported it. Empty for a row of someone's own table."""
    revision = _REVISION.fullmatch(_cell(row, "revision").lower())
    return revision.groupdict() if revision else {}


def _exported_id(row: SheetRow) -> int | None:
    """In someone's own table, an `id` column holds their numbers and not the library's."""
    given = _cell(row, "id")
    return int(given) if _exported_hashes(row) and re.fullmatch(r"\d{1,18}", given) else None


def _changes(record: Record, cells: Cells, exported: dict[str, str]) -> Iterator[Change]:
    answer = cells.get(Use.REVIEWED, "").casefold()
    if answer and answer not in _ANSWERS:
        raise TableError(f"'reviewed' must be yes or no, not {answer!r}")
    tags = cells.get(Use.TAGS, "")
    given = {
        "caption": cells.get(Use.CAPTION, ""),
        "tags": "; ".join(split_tags(tags)),
        "reviewed": _ANSWERS.get(answer, ""),
    }
    current = correctable_cells(record)
    if _hash_of(tags) == exported.get("tags"):
        del given["tags"]  # splitting would change a single tag that has a comma in it
    for field, new in given.items():
        if new == current[field] or _hash_of(new) == exported.get(field):
            continue
        # An empty cell is ignored, unless a person deleted the tags from the app's own export.
        if new or (field == "tags" and exported and Use.TAGS in cells):
            yield Change(record.id, record.path, field, current[field], new)
    for name, new in cells.items():
        if isinstance(name, str) and new and _hash_of(f"{name}={new}") not in exported.get("fields", ""):
            old = record.fields.get(name)
            if new != old:
                yield Change(record.id, record.path, heading_of(name), old, new)


def _hash_of(cell: str) -> str:
    return hashlib.sha256(cell.encode()).hexdigest()[:6]

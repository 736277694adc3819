"""Read a table as people really save one: any usual encoding and delimiter, with titles and gaps."""

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from act_core.errors import CaptionerError, cause_of
from act_core.text import decode_text

DELIMITERS = ",;\t|"
HEADER_WITHIN_ROWS = 30
HEADER_WITHIN_CHARACTERS = 100_000
_GZIP_SIGNATURE = b"\x1f\x8b"
_SPREADSHEET_SIGNATURES = (b"PK\3\4", b"\xd0\xcf\x11\xe0")  # ZIP (XLSX, ODS) and XLS
_DOS_END_OF_FILE = "\x1a"
_MARKDOWN_FENCE = re.compile(r"^```\w*(?=\r?$)", re.MULTILINE)  # around text that was pasted from a chat


class TableError(CaptionerError):
    """A table or text file that cannot be read."""


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]  # by column name, in lower case with underscores

    def first(self, *columns: str) -> str:
        """The cell of the first of these columns that the table has."""
        return next((self.cells[column] for column in columns if column in self.cells), "")

    def numbered(self, stem: str) -> list[str]:
        """The cells of `stem`, `stem_1`, `stem_2` and so on, in that order."""
        columns = [name for name in self.cells if re.fullmatch(rf"{stem}(_\d+)?", name)]
        return [self.cells[name] for name in sorted(columns, key=lambda name: (len(name), name))]


class _Header(NamedTuple):
    delimiter: str
    line: int
    columns: list[str]


def unguarded(cell: str) -> str:
    """Remove the apostrophe that keeps a spreadsheet from running a cell as a formula."""
    return cell[1:] if re.match(r"'[=+@-]", cell) else cell


def read_text(path: Path) -> str:
    """A text file in any usual encoding, which may be compressed with gzip."""
    try:
        data = path.read_bytes()
        if data.startswith(_GZIP_SIGNATURE):
            data = gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise TableError(f"{path}: {cause_of(error)}") from error
    if data.startswith(_SPREADSHEET_SIGNATURES):
        raise TableError(f"{path}: this is a spreadsheet or an archive; save the table as CSV")
    text = decode_text(data).replace("\0", "").rstrip(_DOS_END_OF_FILE)
    return _MARKDOWN_FENCE.sub("", text)


def read_table(path: Path, *, needs: Sequence[Sequence[str]], spilling: str = "") -> list[Row]:
    """The rows under the header, which is the first row with a column from each group in `needs`.

    If the last column is called `spilling`, any cells beyond it are joined to it.
    """
    text = read_text(path)
    header = _choose_header(path, text, needs)
    rows = []
    line = 1  # on which the next row begins
    try:
        for raw_cells, last_line in parse_rows(text, header.delimiter):
            if line > header.line and (cells := _cells_by_column(raw_cells, header, spilling)):
                rows.append(Row(line, cells))
            line = last_line + 1
    except csv.Error as error:
        raise TableError(f"{path}, line {line}: {error}") from error
    return rows


def parse_rows(text: str, delimiter: str) -> Iterator[tuple[list[str], int]]:
    """Each row's cells, with the line on which the row ends."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        yield cells, reader.line_num


def _choose_header(path: Path, text: str, needs: Sequence[Sequence[str]]) -> _Header:
    """The header for the delimiter that gives the most columns."""
    headers = [header for delimiter in DELIMITERS if (header := _find_header(text, delimiter, needs))]
    if not headers:
        wanted = " and ".join(" or ".join(map(repr, names[:3])) for names in needs)
        raise TableError(f"{path}: no header row names the columns {wanted}")
    header = max(headers, key=lambda header: len(header.columns))
    for name, uses in Counter(header.columns).items():
        if name and uses > 1:
            raise TableError(f"{path}, line {header.line}: two columns are called {name!r}")
    return header


def _find_header(text: str, delimiter: str, needs: Sequence[Sequence[str]]) -> _Header | None:
    for cells, line in islice(parse_rows(text[:HEADER_WITHIN_CHARACTERS], delimiter), HEADER_WITHIN_ROWS):
        columns = list(map(column_name, cells))
        if all(set(names) & set(columns) for names in needs):
            return _Header(delimiter, line, columns)
    return None


def _cells_by_column(raw_cells: list[str], header: _Header, spilling: str) -> dict[str, str]:
    """Empty for a blank row, and for a repeat of the header."""
    columns = header.columns
    cells = [" ".join(cell.split()) for cell in raw_cells]
    if not any(cells) or list(map(column_name, cells)) == columns:
        return {}
    last = max(index for index, name in enumerate(columns) if name)
    if columns[last] == spilling:
        cells[last:] = [",".join(cells[last:])]
    check_row(raw_cells[: len(cells)], len(columns), header.delimiter)
    return {name: cell for name, cell in zip_longest(columns, cells, fillvalue="") if name}


def check_row(cells: list[str], width: int, delimiter: str) -> None:
    """Raises `csv.Error` if a missing quotation mark has split a cell, or has joined rows."""
    if any(cell.strip() for cell in cells[width:]):
        raise csv.Error(f"it has more cells than the header; put quotes round text that holds {delimiter!r}")
    for cell in cells:
        joints = cell.count(delimiter) - cell.count(f"{delimiter} ")  # prose has a space after each
        if "\n" in cell and 0 < 2 * (width - 1) <= joints:
            raise csv.Error("a quotation mark opens here, and is not closed until a later row")


def column_name(cell: str) -> str:
    """Such as caption_1 for "Caption 1" or "caption1"."""
    return re.sub(r"[\W_]+|(?<=[a-z])(?=\d)", "_", cell.lower()).strip("_")

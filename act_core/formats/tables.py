"""Read a table as people really save one: any usual encoding and delimiter, with titles and gaps."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from act_core.errors import CaptionerError, cause_of
from act_core.text import decode_text

_HEADER_WITHIN_ROWS = 30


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


def unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking it for a formula."""
    return cell[1:] if re.match(r"'[=+@-]", cell) else cell


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
        if data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise TableError(f"{path}: {cause_of(error)}") from error
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise TableError(f"{path}: this is a spreadsheet or an archive; save the table as CSV")
    return decode_text(data).replace("\0", "").rstrip("\x1a")


def read_table(path: Path, *, needs: Sequence[Sequence[str]], spilling: str = "") -> list[Row]:
    """The rows under the header, which is the first row with a column from each group in `needs`.

    If the last column is called `spilling`, it takes in any cells beyond it.
    """
    text = read_text(path)
    headers = [found for delimiter in ",;\t|" if (found := _find_header(text, delimiter, needs))]
    if not headers:
        wanted = " and ".join(" or ".join(map(repr, names[:3])) for names in needs)
        raise TableError(f"{path}: no header row names the columns {wanted}")
    delimiter, header_line, columns = max(headers, key=lambda header: len(header[2]))
    if repeated := [name for name in columns if name and columns.count(name) > 1]:
        raise TableError(f"{path}, line {header_line}: two columns are called {repeated[0]!r}")

    rows, last_line = [], 0
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for raw in reader:
            line, last_line, cells = last_line + 1, reader.line_num, [" ".join(cell.split()) for cell in raw]
            if line <= header_line or not any(cells) or list(map(_column_name, cells)) == columns:
                continue
            if spilling and spilling in columns and not any(columns[(last := columns.index(spilling)) + 1 :]):
                cells[last:] = [",".join(cells[last:])]
            if any(cells[len(columns) :]):
                raise csv.Error(
                    f"it has more cells than the header; put quotes round text that holds {delimiter!r}"
                )
            if any(cell.count("\n") and cell.count(delimiter) >= 2 * len(columns) - 2 > 0 for cell in raw):
                raise csv.Error("a quotation mark opens here and swallows the rows after it")
            padded = cells + [""] * len(columns)
            rows.append(Row(line, {name: cell for name, cell in zip(columns, padded, strict=False) if name}))
    except csv.Error as error:
        raise TableError(f"{path}, line {line if last_line else 1}: {error}") from error
    return rows


def _find_header(
    text: str, delimiter: str, needs: Sequence[Sequence[str]]
) -> tuple[str, int, list[str]] | None:
    reader = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=delimiter, skipinitialspace=True)
    for cells in islice(reader, _HEADER_WITHIN_ROWS):
        columns = list(map(_column_name, cells))
        if all(set(names) & set(columns) for names in needs):
            return delimiter, reader.line_num, columns
    return None


def _column_name(cell: str) -> str:
    return re.sub(r"[\W_]+|(?<=[a-z])(?=\d)", "_", cell.lower()).strip("_")

"""Read every column of a CSV file or an Excel workbook, under the headings that its author gave them."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, time
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from act_core.errors import cause_of
from act_core.formats.tables import (
    DELIMITERS,
    HEADER_WITHIN_CHARACTERS,
    HEADER_WITHIN_ROWS,
    TableError,
    check_row,
    parse_rows,
    read_text,
    unguarded,
)
from act_core.text import one_line

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
MAX_CELLS = 5_000_000  # of a workbook, which can be far larger than its file

IsKey = Callable[[str], bool]  # whether a heading is one that marks the header


class SheetRow(NamedTuple):
    where: str  # such as "line 3"
    cells: dict[str, str]  # by heading


@dataclass
class Sheet:
    path: Path
    headings: list[str] = field(default_factory=list)
    rows: list[SheetRow] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)  # the worksheets that name no recordings

    def values(self, heading: str) -> Iterator[str]:
        return filter(None, (row.cells.get(heading, "") for row in self.rows))

    def add(self, header: list[str], rows: Iterable[tuple[str, list[str]]]) -> None:
        """Blank rows and repeats of the header are left out, and so are columns with nothing in them."""
        header = list(map(one_line, header))
        tidied = [(where, [unguarded(one_line(cell)) for cell in cells]) for where, cells in rows]
        kept = [(where, cells) for where, cells in tidied if any(cells) and cells != header]
        headings = _distinct(header, max((len(cells) for _, cells in kept), default=0))
        used = {index for cells in (header, *(row for _, row in kept)) for index in _filled(cells)}
        self.headings += [headings[at] for at in sorted(used) if headings[at] not in self.headings]
        for where, cells in kept:
            self.rows.append(SheetRow(where, dict(zip_longest(headings, cells, fillvalue=""))))


def read_sheet(path: Path, is_key: IsKey) -> Sheet:
    read = _read_workbook if path.suffix.lower() in WORKBOOK_SUFFIXES else _read_csv
    sheet = read(path, is_key)
    if not sheet.headings:
        raise TableError(f"{path}: there is no table in it")
    return sheet


def _read_csv(path: Path, is_key: IsKey) -> Sheet:
    text = read_text(path)

    def fit(delimiter: str) -> tuple[bool, int]:
        rows = parse_rows(text[:HEADER_WITHIN_CHARACTERS], delimiter)
        top = [cells for cells, _ in islice(rows, HEADER_WITHIN_ROWS)] or [[]]
        header = top[_header_index(top, is_key)]
        width = len(_filled(header))
        return width > 1 and any(map(is_key, header)), width

    delimiter = max(DELIMITERS, key=fit)
    rows = []
    line = 1  # on which the next row begins
    try:
        for cells, last_line in parse_rows(text, delimiter):
            rows.append((line, cells))
            line = last_line + 1
        rows = rows[_header_index([cells for _, cells in rows[:HEADER_WITHIN_ROWS]], is_key) :]
        for line, cells in rows[1:]:  # noqa: B007 (an error names the line)
            check_row(cells, len(rows[0][1]), delimiter)
    except csv.Error as error:
        raise TableError(f"{path}, line {line}: {error}") from error
    sheet = Sheet(path)
    if rows:
        sheet.add(rows[0][1], ((f"line {line}", cells) for line, cells in rows[1:]))
    return sheet


def _read_workbook(path: Path, is_key: IsKey) -> Sheet:
    """Every worksheet with a key column, or else the first."""
    grids = {title: grid for title, grid in _worksheets(path).items() if any(map(any, grid))}
    starts = {title: _header_index(grid[:HEADER_WITHIN_ROWS], is_key) for title, grid in grids.items()}
    chosen = [title for title in grids if any(map(is_key, grids[title][starts[title]]))] or list(grids)[:1]
    sheet = Sheet(path, unread=[title for title in grids if title not in chosen])
    for title in chosen:
        start = starts[title]
        name = f"{title}, " if len(grids) > 1 else ""
        rows = enumerate(grids[title][start + 1 :], start + 2)
        sheet.add(grids[title][start], ((f"{name}row {number}", cells) for number, cells in rows))
    return sheet


def _worksheets(path: Path) -> dict[str, list[list[str]]]:
    import openpyxl  # it is slow to load

    grids: dict[str, list[list[str]]] = {}
    count = 0
    try:
        # It warns of styles and extensions that it cannot keep, which a reader does not need.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            for worksheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                worksheet.reset_dimensions()  # some programs state too few
                grid = grids[worksheet.title] = []
                for row in worksheet.iter_rows():
                    grid.append([_as_shown(cell.value, cell.number_format or "") for cell in row])
                    count += len(row) or 1
                    if count > MAX_CELLS:
                        raise TableError(f"{path}: it has more than {MAX_CELLS:,} cells, which is the limit")
    except TableError:
        raise
    except OSError as error:
        raise TableError(f"{path}: {cause_of(error)}") from error
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML readers raise
        raise TableError(f"{path}: it is not an Excel workbook, or is damaged or has a password") from error
    return grids


def _as_shown(value: object, number_format: str) -> str:
    """Dates are in ISO 8601, and no more exact than the cell shows them."""
    if isinstance(value, datetime):
        shown = re.sub(r'\[.*?\]|".*?"', "", number_format.lower())
        if "d" not in shown and "y" in shown:
            return value.isoformat()[: 7 if "m" in shown else 4]
        return value.date().isoformat() if value.time() == time() else value.isoformat(timespec="seconds")
    if isinstance(value, int | float) and not isinstance(value, bool):
        if re.fullmatch("0+", number_format):  # an identifier such as 0042
            return f"{value:0{len(number_format)}.0f}"
        return f"{value:.15g}"
    return "" if value is None else str(value)


def _header_index(top: list[list[str]], is_key: IsKey) -> int:
    """The first row with a key heading, or else the first that is too wide to be a title."""
    widths = [len(_filled(cells)) for cells in top]
    widest = max(widths, default=0)
    wide = [index for index, width in enumerate(widths) if 2 * width > widest]
    return next((index for index in wide if any(map(is_key, top[index]))), wide[0] if wide else 0)


def _filled(cells: list[str]) -> list[int]:
    return [index for index, cell in enumerate(cells) if cell.strip()]


def _distinct(header: list[str], width: int) -> list[str]:
    """A column with no heading is given its number, and a repeated heading is numbered."""
    uses = Counter[str]()
    headings = []
    for number, given in enumerate(header + [""] * (width - len(header)), start=1):
        heading = given or f"Column {number}"
        uses[heading.casefold()] += 1
        count = uses[heading.casefold()]
        headings.append(heading if count == 1 else f"{heading} ({count})")
    return headings

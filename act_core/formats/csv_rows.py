"""Rows of CSV that are safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

CSV_ENCODING = "utf-8-sig"  # without the byte-order mark, Excel assumes the system's code page


def csv_row(*cells: str) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_guarded, cells))
    return line.getvalue()


def csv_table(columns: Sequence[str], rows: Iterable[Mapping[str, str]]) -> Iterator[str]:
    """The text of each row as it arrives. Cells that a row lacks are empty."""
    # The header waits for the first row, so that a job that fails at once has written nothing.
    header = csv_row(*columns)
    for row in rows:
        yield header + csv_row(*(row.get(column, "") for column in columns))
        header = ""
    if header:
        yield header


def dcase_table(captions: Iterable[tuple[str, str]]) -> Iterator[str]:
    """A DCASE submission, from file names and their captions."""
    rows = ({"file_name": name, "caption_predicted": caption} for name, caption in captions)
    return csv_table(("file_name", "caption_predicted"), rows)


def yes_or_no(value: bool) -> str:
    return "yes" if value else "no"


def _guarded(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if re.match(r"\s*[=+@-]", cell) else cell

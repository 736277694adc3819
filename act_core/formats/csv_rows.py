"""Rows of CSV that are safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import starmap


def csv_row(*cells: str) -> str:
    # The apostrophe keeps a spreadsheet from running a cell as a formula.
    line = io.StringIO()
    csv.writer(line).writerow(
        f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell for cell in cells
    )
    return line.getvalue()


def dcase_table(captions: Iterable[tuple[str, str]]) -> Iterator[str]:
    """A submission, from file names and their captions."""
    yield csv_row("file_name", "caption_predicted")
    yield from starmap(csv_row, captions)

"""Technical notes as lines of text, and as a table for quality control."""

from collections.abc import Iterable, Iterator

from act_core.formats.csv_rows import csv_table
from act_core.formats.times import clock, timestamp
from act_core.timeline import TechnicalNote, Timeline


def note_line(note: TechnicalNote) -> str:
    """Such as "0:10-0:22  Clipping". A note of under a second has one time, to a tenth."""
    if note.end - note.start < 1:
        return f"{clock(note.start, decimals=1)}  {note.text}"
    return f"{clock(note.start)}-{clock(note.end)}  {note.text}"


def notes_table(timelines: Iterable[Timeline]) -> Iterator[str]:
    """A row for each note."""
    rows = (
        {
            "path": timeline.path or "",
            "start": timestamp(note.start),
            "end": timestamp(note.end),
            "kind": note.kind,
            "note": note.text,
        }
        for timeline in timelines
        for note in timeline.technical_notes
    )
    return csv_table(("path", "start", "end", "kind", "note"), rows)

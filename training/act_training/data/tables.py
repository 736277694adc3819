"""Tables of captions and tags: AudioCaps', Clotho's, ACT's, AudioSet's, DCASE's, our own and the user's."""

import re
from dataclasses import dataclass
from pathlib import Path

from act_core.formats.tables import Row, TableError, read_table, unguarded

_FILE = ("file_name", "filename", "file", "path", "file_path", "fname", "audio", "audio_file", "wav", "name")
_VIDEO = ("youtube_id", "ytid")
_CAPTION = ("caption", "caption_1", "caption_predicted", "captions", "description", "text")
_LABELS = ("positive_labels", "labels", "label", "class", "category", "sound", "tags", "tag", "mids")
_MID = re.compile(r"/[mtg]/\w+")
_SPOILT = "#NAME?"  # what a spreadsheet makes of a name that begins with a dash


@dataclass(frozen=True, slots=True)
class Entry:
    line: int
    names: tuple[str, ...]  # what its audio may be called
    captions: tuple[str, ...]
    labels: tuple[str, ...]
    split: str = ""
    group: str = ""


def read_entries(path: Path) -> list[Entry]:
    entries = []
    # A spreadsheet splits AudioSet's quoted labels, because a space comes before the quotation mark.
    for row in read_table(path, needs=[(*_FILE, *_VIDEO), (*_CAPTION, *_LABELS)], spilling="positive_labels"):
        captions, labels = _captions(row), _labels(row)
        names = _names(row)
        if names:
            entries.append(
                Entry(row.line, names, captions, labels, row.first("split").lower(), row.first("group"))
            )
        elif captions or labels:
            raise TableError(f"{path}, line {row.line}: this row names no file")
    if not entries:
        raise TableError(f"{path}: there are no rows under its header")
    return entries


def _names(row: Row) -> tuple[str, ...]:
    if name := unguarded(row.first(*_FILE)):
        return (name,)
    video = unguarded(row.first(*_VIDEO)).removeprefix("=")
    if not video or video == _SPOILT:
        return (f"{_SPOILT} (a spreadsheet has replaced its id)",) if video else ()
    start = re.sub(r"[.,]\d*$", "", row.first("start_time", "start_seconds"))
    return (f"{video}_{start}", f"Y{video}", video)


def _captions(row: Row) -> tuple[str, ...]:
    cells = row.numbered("caption_predicted") or row.numbered("caption") or [row.first(*_CAPTION)]
    return tuple(unguarded(cell) for cell in cells if cell)


def _labels(row: Row) -> tuple[str, ...]:
    if row.cells.keys() & {"tag_scores", "revision"}:  # our own exports, whose tags are a model's guesses
        return ()
    cell = row.first(*_LABELS)
    # Commas part mids, but not names: AudioSet's own hold them.
    return tuple(_MID.findall(cell) or filter(None, map(str.strip, re.split(r"[|;]", cell))))

"""Tables of captions and tags: AudioCaps', Clotho's, ACT's, AudioSet's, DCASE's, our own and the user's."""

import re
from dataclasses import dataclass
from pathlib import Path

from act_core.formats.tables import Row, TableError, read_table, unguarded

_FILE = ("file_name", "filename", "file", "path", "file_path", "fname", "audio", "audio_file", "wav", "name")
_VIDEO = ("youtube_id", "ytid")
_CAPTION = ("caption", "caption_1", "caption_predicted", "captions", "description", "text")
_LABELS = ("positive_labels", "labels", "label", "class", "category", "sound", "tags", "tag", "mids")
_CLASS_ID = re.compile(r"/[mtg]/\w+")
_FORMULA_ERROR = "#NAME?"  # what a spreadsheet makes of a name that begins with a dash


@dataclass(frozen=True, slots=True)
class Entry:
    line: int
    names: tuple[str, ...]  # what its audio may be called
    captions: tuple[str, ...]
    labels: tuple[str, ...]
    split: str = ""
    group: str = ""
    cat_id: str = ""


def read_entries(path: Path) -> list[Entry]:
    entries = []
    # A spreadsheet splits AudioSet's quoted labels, because a space comes before the quotation mark.
    for row in read_table(path, needs=[(*_FILE, *_VIDEO), (*_CAPTION, *_LABELS)], spilling="positive_labels"):
        captions = _captions(row)
        labels = _labels(row)
        if _FORMULA_ERROR in labels:
            raise TableError(
                f"{path}, line {row.line}: a spreadsheet has replaced its label with {_FORMULA_ERROR}; "
                "type an apostrophe before a label that begins with a dash, as in '-growl"
            )
        names = _names(row)
        if names:
            split = row.first("split").lower()
            entries.append(Entry(row.line, names, captions, labels, split, row.first("group"), _cat_id(row)))
        elif captions or labels:
            raise TableError(f"{path}, line {row.line}: this row names no file")
    if not entries:
        raise TableError(f"{path}: there are no rows under its header")
    return entries


def _names(row: Row) -> tuple[str, ...]:
    if name := unguarded(row.first(*_FILE)):
        return (name,)
    video = unguarded(row.first(*_VIDEO)).removeprefix("=")
    if not video:
        return ()
    if video == _FORMULA_ERROR:
        return (f"{_FORMULA_ERROR} (a spreadsheet has replaced its id)",)
    names = (f"Y{video}", video)
    start_s = _whole_seconds(row.first("start_time", "start_seconds"))
    return (f"{video}_{start_s}", *names) if start_s else names


def _whole_seconds(cell: str) -> str:
    """AudioSet writes 30 as "30.000", and a spreadsheet may write 1200 as "1,200", "1.200" or "1 200"."""
    without_decimals = re.sub(r"[.,](0+|\d{1,2})$", "", cell)
    return re.sub(r"\D", "", without_decimals)


def _captions(row: Row) -> tuple[str, ...]:
    cells = row.numbered("caption_predicted") or row.numbered("caption") or [row.first(*_CAPTION)]
    return tuple(unguarded(cell) for cell in cells if cell)


def _is_export(row: Row) -> bool:
    """The tags and categories in our own exports are a model's guesses."""
    return bool(row.cells.keys() & {"tag_scores", "revision"})


def _cat_id(row: Row) -> str:
    return "" if _is_export(row) else row.first("ucs", "cat_id", "catid")


def _labels(row: Row) -> tuple[str, ...]:
    if _is_export(row):
        return ()
    cell = row.first(*_LABELS)
    if class_ids := _CLASS_ID.findall(cell):
        return tuple(class_ids)
    names = re.split(r"[|;]", cell)  # not at commas, which AudioSet's names contain
    # A spreadsheet may take "-growl" for a formula, and save it as "=-growl".
    return tuple(re.sub("^=-", "-", unguarded(name.strip())) for name in names if name.strip())

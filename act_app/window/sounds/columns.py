"""The columns of the table of sounds: what each shows, and how it sorts."""

from collections.abc import Callable
from enum import IntEnum, auto
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import quote

from act_app.wording import status_of
from act_core.attributes.names import KEY, LOUDNESS_LUFS, TEMPO_BPM, TRUE_PEAK_DB, in_words
from act_core.formats.catalogue import label_of
from act_core.formats.times import clock
from act_core.library.file_info import FileInfo
from act_core.library.record import Record
from act_core.library.search.finder import BY_FIELD
from act_core.text import printable


class Column(IntEnum):
    FILE = 0
    CAPTION = auto()
    LENGTH = auto()
    STATE = auto()
    FAVOURITE = auto()
    CATEGORY = auto()
    FOLDER = auto()
    DESCRIPTION = auto()
    RATE = auto()
    DEPTH = auto()
    CHANNELS = auto()
    LOUDNESS = auto()
    PEAK = auto()
    TEMPO = auto()
    KEY = auto()


class ColumnKind(NamedTuple):
    heading: str
    order: str  # of the library's search
    letters: int  # its width
    text: Callable[[Record], str]
    is_number: bool = False


def field_kind(name: str) -> ColumnKind:
    """A column for each of the catalogue's fields follows those of `Column`."""
    return ColumnKind(label_of(name), f"{BY_FIELD}{name}", 18, lambda record: record.fields.get(name, ""))


def setting_name(section: int, kind: ColumnKind) -> str:
    """One word, without a colon."""
    return (
        Column(section).name.lower() if section < len(Column) else quote(kind.order.replace(":", "=", 1), "=")
    )


def caption_or_error(record: Record) -> str:
    return record.caption or printable(record.error).removeprefix(f"{printable(record.path)}: ")


def whereabouts(record: Record) -> str:
    """The sound's folder. A name such as 3.wav says nothing, so it gets two: "footsteps/dog"."""
    path = PurePath(record.path)
    count = 1 if any(map(str.isalpha, path.stem)) else 2
    return printable("/".join(path.parent.relative_to(path.anchor).parts[-count:]))


def category_tip(record: Record) -> str:
    """Such as "Guns: Shotgun, from the name"."""
    category = record.category
    if not category:
        return ""
    return f"{category.category.title()}: {category.sub_category.title()}, {record.suggestion.reason}"


def _category(record: Record) -> str:
    if not record.category:
        return ""
    return record.category.cat_id + ("" if record.sure_category else "?")


def _length(record: Record) -> str:
    if record.duration is None:
        return ""
    return clock(record.duration, decimals=1 if record.duration < 10 else 0)


def _from_file(text: Callable[[FileInfo], str | int | None]) -> Callable[[Record], str]:
    return lambda record: str(text(record.file_info or FileInfo()) or "")


def _attribute(name: str) -> Callable[[Record], str]:
    return lambda record: in_words(record.attributes).get(name, "")


KINDS = {
    Column.FAVOURITE: ColumnKind(
        "Favourite", "favourite", 4, lambda record: "★" if record.edits.favourite else "☆"
    ),
    Column.FILE: ColumnKind("File", "name", 17, lambda record: record.name),
    Column.CAPTION: ColumnKind("Caption", "caption", 26, caption_or_error),
    Column.CATEGORY: ColumnKind("Category", "category", 13, _category),
    Column.LENGTH: ColumnKind("Length", "duration", 9, _length, is_number=True),
    Column.STATE: ColumnKind("State", "certainty", 11, status_of),
    Column.FOLDER: ColumnKind("Folder", "folder", 15, lambda one: printable(PurePath(one.path).parent.name)),
    Column.DESCRIPTION: ColumnKind(
        "File's description", "description", 26, _from_file(lambda one: one.description)
    ),
    Column.RATE: ColumnKind(
        "Rate",
        "rate",
        10,
        _from_file(lambda one: one.rate_hz and f"{one.rate_hz / 1000:g} kHz"),
        is_number=True,
    ),
    Column.DEPTH: ColumnKind(
        "Depth", "depth", 8, _from_file(lambda one: one.bits and f"{one.bits}-bit"), is_number=True
    ),
    Column.CHANNELS: ColumnKind(
        "Channels", "channels", 11, _from_file(lambda one: one.channels), is_number=True
    ),
    Column.LOUDNESS: ColumnKind("Loudness", "loudness", 12, _attribute(LOUDNESS_LUFS), is_number=True),
    Column.PEAK: ColumnKind("True peak", "peak", 12, _attribute(TRUE_PEAK_DB), is_number=True),
    Column.TEMPO: ColumnKind("Tempo", "tempo", 10, _attribute(TEMPO_BPM), is_number=True),
    Column.KEY: ColumnKind("Key", "key", 10, _attribute(KEY)),
}

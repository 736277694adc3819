"""Read each file's format and text into the library, in a child process that a damaged file may crash."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from itertools import islice
from typing import Any

from act_core.audio.files.isolation import Emit, isolated
from act_core.errors import AudioError, MetadataError
from act_core.formats import catalogue
from act_core.library.file_info import FileInfo
from act_core.library.records import Records
from act_core.library.write_journal import WriteHistory, WriteJournal
from act_core.text import one_line

CHUNK = 50
MAX_CHARACTERS = 2_000  # of one kind of text
_TITLE = re.compile(
    r"INFO INAM|ID3 TIT2|(ID3v1|APE|Vorbis|(ID3 )?XMP) title|MP4 ©nam|AIFF NAME", re.IGNORECASE
)
# Where files state each field of the catalogue. The first kind of place that has any text is used.
_CATALOGUE = {
    catalogue.IDENTIFIER: ("bext OriginatorReference", r"(Vorbis |APE |ID3 TXXX:)(IDENTIFIER|CATALOGNUMBER)"),
    catalogue.TITLE: (_TITLE.pattern,),
    catalogue.DATE: (
        r"INFO ICRD|ID3 TDRC|(Vorbis|APE) DATE|MP4 ©day",
        r"ID3 TYER|(ID3v1|APE) Year",
        "bext OriginationDate",
    ),
    catalogue.PLACE: (
        r"(Vorbis |APE |ID3 TXXX:|iXML (USER|ASWG)/)(REC)?LOCATION|iXML LOCATION/LOCATION_NAME",
    ),
    catalogue.PEOPLE: (r"INFO IART|ID3 TPE1|(ID3v1|APE|Vorbis) (ARTIST|PERFORMER)|MP4 ©ART|AIFF AUTH",),
    catalogue.RIGHTS: (r"INFO ICOP|ID3 TCOP|(APE|Vorbis) (COPYRIGHT|LICENSE)|MP4 cprt|AIFF \(c\) ?",),
}
_BITS = {"FLOAT": 32, "DOUBLE": 64, "PCM_S8": 8, "PCM_U8": 8, "PCM_16": 16, "PCM_24": 24, "PCM_32": 32}


def read_files(records: Records, checkpoint: Callable[[], object] = lambda: None) -> bool:
    """Read those that are new or have changed. Gives whether there were any."""
    database = records.database
    journal = WriteJournal(database)
    unread = "file_info IS NULL AND presence = 'here' AND NOT removed"
    rows = database.rows(f"SELECT id, path FROM sounds WHERE {unread}")
    remaining = iter(rows)
    while chunk := list(islice(remaining, CHUNK)):
        found = []
        for sound, path in chunk:
            checkpoint()
            found.append((sound, path, _read_isolated(os.fsdecode(path), journal.history(sound))))
        with database.transaction(durable=False):
            for sound, path, info in found:
                update = (
                    f"UPDATE sounds SET file_info = ? WHERE id = ? AND path = ? AND {unread} RETURNING id"
                )
                if info and database.rows(update, info.to_json(), sound, path):
                    records.index(sound)
    return bool(rows)


def _read_isolated(path: str, history: WriteHistory) -> FileInfo | None:
    """None if the file has gone. Why one cannot be read is reported when it is captioned."""
    with suppress(AudioError), closing(isolated(_send, path, history)) as items:
        [info] = items
        assert isinstance(info, FileInfo)
        return info
    return FileInfo() if os.path.lexists(path) else None


def _send(emit: Emit, path: str, history: WriteHistory) -> None:
    import soundfile  # these are loaded only in the child

    from act_core.audio.files.opening import open_file

    if not os.path.isfile(path):  # noqa: PTH113
        raise AudioError(f"{path}: it is not a file")  # opening a pipe would wait for ever
    text = text_in(path, history)
    try:
        with open(path, "rb") as file, soundfile.SoundFile(file) as header:  # noqa: PTH123
            emit(FileInfo(header.samplerate, _BITS.get(header.subtype), header.channels, **text))
    except (soundfile.SoundFileError, TypeError):  # TypeError: ".raw", which gives no rate
        with open_file(path, track=1) as stream:
            emit(FileInfo(stream.rate_hz, None, stream.channels, **text))


def text_in(path: str, history: WriteHistory) -> dict[str, Any]:
    """The text fields of its `FileInfo`."""
    from act_core.library.field_planner import fields_written_by_app, users_ucs_fields
    from act_core.metadata.fields import Role, role_of
    from act_core.metadata.rewrite import read_metadata

    try:
        file = read_metadata(path)
    except MetadataError:
        return {}
    ours = fields_written_by_app(file, history)
    theirs = {name: text for name, text in file.fields.items() if name not in ours}
    ucs = users_ucs_fields(file, history)
    description = _joined(text for name, text in theirs.items() if role_of(name) is Role.DESCRIPTION)
    return {
        "description": description,
        "fields": _catalogue_fields(theirs) | ({catalogue.NOTES: description} if description else {}),
        "keywords": _joined(text for name, text in theirs.items() if role_of(name) is Role.KEYWORDS),
        "title": _joined(text for name, text in theirs.items() if _TITLE.fullmatch(name)),
        "cat_id": ucs.category.cat_id if ucs else "",
        "fx_name": _joined(text for name, text in theirs.items() if role_of(name) is Role.FX_NAME),
    }


def _catalogue_fields(texts: Mapping[str, str]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for field, places in _CATALOGUE.items():
        for place in places:
            found = (text for name, text in texts.items() if re.fullmatch(place, name, re.IGNORECASE))
            if text := _joined(text.replace("\0", "; ") for text in found):
                fields.setdefault(field, text)
    return fields


def _joined(texts: Iterable[str]) -> str:
    """Programs write one text into several fields, some of which cut it short."""
    kept: list[str] = []
    for text in sorted((one_line(text[:MAX_CHARACTERS]) for text in texts), key=len, reverse=True):
        if text and not any(text in longer for longer in kept):
            kept.append(text)
    return "; ".join(kept)[:MAX_CHARACTERS]

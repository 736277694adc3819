"""What the search index holds of a sound."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from act_core.attributes.names import LOUDNESS_LUFS, TRUE_PEAK_DB, in_words
from act_core.formats.ucs_words import explanation_words
from act_core.library.database import Database
from act_core.library.keywords import SEPARATOR, with_ancestors
from act_core.library.record import Record
from act_core.ontology import Category, find_category
from act_core.text import one_line
from act_core.timeline import Segment, Speech, SpokenWord

MAX_FOLDERS = 4  # those further up say where a library is kept, and not what is in it
MIN_CATEGORY_SCORE = 0.25


class SoundText(NamedTuple):
    """A row of the table `words`. A ranked query reads every column, and an exact one only some."""

    caption: str = ""
    tags: str = ""
    speech: str = ""
    name: str = ""
    folders: str = ""
    metadata: str = ""
    attributes: str = ""
    category: str = ""
    heard: str = ""  # the categories that the audio alone suggests
    explanation: str = ""  # the UCS list's words for its category
    technical: str = ""  # its technical notes
    catalogue: str = ""  # the fields that a person filled


COLUMNS = ", ".join(SoundText._fields)


def index_sound(database: Database, record: Record, stored: Mapping[str, Any]) -> None:
    """`stored` holds the fields of the sound's stages."""
    text = _text_of(record, stored)
    places = ", ".join("?" * len(text))
    database.rows(f"INSERT OR REPLACE INTO words (rowid, {COLUMNS}) VALUES (?, {places})", record.id, *text)
    database.rows("INSERT OR REPLACE INTO index_changes (sound) VALUES (?)", record.id)


def name_words(path: str) -> str:
    """The file's name, and again split at capitals and digits, so that "bark" finds DogBark01.wav."""
    name = one_line(PurePath(path).name)
    split = "".join(
        f"{letter} " if _is_word_boundary(letter, following) else letter
        for letter, following in pairwise(f"{name} ")
    )
    return name if split.split() == name.split() else name + SEPARATOR + split


def _text_of(record: Record, stored: Mapping[str, Any]) -> SoundText:
    segments = [segment["caption"] for segment in stored.get("segments", ())]
    if record.edits.segments is not None:
        segments = [segment.caption for segment in record.edits.segments]
    elif len(segments) == 1:  # it only repeats the model's caption, which a person may have corrected
        segments = []
    parts = [
        part.caption for part in record.parts_of(tuple(Segment(**one) for one in stored.get("parts", ())))
    ]
    attributes = in_words(stored.get("attributes", {}))
    heard = [one["cat_id"] for one in stored.get("categories", ()) if one["score"] >= MIN_CATEGORY_SCORE]
    category = record.category
    speech = tuple(Speech(**line) for line in stored.get("speech", ()))
    if record.edits.transcript:
        speech = record.edits.transcript.applied_to(
            speech, [SpokenWord(*row) for row in stored.get("words", ())]
        )
    return SoundText(
        caption=_joined([record.caption, *parts, *segments]),
        tags=with_ancestors(record.tags),
        speech=" ".join(line.text for line in speech),
        name=name_words(record.path),
        folders=_joined(map(name_words, _folders(record.path))),
        metadata=_joined(record.file_info.texts if record.file_info else ()),
        attributes=_joined(
            phrase for name, phrase in attributes.items() if name not in (LOUDNESS_LUFS, TRUE_PEAK_DB)
        ),
        category=_category_words(category) if category else "",
        heard=_joined(map(_category_words, filter(None, map(find_category, heard)))),
        explanation=" ".join(explanation_words(category)) if category else "",
        technical=_joined(note["text"] for note in stored.get("technical_notes", ())),
        catalogue=_joined((record.edits.fields or {}).values()),
    )


def _folders(path: str) -> tuple[str, ...]:
    """Without the user's home, or "home" would find every sound."""
    folder = PurePath(path).parent
    top = Path.home() if folder.is_relative_to(Path.home()) else folder.anchor
    return folder.relative_to(top).parts[-MAX_FOLDERS:]


def _category_words(category: Category) -> str:
    return f"{category.cat_id} {category.category} {category.sub_category}"


def _joined(texts: Iterable[str]) -> str:
    return SEPARATOR.join(dict.fromkeys(texts))


def _is_word_boundary(before: str, after: str) -> bool:
    return (before.islower() and after.isupper()) or before.isdigit() != after.isdigit()

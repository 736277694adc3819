"""A library's records as one file, as a file each in a folder, or as sidecars."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from act_core.errors import CaptionerError, LibraryError
from act_core.formats import results
from act_core.formats.csv_rows import csv_row, dcase_table
from act_core.formats.results import encoding_of
from act_core.library import archives
from act_core.library.archives import Entry
from act_core.library.corrections import fields_of, revision_of
from act_core.library.files import digest_of
from act_core.library.record import Record
from act_core.library.records import Records
from act_core.library.ucs_renamer import suggested_name
from act_core.options import EXPORTS, TIMED_EXPORTS
from act_core.output import save_text
from act_core.timeline import Timeline

COLUMNS = (
    "path",
    "caption",
    "tags",
    "reviewed",
    "duration",
    "uncertain",
    "confidence",
    "ucs_category",
    "ucs_name",
    "caption_by",
    "model",
    "captioned_at",
    "state",
    "error",
    "id",
    "revision",
)


def to_dict(record: Record, timeline: Timeline | None) -> dict[str, Any]:
    """What `caption --format json` prints, and what the library adds to it."""
    fields = timeline.to_dict() if timeline else {"path": record.path, "caption": record.caption}
    if record.error:
        fields["error"] = record.error
    return fields | {
        "id": record.id,
        "state": record.state,
        "presence": record.presence,
        "keywords": list(record.tags),
        "reviewed": record.reviewed,
        "caption_by": record.caption_by,
        "settings": record.settings,
        "captioned_at": record.captioned_at,
        "ucs": record.category and {**vars(record.category), "name": suggested_name(record)},
    }


class Exports:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._database = records.database

    def render(self, ids: Sequence[int], format_name: str, *, single: bool = False) -> Iterator[str]:
        if format_name not in EXPORTS:
            raise LibraryError(f"format must be one of {', '.join(EXPORTS)}, not {format_name}")
        if format_name in TIMED_EXPORTS and len(ids) > 1:
            raise LibraryError(
                f"{format_name} needs a file for each recording: name a folder, or ask for sidecars"
            )
        records = self._records.each(ids)
        entries: Iterable[Entry] = ((record, self._records.timeline(record)) for record in records)
        match format_name:
            case "csv":
                return _csv(records)
            case "dcase":
                return dcase_table((record.name, record.caption) for record in records if record.caption)
            case "json":
                return (json.dumps(to_dict(*entry)) + "\n" for entry in entries)
            case "pbcore":
                return archives.pbcore(entries, single=single)
            case "dublin-core":
                return archives.dublin_core(entries, single=single)
        return results.render((timeline for _, timeline in entries if timeline), format_name)

    def save(self, ids: Sequence[int], format_name: str, output: Path) -> Iterator[str | None]:
        """Gives, for each file written, None or why it was not. A folder gets a file for each recording."""
        if output.is_dir() or (format_name in TIMED_EXPORTS and len(ids) > 1 and not output.suffix):
            yield from self.save_each(ids, format_name, output)
        else:
            save_text(self.render(ids, format_name), output, encoding=encoding_of(format_name))
            yield None

    def save_each(self, ids: Sequence[int], format_name: str, folder: Path | None) -> Iterator[str | None]:
        """Write a file per recording, in `folder` or beside it. Only unchanged exports are replaced."""
        used: set[str] = set()
        suffix = EXPORTS.get(format_name, "")
        for record in (record for record in self._records.each(ids) if record.caption):
            audio = Path(record.path)
            text = "".join(self.render([record.id], format_name, single=True))
            names = (audio.stem, audio.name, f"{audio.stem} ({record.id})")
            choices = ((folder or audio.parent) / f"{name}{suffix}" for name in names)
            target = next(path for path in choices if str(path).casefold() not in used)
            used.add(str(target).casefold())
            try:
                self._save_ours(text, target, encoding_of(format_name), make_folder=folder is not None)
            except LibraryError:
                raise
            except CaptionerError as error:
                yield str(error)
            else:
                yield None

    def _save_ours(self, text: str, target: Path, encoding: str, *, make_folder: bool) -> None:
        digest = hashlib.sha256(text.encode(encoding, "backslashreplace")).digest()
        key = os.fsencode(target.absolute())
        ours = self._database.value("SELECT digest FROM sidecars WHERE path = ?", key)
        if os.path.lexists(target) and digest_of(str(target)) not in {digest, ours or digest}:
            raise CaptionerError(f"{target}: someone else wrote or changed this file, so it was not replaced")
        save_text([text], target, encoding=encoding, make_folder=make_folder)
        with self._database.transaction(durable=False):
            self._database.rows("INSERT OR REPLACE INTO sidecars (path, digest) VALUES (?, ?)", key, digest)


def _csv(records: Iterable[Record]) -> Iterator[str]:
    yield csv_row(*COLUMNS)
    for record in records:
        fields = fields_of(record)
        category = record.category
        author = record.caption_by or "a person"
        yield csv_row(
            record.path,
            fields["caption"],
            fields["tags"],
            fields["reviewed"],
            _decimal(record.duration),
            "yes" if record.uncertain else "no",
            _decimal(record.confidence),
            category.cat_id if category else "",
            suggested_name(record) or "",
            author if record.caption else "",
            record.model,
            record.captioned_at,
            record.state,
            record.error,
            str(record.id),
            revision_of(fields),
        )


def _decimal(number: float | None) -> str:
    return "" if number is None else f"{number:.3f}"

"""Export a library's records as one file, as a file each in a folder, or as sidecars."""

import json
import os
import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from act_core.errors import LibraryError
from act_core.library.database import Database
from act_core.library.export_entry import ExportEntry
from act_core.library.export_files import ExportFiles, Receipt, SaveOutcome
from act_core.library.export_formats import EXPORT_FORMATS, ExportFormat
from act_core.library.files import StrPath, canonical
from act_core.library.record import Record
from act_core.library.records import AMONG, Records
from act_core.library.tree import Tree
from act_core.output import OutputError, fitted_name, save_rows
from act_core.text import printable


class Exports:
    def __init__(self, records: Records) -> None:
        self._records = records

    def render(self, ids: Sequence[int], format_name: str, *, include_unsure: bool = False) -> Iterator[str]:
        """The text of one file that holds all of these sounds."""
        export_format = _format_named(format_name)
        entries = self._entries(ids, include_unsure)
        if export_format.render_many:
            return export_format.render_many(entries)
        if len(ids) > 1:
            raise LibraryError(
                f"{format_name} needs a file for each recording: name a folder, or ask for sidecars"
            )
        captioned = [entry for entry in entries if export_format.covers(entry.record)]
        if not captioned:  # an empty file must not replace the one that the user named
            raise LibraryError("there are no captioned sounds to export")
        return map(export_format.render_one, captioned)

    def save(
        self, ids: Sequence[int], format_name: str, output: StrPath | None, *, include_unsure: bool = False
    ) -> list[str]:
        """Export to a file or a folder, or with no `output` as sidecars.

        Returns a message for each recording whose own file could not be written.
        """
        export_format = _format_named(format_name)
        if output is None:
            return self._save_each(ids, export_format, None, include_unsure)
        if not os.fspath(output):
            raise LibraryError("the path to export to is empty")
        path = Path(output)
        needs_folder = export_format.render_many is None and len(ids) > 1 and not path.suffix
        if needs_folder or os.path.isdir(path) or os.fspath(output).endswith(("/", os.sep)):  # noqa: PTH112
            return self._save_each(ids, export_format, path, include_unsure)
        rows = self.render(ids, format_name, include_unsure=include_unsure)
        save_rows(rows, path, encoding=export_format.encoding)
        return []

    def count_with_guesses(self, ids: Sequence[int], format_name: str) -> int:
        """How many of these sounds have an unsure guess that the format leaves out by default."""
        export_format = _format_named(format_name)
        if not export_format.omits_unsure:
            return 0
        pairs = zip(self._entries(ids, False), self._entries(ids, True), strict=False)
        return sum(export_format.render_one(sure) != export_format.render_one(whole) for sure, whole in pairs)

    def _entries(self, ids: Sequence[int], include_unsure: bool) -> Iterator[ExportEntry]:
        tree = Tree(self._records.database, self._paths(AMONG, ids))
        for record in self._records.each(ids):
            yield ExportEntry(record, self._records, tree, include_unsure=include_unsure)

    def _paths(self, condition: str, ids: Sequence[int]) -> list[str]:
        query = f"SELECT path FROM sounds WHERE {condition}"
        return [os.fsdecode(path) for (path,) in self._records.database.rows(query, json.dumps(list(ids)))]

    def _subfolders(self, ids: Sequence[int]) -> dict[str, PurePosixPath]:
        """Each recording's folder, below the one that holds them all.

        That one holds their namesakes too, so tapes that are exported one at a time stay apart.
        """
        namesakes = f"(removed = 0 AND name IN (SELECT name FROM sounds WHERE {AMONG}))"
        paths = [*self._paths(AMONG, ids), *self._paths(namesakes, ids)]
        tree = Tree(self._records.database, paths)
        folders = {path: tree.distinct(path).parent for path in paths}
        shared = posixpath.commonpath(list(folders.values())) if folders else ""
        return {path: folder.relative_to(shared) for path, folder in folders.items()}

    def _save_each(
        self, ids: Sequence[int], export_format: ExportFormat, folder: Path | None, include_unsure: bool
    ) -> list[str]:
        subfolders = self._subfolders(ids) if folder else {}
        files = ExportFiles(_LibraryReceipts(self._records.database), export_format.encoding)
        errors = []
        for entry in self._entries(ids, include_unsure):
            if export_format.covers(entry.record):
                target = folder and folder / subfolders.get(entry.record.path, "")
                try:
                    _save_one(entry, export_format, target, files)
                except OutputError as error:
                    errors.append(str(error))
        return errors


def _format_named(name: str) -> ExportFormat:
    if name not in EXPORT_FORMATS:
        raise LibraryError(f"format must be one of {', '.join(EXPORT_FORMATS)}, not {name}")
    return EXPORT_FORMATS[name]


def _save_one(
    entry: ExportEntry, export_format: ExportFormat, folder: Path | None, files: ExportFiles
) -> None:
    record = entry.record
    text = export_format.render_one(entry)
    for name in _file_names(record, export_format.suffix):
        path = (folder or Path(record.path).parent) / name
        outcome = files.save(text, path, str(record.id), make_folder=folder is not None)
        if outcome is SaveOutcome.SAVED:
            return
        if outcome is SaveOutcome.FOREIGN:
            raise OutputError(f"{path}: someone else wrote or changed this file, so it was not replaced")
    raise OutputError(f"{path}: this is another recording's export, so it was not replaced")


def _file_names(record: Record, suffix: str) -> list[str]:
    """The usual name of a recording's export, and then those for when other recordings share it."""
    audio = Path(record.path)
    return [
        fitted_name(audio.stem, suffix),
        fitted_name(audio.stem, audio.suffix + suffix),
        fitted_name(audio.stem, f" ({record.id}){suffix}"),
    ]


class _LibraryReceipts:
    """Keeps receipts in the library, by the sound's id, so that they outlast a renaming."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, path: Path) -> Receipt | None:
        for spelling in (canonical(path), path.absolute()):  # version 1 stored the second
            query = "SELECT sound, digest FROM sidecars WHERE path = ?"
            for sound, digest in self._database.rows(query, os.fsencode(spelling)):
                owner = sound or self._only_sound_named_like(path)
                return Receipt(None if owner is None else str(owner), digest)
        return None

    def put(self, path: Path, receipt: Receipt) -> None:
        with self._database.transaction(durable=False):
            self._database.rows(
                "INSERT OR REPLACE INTO sidecars (path, sound, digest) VALUES (?, ?, ?)",
                os.fsencode(canonical(path)),
                receipt.recording,
                receipt.digest,
            )

    def _only_sound_named_like(self, path: Path) -> int | None:
        """Version 1 did not record whose export a file is, so only its name can tell."""
        suffixes = [known.suffix for known in EXPORT_FORMATS.values() if path.name.endswith(known.suffix)]
        stem = path.name.removesuffix(max(suffixes, key=len))
        # "/" follows "." in ASCII, so this range holds the stem alone and with any extension.
        rows = self._database.rows(
            "SELECT id, path FROM sounds WHERE removed = 0 AND name >= ? AND name < ?",
            printable(stem),
            printable(f"{stem}/"),
        )
        recordings = {sound: Path(os.fsdecode(stored)) for sound, stored in rows}
        named = [sound for sound, audio in recordings.items() if stem in (audio.stem, audio.name)]
        beside = [sound for sound in named if recordings[sound].parent == path.parent]
        candidates: list[int] = beside or named
        return candidates[0] if len(candidates) == 1 else None

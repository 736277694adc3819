"""The library's front door. docs/python.md lists what of it is public."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Self

from act_core.library.batch import BatchProgress, Queue
from act_core.library.corrections import Corrections
from act_core.library.database import Database, restore
from act_core.library.edits import Edits
from act_core.library.exports import Exports
from act_core.library.files import StrPath, canonical, under
from act_core.library.permissions import Permissions
from act_core.library.record import Record, State
from act_core.library.records import AMONG, Records
from act_core.library.scanning import Scan, Scanner
from act_core.library.search.finder import Search
from act_core.library.ucs_renamer import UcsRenamer
from act_core.options import Options, Style
from act_core.paths import home
from act_core.timeline import Timeline

if TYPE_CHECKING:
    from act_core.captioner import Captioner
    from act_core.library.metadata_writer import MetadataWriter


def default_library() -> Path:
    return home() / "library.db"


class Library:
    """Any number of threads and processes may use one at once."""

    def __init__(self, path: StrPath | None = None) -> None:
        self.path = Path(path).expanduser().absolute() if path else default_library()
        self.database = Database(self.path)
        self.records, self.permissions = Records(self.database), Permissions(self.database)
        self.queue, self.finder, self.edits = Queue(self.records), Search(self.records), Edits(self.records)
        self.corrections, self.exports = Corrections(self.records, self.edits), Exports(self.records)
        self.naming = UcsRenamer(self.records, self.permissions)

    @cached_property
    def embedding(self) -> "MetadataWriter":
        from act_core.library.metadata_writer import (
            MetadataWriter,  # FFmpeg is slow to load, and a search needs none
        )

        return MetadataWriter(self.records, self.permissions)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def add(self, *paths: StrPath, report: Callable[[Scan], object] = lambda _: None) -> Scan:
        """Files, and the recordings under folders. With none, every folder that was added before."""
        scanner = Scanner(self.records, report)
        return scanner.add(paths) if paths else scanner.refresh()

    def remove(self, ids: Iterable[int]) -> None:
        """From the library only. The files stay, and so do their edits, for when they are added again."""
        with self.database.transaction():
            self.database.rows(f"UPDATE sounds SET removed = 1 WHERE {AMONG}", json.dumps(list(ids)))

    def caption(
        self,
        captioner: "Captioner",
        ids: Iterable[int] | None = None,
        *,
        again: bool = False,
        beam_size: int = Options.beam_size,
        max_words: int = Options.max_words,
        style: Style = Options.style,
        speech: bool = False,
        speech_model: str | None = None,
        language: str | None = None,
        translate: bool = False,
        report: Callable[[Record, BatchProgress], object] = lambda *_: None,
    ) -> BatchProgress:
        """Caption those that have yet to be; or with `again`, all. Raising from `report` stops it."""
        options = Options(
            beam_size, max_words, Options.top_tags, style, speech, speech_model, language, translate
        )
        ids = self.finder.ids() if ids is None else list(ids)
        self.queue.again(ids, only=State if again else [State.CANCELLED])
        waiting = self.queue.waiting(ids)
        batch = BatchProgress(len(waiting), self.queue.bytes_of(waiting))
        with closing(self.queue.caption(self.queue.turns(waiting), captioner, options)) as records:
            for record in records:
                batch.count(record)
                report(record, batch)
        return batch

    def ids(self, query: str = "", *, order: str = "added") -> list[int]:
        return self.finder.ids(query, order=order)

    def ids_at(self, path: StrPath) -> list[int]:
        """A file's, or those under a folder."""
        path = canonical(path)
        query = (
            "SELECT id FROM sounds WHERE NOT removed AND (path = ? OR (path > ? AND path < ?)) ORDER BY id"
        )
        return [sound for (sound,) in self.database.rows(query, os.fsencode(path), *under(path))]

    def search(self, query: str = "", *, order: str = "added") -> Iterator[Record]:
        return self.records.each(self.ids(query, order=order))

    def like(self, sound: int, count: int = 20) -> list[Record]:
        return list(self.records.each(self.finder.like(sound, count + 1)[1:]))

    def timeline(self, sound: int) -> Timeline | None:
        return self.records.timeline(self.records[sound])

    def export(self, ids: Sequence[int], format: str, output: StrPath | None) -> list[str]:
        """With no `output`, as sidecars. Gives a message for each file that could not be written."""
        outcomes = (
            self.exports.save(ids, format, Path(output))
            if output
            else self.exports.save_each(ids, format, None)
        )
        return list(filter(None, outcomes))

    def back_up(self, file: StrPath) -> None:
        self.database.back_up(Path(file))

    @staticmethod
    def restore(backup: StrPath, path: StrPath | None = None) -> Path | None:
        """Gives the file in which what was there is kept."""
        return restore(Path(path) if path else default_library(), Path(backup))

"""The `Library` class, which joins the library's parts. docs/python.md lists what is public."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Self

from act_core.errors import CaptionerError, ModelError
from act_core.library.batch import BatchProgress
from act_core.library.categories.filing import Categories
from act_core.library.corrections import Corrections
from act_core.library.database import Database, restore
from act_core.library.edits import Edits
from act_core.library.exports import Exports
from act_core.library.file_reader import read_files
from act_core.library.files import StrPath, absolute_if_folder, canonical, under
from act_core.library.fixity import Fixity
from act_core.library.folders import Folders
from act_core.library.jobs import JobQueue, JobSettings, Owner
from act_core.library.merging import Merge, merge
from act_core.library.permissions import Permissions
from act_core.library.record import Record, State
from act_core.library.records import Records
from act_core.library.runner import JobRunner, RunObserver
from act_core.library.scanning import Scan, Scanner
from act_core.library.search.example import Example
from act_core.library.search.finder import SoundFinder
from act_core.library.search.hits import Hit
from act_core.library.shelves import Shelves
from act_core.library.ucs_renamer import UcsRenamer
from act_core.library.versions import FormerVersion
from act_core.model_store.whispers import find_whisper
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
        self.records = Records(self.database)
        self.permissions = Permissions(self.database)
        self.queue = JobQueue(self.records)
        self.finder = SoundFinder(self.records)
        self.categories = Categories(self.records, self.finder)
        self.shelves = Shelves(self.database)
        self.edits = Edits(self.records, self.categories)
        self.corrections = Corrections(self.records, self.edits)
        self.fixity = Fixity(self.records)
        self.folders = Folders(self.records, self.edits, self.permissions)
        self.exports = Exports(self.records)
        self.naming = UcsRenamer(self.records, self.permissions)
        self._only_added: set[int] = set()  # by this object, and not yet passed to `caption`

    @cached_property
    def embedding(self) -> "MetadataWriter":
        # FFmpeg is slow to load, and a search does not need it.
        from act_core.library.metadata_writer import MetadataWriter

        return MetadataWriter(self.records, self.permissions)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def add(
        self,
        *paths: StrPath,
        report: Callable[[Scan], object] = lambda _: None,
        queue_with: JobSettings | None = None,
        read: bool = True,
    ) -> Scan:
        """Add files, and the recordings under folders. With no paths, scan every folder added before.

        With `queue_with`, a sound that needs captioning gets its job in the transaction that adds it.
        With `read` off, the files' own text and formats wait for a call of `read_files`.
        """

        def on_found(ids: list[int]) -> None:
            unqueued = self.queue.unqueued(ids)
            if queue_with is None:
                self._only_added.update(unqueued)
            else:
                self.queue.add(unqueued, queue_with)

        scanner = Scanner(self.records, report, on_found)
        scan = scanner.add(paths) if paths else scanner.refresh()
        if read:
            read_files(self.records, lambda: report(scan))
            self.categories.refresh()
        return scan

    def remove(self, ids: Iterable[int]) -> None:
        """From the library, but not from the disk. `edits.undo` brings them back."""
        self.edits.remove(ids)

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
        speech_model: StrPath | None = None,
        language: str | None = None,
        translate: bool = False,
        speakers: bool = False,
        speaker_count: int | None = None,
        terms: str | None = None,
        track: int | None = None,
        report: Callable[[Record, BatchProgress], object] = lambda *_: None,
    ) -> BatchProgress:
        """Caption the sounds that are not captioned yet, or with `again`, all. Raising from `report` stops.

        A job that the window or the command line queued keeps the options that are not given here.
        """
        options = Options(
            beam_size=beam_size,
            max_words=max_words,
            style=style,
            speech=speech,
            speech_model=None if speech_model is None else absolute_if_folder(speech_model),
            language=language,
            translate=translate,
            speakers=speakers,
            speaker_count=speaker_count,
            terms=terms,
            track=track,
        )
        settings = JobSettings(Owner.PYTHON, captioner.choice, options)
        ids = self.finder.ids() if ids is None else list(ids)
        replaced = ids if again else self._taken_since_added(ids, captioner.name, options)
        self._enqueue(ids, settings, replaced=replaced)

        def load(wanted: JobSettings) -> "Captioner":
            if wanted.model != captioner.choice:
                raise ModelError("another program has given these jobs another model")
            if wanted.options.speech and wanted.options.speech_model != options.speech_model:
                find_whisper(wanted.options.speech_model, fetch=False)  # the caller asked for no download
            return captioner

        batch = JobRunner(self.queue, self.records).run(load, _Reporter(settings, report), among=ids)
        self.fixity.record_new(ids)
        self.finder.listen_with_clap()
        self.categories.refresh()
        return batch

    def _enqueue(self, ids: list[int], settings: JobSettings, *, replaced: list[int]) -> None:
        defaults = asdict(Options())
        given = {name: value for name, value in asdict(settings.options).items() if value != defaults[name]}
        with self.database.transaction():
            self.queue.add(replaced, settings, states=State, replacing=tuple(Owner))
            self.queue.add(ids, settings, states=[State.WAITING, State.CANCELLED], replacing=[Owner.PYTHON])
            self.queue.amend(ids, asdict(settings.model) | given, Owner.PYTHON)
        self._only_added.difference_update(ids)

    def _taken_since_added(self, ids: list[int], model: str, options: Options) -> list[int]:
        """Those that this object added, and that a window then took with its own settings.

        A window takes the sounds that have no job when it starts or rescans, which may be just after `add`.
        """
        added = self._only_added.intersection(ids)
        taken = []
        for settings, sounds in self.queue.waiting(added).items():
            if settings.owner is Owner.WINDOW:
                taken += sounds
        wanted = asdict(options).items()
        for record in self.records.each(added):
            is_as_wanted = record.model == model and wanted <= record.settings.items()
            if record.state is State.DONE and not is_as_wanted:
                taken.append(record.id)
        return taken

    def ids(self, query: str = "", *, order: str = "added") -> list[int]:
        return self.finder.ids(query, order=order)

    def ids_at(self, path: StrPath) -> list[int]:
        """The id of a file, or the ids of the files under a folder."""
        path = canonical(path)
        query = (
            "SELECT id FROM sounds WHERE NOT removed AND (path = ? OR (path > ? AND path < ?)) ORDER BY id"
        )
        return [sound for (sound,) in self.database.rows(query, os.fsencode(path), *under(path))]

    def search(self, query: str = "", *, order: str = "added") -> Iterator[Record]:
        return self.records.each(self.ids(query, order=order))

    def like(self, sound: int, count: int = 20) -> list[Record]:
        return [hit.record for hit in self.hits_like(sound, count)]

    def hits(self, query: str) -> Iterator[Hit]:
        """As `search` by relevance, with why and where each sound matched."""
        found = self.finder.search(query)
        return map(found.explained, self.records.each(found.ids))

    def hits_like(self, sound: int | Timeline, count: int = 20, *, query: str = "") -> list[Hit]:
        """The sounds most like one of the library's, or like any audio that a `Captioner` has captioned."""
        example = Example.of(sound) if isinstance(sound, Timeline) else self.finder.example(sound)
        found = self.finder.like(example, count, query)
        return [found.explained(record) for record in self.records.each(found.ids) if record.id != sound]

    def former_versions(self, sound: int) -> list[FormerVersion]:
        """The checksums that the sound's file had before it changed, oldest first."""
        return self.records.versions.of(sound)

    def timeline(self, sound: int) -> Timeline | None:
        return self.records.timeline(self.records[sound])

    def export(
        self, ids: Sequence[int], format: str, output: StrPath | None, *, include_unsure: bool = False
    ) -> list[str]:
        """Export to a file or a folder, or as sidecars. Returns a message for each file that failed."""
        return self.exports.save(ids, format, output, include_unsure=include_unsure)

    def merge(self, other: StrPath, checkpoint: Callable[[], object] = lambda: None) -> Merge:
        """Take in another library's sounds and edits. Where the two differ, this one's edits stay."""
        return merge(self.records, self.edits, Path(other).expanduser(), checkpoint)

    def back_up(self, file: StrPath) -> None:
        self.database.back_up(Path(file))

    @staticmethod
    def restore(backup: StrPath, path: StrPath | None = None) -> Path | None:
        """Replace a library with a backup. Gives the file in which the replaced library is kept."""
        return restore(Path(path) if path else default_library(), Path(backup))


class _Reporter(RunObserver):
    """Passes each record to the `report` of `Library.caption`."""

    def __init__(self, settings: JobSettings, report: Callable[[Record, BatchProgress], object]) -> None:
        self._settings = settings
        self._report = report

    def job_ended(self, record: Record, batch: BatchProgress) -> None:
        self._report(record, batch)

    def settings_failed(self, settings: JobSettings, error: CaptionerError) -> None:
        """Only the caller's settings raise an error. Jobs with others stay waiting for their owner."""
        asked = self._settings
        is_same_whisper = asked.options.speech and settings.options.speech_model == asked.options.speech_model
        if settings == asked or (settings.model == asked.model and is_same_whisper):
            raise error

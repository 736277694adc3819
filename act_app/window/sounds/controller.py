"""The library as the window sees it: what is listed, the work in hand, and edits on their way to the disk."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from act_app.settings import Settings
from act_app.window.sounds.worker import CaptionWorker, Job
from act_app.window.tasks import Run, Task
from act_core import CaptionerError, Library, LibraryError
from act_core.library.batch import BatchProgress
from act_core.library.files import is_mounted
from act_core.library.record import State
from act_core.library.scanning import Scan, Scanner
from act_core.timeline import Result

WATCH_MS = 1_000
FEW = 200  # an edit of more sounds than this is made off the window's thread

Edit = Callable[[], list[int]]  # gives the ids of the sounds that it changed


@dataclass(frozen=True)
class View:
    query: str = ""
    order: str = "added"
    descending: bool = False
    like: int | None = None


class LibraryController(QObject):
    listed = Signal()
    changed = Signal(object)  # a sound's id, or None for any number of them
    opened = Signal(int)  # a sound to choose, such as the first of a drop
    region_captioned = Signal(object)  # Result
    progressed = Signal()
    noticed = Signal(str)

    def __init__(self, settings: Settings, parent: QObject) -> None:
        super().__init__(parent)
        self.library, self.trouble = _open_library()
        self.view, self.ids, self.total, self.failures = View(), list[int](), 0, 0
        self.batch: BatchProgress | None = None
        self.listening: dict[int, float] = {}  # the share that is done of each sound in hand
        self.unstored_edits: list[tuple[Edit, str]] = []  # each with its text, for the user to copy
        self.scanner, self.jobs, self._searcher, self._watcher = (Task(self) for _ in range(4))
        self.worker = CaptionWorker(self.library, settings, self)
        self._region: Job | None = None
        self._seen: tuple[int, list[bool]] | None = None  # the library's version, and which folders are there
        self._to_open: int | None = None
        self._from_top = False
        for task in (self.scanner, self.jobs, self._searcher):
            task.failed.connect(self.noticed)
        self.scanner.busy_changed.connect(self.progressed)
        self.worker.noticed.connect(self.noticed)
        self.worker.task.failed.connect(self._halt)
        self.worker.progressed.connect(self._progress)
        self.worker.batch_progressed.connect(self._batch)
        self.worker.region_captioned.connect(self._show_region)
        self.timer = QTimer(self, interval=WATCH_MS)
        self.timer.timeout.connect(self._watch)
        self.timer.start()
        self._list(self._find(self.view))

    def show(self, *, from_top: bool = False, **changes: object) -> None:
        """List the sounds anew, with these changes to the view."""
        self._from_top |= from_top
        self.view = view = replace(self.view, **changes)  # type: ignore[arg-type]
        self._searcher.cancel()
        self._searcher.start(lambda _: self._find(view), then=self._list)

    def open(self, paths: Sequence[str]) -> None:
        if paths:
            self.worker.paused = False
            self.scanner.start(lambda run: self._scan(run, paths))

    def rescan(self) -> None:
        self.scanner.start(lambda run: self._scan(run, ()))

    def caption(self, sounds: Sequence[int], *, only: Sequence[State] = tuple(State)) -> None:
        self.jobs.start(
            lambda _: self.library.queue.again(sounds, only=only), then=lambda _: self.pause(False)
        )

    def hurry(self, sound: int) -> None:
        self.worker.hurry(Job(sound))

    def caption_region(self, sound: int, region: tuple[float, float] | None) -> None:
        """A region replaces the one before it. None only withdraws that."""
        if self._region:
            self._region.withdrawn = True
        self._region = region and Job(sound, region)
        if self._region:
            self.worker.hurry(self._region)

    def use(self, settings: Settings) -> None:
        self.listening.clear()
        self.worker.load(settings)
        if self._region:
            self.caption_region(self._region.sound, self._region.region)

    def pause(self, paused: bool) -> None:
        self.worker.paused = paused
        self.worker.wake()
        self.changed.emit(None)
        self.progressed.emit()

    def cancel(self) -> None:
        self.scanner.cancel()
        self.pause(True)
        self.worker.withdraw()
        self.scanner.start(lambda _: self.library.queue.cancel(), then=lambda _: self.pause(False))

    def remove(self, sounds: list[int]) -> None:
        def work(_: Run) -> None:
            self.library.remove(sounds)
            self.worker.withdraw(set(sounds))

        self.jobs.start(work, then=lambda _: self.show())

    def edit(self, edit: Edit, text: str = "", *, count: int = 1) -> None:
        """One that cannot be stored is kept, and tried again every second."""
        if count > FEW:
            self.jobs.start(lambda _: edit(), then=lambda _: self.changed.emit(None))
            return
        self.unstored_edits.append((edit, text))
        if error := self._store_edits():
            self.noticed.emit(f"Your edit could not be stored yet, and will be tried again. {error}")

    def step_back(self, *, redo: bool = False) -> None:
        def show(changed: list[int]) -> None:
            self.changed.emit(None)
            if len(changed) == 1 and changed[0] in self.ids:
                self.opened.emit(changed[0])

        self.jobs.start(lambda _: self.library.edits.redo() if redo else self.library.edits.undo(), then=show)

    def _store_edits(self) -> LibraryError | None:
        while self.unstored_edits:
            try:
                changed = self.unstored_edits[0][0]()
            except LibraryError as error:
                return error
            except CaptionerError as error:  # it never could be stored, and must not hold up the rest
                changed = []
                self.noticed.emit(str(error))
            del self.unstored_edits[0]
            self.changed.emit(changed[0] if len(changed) == 1 else None)
        return None

    def _find(self, view: View) -> tuple[list[int], int]:
        finder = self.library.finder
        ids = finder.ids(view.query, order=view.order, descending=view.descending, typing=True)
        return ids if view.like is None else finder.like(view.like, among=ids), finder.count()

    def _list(self, found: tuple[list[int], int]) -> None:
        self.ids, self.total = found
        self.listed.emit()
        first = self.ids[0] if self._from_top and self.ids else self._to_open
        self._from_top = False
        if first in self.ids:
            self._to_open = None
            self.opened.emit(first)
        self.progressed.emit()

    def _scan(self, run: Run, paths: Sequence[str]) -> None:
        told = 0

        def report(scan: Scan) -> None:
            nonlocal told
            run.check()
            if len(scan.ids) > 1.2 * told:  # ever less often, since listing takes ever longer
                run.tell(self._found, scan.ids[0] if paths and not told else None)
                told = len(scan.ids)

        scan = self.library.add(*paths, report=report)
        self.library.queue.again(scan.ids if paths else [], only=[State.CANCELLED, State.FAILED])
        run.tell(self._found, None)
        for problem in scan.problems:
            run.tell(self.noticed.emit, problem)

    def _found(self, first: int | None) -> None:
        if first is not None:
            self._to_open, self.view = first, replace(self.view, query="", like=None)
        self.show()
        self.worker.wake()

    def _watch(self) -> None:
        self._store_edits()
        if not self._watcher.busy:
            self._watcher.start(self._look_round)

    def _look_round(self, run: Run) -> None:
        """For another program's changes to the library, and for drives that come and go."""
        library, seen = self.library, self._seen
        mounted = list(map(is_mounted, library.permissions.paths()))
        doubtful = not seen or (len(mounted) == len(seen[1]) and mounted != seen[1])
        if doubtful and Scanner(library.records, lambda _: run.check()).check_presence():
            run.tell(self._found, None)
        self._seen = library.database.value("PRAGMA data_version"), mounted
        if self._seen != seen:
            run.tell(self._catch_up, library.finder.count(), library.finder.count(State.FAILED))

    def _catch_up(self, total: int, failures: int) -> None:
        self.failures = failures
        if total != self.total and not self._searcher.busy:
            self.show()
        self.changed.emit(None)
        self.progressed.emit()

    def _halt(self, message: str) -> None:
        self.worker.paused, self.batch = True, None
        self.listening.clear()
        self.noticed.emit(message)
        self.progressed.emit()

    def _progress(self, sound: int, share: float | None) -> None:
        if share is None:
            self.listening.pop(sound, None)
        else:
            self.listening[sound] = share
        self.changed.emit(sound)
        self.progressed.emit()

    def _batch(self, batch: BatchProgress | None) -> None:
        self.batch = batch
        self.progressed.emit()

    def _show_region(self, job: Job, result: Result) -> None:
        if job is self._region:
            self.region_captioned.emit(result)


def _open_library() -> tuple[Library, str | None]:
    try:
        return Library(), None
    except LibraryError as error:
        spare = Library(Path(tempfile.mkdtemp(prefix="act-captioner-"), "library.db"))
        return (
            spare,
            f"{error}. Until it opens again, your work goes into {spare.path}; back that up to keep it.",
        )

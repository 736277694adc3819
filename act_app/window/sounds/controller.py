"""The window's one way to the library. It joins the listing, the edits, the watcher and the worker."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from act_app.settings import Settings
from act_app.window.sounds.listing import Listing, View
from act_app.window.sounds.pending_edits import Edit, PendingEdit, PendingEdits
from act_app.window.sounds.watcher import LibraryWatcher
from act_app.window.sounds.worker import CaptionWorker
from act_app.window.tasks import Run, Task
from act_core import Library, LibraryError
from act_core.library.batch import BatchProgress
from act_core.library.jobs import Owner
from act_core.library.record import State
from act_core.library.runner import RegionRequest
from act_core.library.scanning import Scan
from act_core.timeline import Result

POLL_MS = 1_000
MOST_EDITED_AT_ONCE = 200  # an edit of more sounds is made off the window's thread
RELIST_GROWTH = 1.2  # a scan is listed again when it has grown this much, since listing takes ever longer


class LibraryController(QObject):
    listed = Signal()
    changed = Signal(object)  # a sound's id, or None for any number of them
    opened = Signal(int)  # a sound to select, such as the first of a drop
    region_captioned = Signal(object)  # Result
    progressed = Signal()
    noticed = Signal(str)

    def __init__(self, settings: Settings, parent: QObject) -> None:
        super().__init__(parent)
        self.library, self.trouble = _open_library()
        self.failures = 0
        self.batch: BatchProgress | None = None
        self.listening: dict[int, float] = {}  # the share that is done of each sound being captioned
        self._region: RegionRequest | None = None

        self.scanner = Task(self)
        self.scanner.failed.connect(self.noticed)
        self.scanner.busy_changed.connect(self.progressed)
        self.jobs = Task(self)
        self.jobs.failed.connect(self.noticed)

        self._listing = Listing(self.library, self)
        self._listing.task.failed.connect(self.noticed)
        self._listing.listed.connect(self.listed)
        self._listing.listed.connect(self.progressed)
        self._listing.opened.connect(self.opened)

        self._pending = PendingEdits(self)
        self._pending.changed.connect(self.changed)
        self._pending.noticed.connect(self.noticed)

        self._watcher = LibraryWatcher(self.library, self)
        self._watcher.presence_changed.connect(self._show_found)
        self._watcher.library_changed.connect(self._show_outside_change)

        self.worker = CaptionWorker(self.library, settings, self)
        self.worker.noticed.connect(self.noticed)
        self.worker.task.failed.connect(self._halt)
        self.worker.progressed.connect(self._show_progress)
        self.worker.batch_progressed.connect(self._show_batch)
        self.worker.region_captioned.connect(self._show_region)

        self.timer = QTimer(self, interval=POLL_MS)
        self.timer.timeout.connect(self._pending.store)
        self.timer.timeout.connect(self._watcher.poll)
        self.timer.start()

    @property
    def view(self) -> View:
        return self._listing.view

    @property
    def ids(self) -> list[int]:
        """The sounds that are listed."""
        return self._listing.ids

    @property
    def total(self) -> int:
        """The number of sounds in the library."""
        return self._listing.total

    @property
    def unstored_edits(self) -> list[PendingEdit]:
        return self._pending.edits

    def show(self, *, from_top: bool = False, **changes: Any) -> None:
        """List the sounds again, with these changes to the view."""
        self._listing.show(from_top=from_top, **changes)

    def open(self, paths: Sequence[str]) -> None:
        if paths:
            self.worker.paused = False
            self.scanner.start(lambda run: self._scan(run, paths))

    def rescan(self) -> None:
        self.scanner.start(lambda run: self._scan(run, ()))

    def caption(self, sounds: Sequence[int], *, only: Sequence[State] | None = None) -> None:
        """Caption sounds again with the window's settings, or retry those in the states `only`.

        A retry keeps its job's settings. So does a job that is still waiting, unless they cannot be used.
        """
        queue = self.library.queue
        settings = self.worker.job_settings

        def enqueue(_: Run) -> None:
            if only is None:
                ended = [State.DONE, State.FAILED, State.CANCELLED]
                queue.add(sounds, settings, states=ended, replacing=tuple(Owner))
                for other, ids in queue.waiting(sounds).items():
                    if self.worker.skips(other):
                        queue.add(ids, settings, replacing=tuple(Owner))
            queue.add(sounds, settings, states=only or [State.WAITING])

        self.jobs.start(enqueue, then=lambda _: self.pause(False))

    def hurry(self, sound: int) -> None:
        self.worker.hurry(sound)

    def caption_region(self, sound: int, region: tuple[float, float] | None) -> None:
        """A region replaces the one before it. None only withdraws that one."""
        if self._region:
            self._region.withdrawn = True
            self._region = None
        if region:
            start_s, end_s = region
            self._region = RegionRequest(sound, start_s, end_s, self.worker.job_settings)
            self.worker.hurry(self._region)

    def use(self, settings: Settings) -> None:
        self.listening.clear()
        self.worker.load(settings)
        if self._region:
            self.caption_region(self._region.sound, (self._region.start_s, self._region.end_s))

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
        """Make an edit of `count` sounds. `text` is what the user typed."""
        if count > MOST_EDITED_AT_ONCE:
            self.jobs.start(lambda _: edit(), then=lambda _: self.changed.emit(None))
        else:
            self._pending.add(edit, text)

    def step_back(self, *, redo: bool = False) -> None:
        """Undo the last edit, or redo it."""

        def show(changed: list[int]) -> None:
            self.changed.emit(None)
            if len(changed) == 1 and changed[0] in self.ids:
                self.opened.emit(changed[0])

        step = self.library.edits.redo if redo else self.library.edits.undo
        self.jobs.start(lambda _: step(), then=show)

    def _scan(self, run: Run, paths: Sequence[str]) -> None:
        """Add `paths` and queue their sounds. With no paths, do so for the whole library."""
        queue = self.library.queue
        settings = self.worker.job_settings
        listed = 0

        def report(scan: Scan) -> None:
            nonlocal listed
            run.check()
            if len(scan.ids) > RELIST_GROWTH * listed:
                run.tell(self._show_found, scan.ids[0] if paths and not listed else None)
                listed = len(scan.ids)

        scan = self.library.add(*paths, report=report, queue_with=settings)
        if paths:
            queue.add(scan.ids, settings, states=[State.CANCELLED, State.FAILED])
        else:
            queue.add(queue.unqueued(), settings)
        run.tell(self._show_found)
        for problem in scan.problems:
            run.tell(self.noticed.emit, problem)

    def _show_found(self, to_select: int | None = None) -> None:
        if to_select is None:
            self.show()
        else:
            self._listing.reveal(to_select)
        self.worker.wake()

    def _show_outside_change(self, total: int, failures: int) -> None:
        self.failures = failures
        if total != self.total and not self._listing.task.busy:
            self.show()
        self.changed.emit(None)
        self.progressed.emit()

    def _halt(self, message: str) -> None:
        self.worker.paused = True
        self.batch = None
        self.listening.clear()
        self.noticed.emit(message)
        self.progressed.emit()

    def _show_progress(self, sound: int, share: float | None) -> None:
        if share is None:
            self.listening.pop(sound, None)
        else:
            self.listening[sound] = share
        self.changed.emit(sound)
        self.progressed.emit()

    def _show_batch(self, batch: BatchProgress | None) -> None:
        self.batch = batch
        self.progressed.emit()

    def _show_region(self, request: RegionRequest, result: Result) -> None:
        if request is self._region:
            self.region_captioned.emit(result)


def _open_library() -> tuple[Library, str | None]:
    """The user's library or, with a message that says why, a temporary one."""
    try:
        return Library(), None
    except LibraryError as error:
        spare = Library(Path(tempfile.mkdtemp(prefix="act-captioner-"), "library.db"))
        return (
            spare,
            f"{error}. Until it opens again, your work is saved in {spare.path}. Back that up to keep it.",
        )

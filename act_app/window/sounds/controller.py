"""The window's one way to the library. It joins the listing, the edits, the watcher and the worker."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from act_app.settings import Settings
from act_app.window.sounds.background import BackgroundFiler
from act_app.window.sounds.editor import EDITING_IS_OFF, LibraryEditor
from act_app.window.sounds.listing import Listing, View
from act_app.window.sounds.watcher import LibraryWatcher
from act_app.window.sounds.worker import CaptionWorker
from act_app.window.tasks import Run, Task
from act_core import Library, LibraryError
from act_core.library.batch import BatchProgress
from act_core.library.jobs import Owner
from act_core.library.library import default_library
from act_core.library.record import State
from act_core.library.runner import RegionRequest
from act_core.library.scanning import Scan
from act_core.timeline import Result

POLL_MS = 1_000
RELIST_GROWTH = 1.2  # a scan is listed again when it has grown this much, since listing takes ever longer


class LibraryController(QObject):
    listed = Signal()
    changed = Signal(object)  # a sound's id, or None for any number of them
    arrived = Signal(int)  # the first of the sounds that were opened
    selection_requested = Signal(int)  # a listed sound
    region_captioned = Signal(object)  # Result
    progressed = Signal()
    noticed = Signal(str)
    remembered = Signal(object)  # a dict of changes to the settings, to be saved

    def __init__(self, settings: Settings, parent: QObject) -> None:
        super().__init__(parent)
        self.settings = settings  # the window keeps them up to date
        self.library_error: LibraryError | None = None  # why the user's library could not be opened
        self._scratch: TemporaryDirectory[str] | None = None
        self.library_path = Path(settings.library) if settings.library else default_library()
        self.library = self._open_library()
        self.library.edits.reviewer = settings.reviewer
        self.failures = 0
        self.batch: BatchProgress | None = None
        self.in_progress: dict[int, float] = {}  # the share that is done of each sound being captioned
        self._region: RegionRequest | None = None

        self.scanner = Task(self)
        self.scanner.failed.connect(self.noticed)
        self.scanner.busy_changed.connect(self.progressed)
        self.jobs = Task(self)
        self.jobs.failed.connect(self.noticed)

        self.listing = Listing(self.library, self)
        self.listing.task.failed.connect(self.noticed)
        self.listing.listed.connect(self.listed)
        self.listing.listed.connect(self.progressed)
        self.listing.selection_requested.connect(self.selection_requested)

        self.editor = LibraryEditor(self.library, self, is_enabled=self.library_error is None)
        self.editor.changed.connect(self.changed)
        self.editor.noticed.connect(self.noticed)
        self.editor.removed.connect(self._show_removed)
        self.editor.restored.connect(self._show_restored)
        self.editor.replayed.connect(self._select_if_listed)
        self.editor.pending.changed.connect(self.progressed)
        # An export or a backup that is asked for after an edit must include it.
        self.editor.pending.delayed.connect(lambda: self.jobs.start(self.editor.pending.wait))

        self.filer = BackgroundFiler(self.library, self)
        self.filer.task.failed.connect(self.noticed)
        self.filer.checksums.failed.connect(self.noticed)
        self.filer.changed.connect(lambda: self.changed.emit(None))
        self.editor.changed.connect(lambda _: self.filer.schedule())
        self.filer.schedule()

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
        self.timer.timeout.connect(self._watcher.poll)
        self.timer.start()

    @property
    def view(self) -> View:
        return self.listing.view

    @property
    def ids(self) -> list[int]:
        """The sounds that are listed."""
        return self.listing.ids

    @property
    def total(self) -> int:
        """The number of sounds in the library."""
        return self.listing.total

    @property
    def library_notices(self) -> list[str]:
        """What to tell the user if the library could not be opened."""
        return [f"{self.library_error}.", EDITING_IS_OFF] if self.library_error else []

    def show(self, **changes: Any) -> None:
        """List the sounds again. The arguments are those of `Listing.show`."""
        self.listing.show(**changes)

    def remember(self, **settings: Any) -> None:
        self.remembered.emit(settings)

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

    def renew_embeddings(self) -> None:
        """Caption again the sounds that cannot be compared with those of the window's model."""
        self.worker.find_other_encoders(then=self.caption)

    def choose_track(self, sound: int, track: int) -> None:
        """Caption another of a video's sound tracks."""
        # The window's own jobs follow its settings, which name no track.
        settings = replace(self.worker.job_settings, owner=Owner.LIBRARY).changed({"track": track})

        def enqueue(_: Run) -> None:
            self.library.queue.add([sound], settings, states=State, replacing=tuple(Owner))

        self.jobs.start(enqueue, then=lambda _: self.prioritise(sound))

    def prioritise(self, sound: int) -> None:
        self.worker.prioritise(sound)

    def caption_region(self, sound: int, region: tuple[float, float] | None) -> None:
        """A region replaces the one before it. None only withdraws that one."""
        if self._region:
            self._region.withdrawn = True
            self._region = None
        if region:
            start_s, end_s = region
            self._region = RegionRequest(sound, start_s, end_s, self.worker.job_settings)
            self.worker.prioritise(self._region)

    def use(self, settings: Settings) -> None:
        self.in_progress.clear()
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

    def close(self) -> None:
        """Call once every task has ended."""
        self.library.close()
        if self._scratch:
            self._scratch.cleanup()

    def _open_library(self) -> Library:
        """If the user's cannot be opened, a temporary one holds the model's results. It takes no edits."""
        try:
            if self.settings.library and not self.library_path.exists():
                raise LibraryError(f"{self.library_path}: it is not there. Open another from the File menu")
            return Library(self.library_path)
        except LibraryError as error:
            self.library_error = error
            self._scratch = TemporaryDirectory(prefix="act-captioner-", ignore_cleanup_errors=True)
            return Library(Path(self._scratch.name, "library.db"))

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

        scan = self.library.add(*paths, report=report, queue_with=settings, read=False)
        if paths:
            queue.add(scan.ids, settings, states=[State.CANCELLED, State.FAILED])
        else:
            queue.add(queue.unqueued(), settings)
        run.tell(self._show_found)
        for problem in scan.problems:
            run.tell(self.noticed.emit, problem)

    def _show_found(self, first: int | None = None) -> None:
        self.show()
        self.filer.schedule(read=True)
        if first is not None:
            self.arrived.emit(first)
        self.worker.wake()

    def _show_removed(self, sounds: list[int]) -> None:
        self.worker.withdraw(set(sounds))
        self.show()

    def _show_restored(self, sounds: list[int]) -> None:
        self.show(select=min(sounds))
        self.worker.wake()

    def _select_if_listed(self, sound: int) -> None:
        if sound in self.ids:
            self.selection_requested.emit(sound)

    def _show_outside_change(self, total: int, failures: int) -> None:
        self.failures = failures
        if total != self.total and not self.listing.task.busy:
            self.show()
        self.changed.emit(None)
        self.progressed.emit()

    def _halt(self, message: str) -> None:
        self.worker.paused = True
        self.batch = None
        self.in_progress.clear()
        self.noticed.emit(message)
        self.progressed.emit()

    def _show_progress(self, sound: int, share: float | None) -> None:
        if share is None:
            self.in_progress.pop(sound, None)
            self.filer.schedule()
        else:
            self.in_progress[sound] = share
        self.changed.emit(sound)
        self.progressed.emit()

    def _show_batch(self, batch: BatchProgress | None) -> None:
        has_ended = self.batch is not None and batch is None
        self.batch = batch
        if has_ended and self.listing.has_reasons:
            self.show()
        self.progressed.emit()

    def _show_region(self, request: RegionRequest, result: Result) -> None:
        if request is self._region:
            self.region_captioned.emit(result)

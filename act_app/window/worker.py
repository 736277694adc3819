"""The caption worker: waiting sounds in their order, except that a clicked one or a region goes at once."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from queue import Empty, LifoQueue
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from act_app.loading import load_captioner
from act_app.settings import Settings
from act_app.window.tasks import Cancelled, Run, Task, explain
from act_core import Library
from act_core.errors import CaptionerError, LibraryError
from act_core.exports import Failure, Result
from act_core.library.batch import Tally
from act_core.options import Options

if TYPE_CHECKING:
    from act_core import Captioner

MAX_INTERRUPTED = 3  # each file that waits in mid-read holds its buffers


@dataclass(eq=False)
class Job:
    sound: int
    region: tuple[float, float] | None = None
    urgent: bool = True
    withdrawn: bool = False


@dataclass(frozen=True)
class InUse:
    model: str
    device: str
    why_not_gpu: str | None


class CaptionWorker(QObject):
    in_use = Signal(object)  # InUse, or None while a model loads
    noticed = Signal(str)
    progressed = Signal(int, object)  # a sound's id, and the share of it that is done, or None at its end
    tallied = Signal(object)  # Tally, or None when there is no batch
    region_captioned = Signal(object, object)  # Job, Result

    def __init__(self, library: Library, settings: Settings, parent: QObject) -> None:
        super().__init__(parent)
        self.task, self.paused = Task(self), False
        self._library, self._settings = library, settings
        self._captioner: Captioner | None = None
        self._urgent, self._in_hand = LifoQueue[Job](), list[Job]()
        self._tally, self._woken = Tally(), False

    def load(self, settings: Settings) -> None:
        self.task.cancel()
        self._settings, self._woken = settings, False
        self.task.start(self._reload)
        self.wake()

    def wake(self) -> None:
        """More may be waiting."""
        if not (self._woken and self.task.busy):
            self._woken = True
            self.task.start(self._drain)

    def hurry(self, job: Job) -> None:
        self._urgent.put(job)
        self.wake()

    def withdraw(self, sounds: set[int] | None = None) -> None:
        """Stop work on these, or on all."""
        for job in list(self._in_hand):
            job.withdrawn |= not job.region and (sounds is None or job.sound in sounds)

    def _reload(self, run: Run) -> None:
        self._captioner = None
        self._loaded(run)

    def _loaded(self, run: Run) -> "Captioner":
        if self._captioner is None:
            run.tell(self.in_use.emit, None)
            self._captioner, notices = load_captioner(self._settings)
            for notice in notices:
                run.tell(self.noticed.emit, notice)
        placement = self._captioner.engine.placement  # running out of memory can change it
        run.tell(self.in_use.emit, InUse(self._captioner.name, str(placement), placement.why_not_gpu))
        return self._captioner

    def _drain(self, run: Run) -> None:
        self._tally = Tally()
        while (waiting := self._count(run)) or not self._urgent.empty():
            self._serve_urgent(run)
            for sound in self._library.queue.turns(waiting):
                self._caption(run, Job(sound, urgent=False))
                self._serve_urgent(run)
                if self._woken or self.paused:
                    break

    def _count(self, run: Run) -> list[int]:
        self._woken, queue, tally = False, self._library.queue, self._tally
        waiting = [] if self.paused else queue.waiting()
        tally.total, tally.total_bytes = tally.done + len(waiting), tally.done_bytes + queue.bytes_of(waiting)
        run.tell(self.tallied.emit, replace(tally) if waiting else None)
        return waiting

    def _serve_urgent(self, run: Run) -> None:
        with suppress(Empty):
            while len(self._in_hand) <= MAX_INTERRUPTED and (job := self._urgent.get_nowait()):
                begun = any(other.sound == job.sound and not other.region for other in self._in_hand)
                if job.region or (not begun and self._library.queue.claim(job.sound)):
                    self._caption(run, job)

    def _caption(self, run: Run, job: Job) -> None:
        self._in_hand.append(job)
        try:
            self._progress(run, job, 0, None)
            if job.region:
                run.tell(self.region_captioned.emit, job, self._region(run, job, *job.region))
            else:
                self._whole(run, job)
        except Cancelled:
            run.check()
        finally:
            self._in_hand.remove(job)
        if not job.region:
            run.tell(self.progressed.emit, job.sound, None)

    def _whole(self, run: Run, job: Job) -> None:
        queue, captioner = self._library.queue, self._loaded(run)
        options = Options(self._settings.beam_size, style=self._settings.style)
        try:
            record = queue.caption(job.sound, captioner, options, partial(self._progress, run, job))
        except (Cancelled, LibraryError):
            raise
        except Exception as error:  # one file's fault, of whatever kind, must not end the batch
            record = queue.fail(job.sound, f"{self._library.records[job.sound].path}: {explain(error)}")
        self._tally.count(record)
        run.tell(self.tallied.emit, None if self.paused else replace(self._tally))

    def _region(self, run: Run, job: Job, start_s: float, end_s: float) -> Result:
        path, settings = self._library.records[job.sound].path, self._settings
        try:
            return self._loaded(run).caption(
                path,
                start_s=start_s,
                end_s=end_s,
                beam_size=settings.beam_size,
                style=settings.style,
                progress=partial(self._progress, run, job),
            )
        except CaptionerError as error:
            return Failure(path, str(error))

    def _progress(self, run: Run, job: Job, heard_s: float, total_s: float | None) -> None:
        if job.withdrawn or (self.paused and not job.urgent):
            raise Cancelled
        if not job.region:
            run.tell(self.progressed.emit, job.sound, min(1, heard_s / total_s) if total_s else 0)
        if heard_s:
            self._serve_urgent(run)

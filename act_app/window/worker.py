"""The caption worker: files in their order, except that a clicked file or a region goes at once."""

from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from act_app.loading import load_captioner
from act_app.settings import Settings
from act_app.sounds import Sound
from act_app.window.tasks import Cancelled, Run, Task, explain
from act_core.errors import CaptionerError
from act_core.exports import Failure, Result

if TYPE_CHECKING:
    from act_core import Captioner

MAX_INTERRUPTED = 3  # each file that waits in mid-read holds its buffers


@dataclass(eq=False)
class Job:
    sound: Sound
    region: tuple[float, float] | None = None
    withdrawn: bool = False


@dataclass(frozen=True)
class InUse:
    model: str
    device: str
    why_not_gpu: str | None


class CaptionWorker(QObject):
    in_use = Signal(object)  # InUse, or None while a model loads
    noticed = Signal(str)
    progressed = Signal(object, float)  # Job, and the share of it that is done
    finished = Signal(object, object)  # Job, Result

    def __init__(self, settings: Settings, parent: QObject) -> None:
        super().__init__(parent)
        self.task = Task(self)
        self.task.failed.connect(self.noticed)
        self._settings = settings
        self._captioner: Captioner | None = None
        self._lock = Lock()
        self._queue: dict[Job, None] = {}  # an ordered set
        self._urgent: Job | None = None

    def load(self, settings: Settings) -> None:
        """Cancels every job."""
        self.cancel()
        self._settings = settings
        self.task.start(self._reload)

    def submit(self, jobs: list[Job]) -> None:
        with self._lock:
            self._queue |= dict.fromkeys(jobs)
        self.task.start(self._drain)

    def hurry(self, job: Job) -> None:
        with self._lock:
            if job in self._queue:
                self._urgent = job

    def cancel(self) -> None:
        self.task.cancel()
        with self._lock:
            self._queue.clear()
            self._urgent = None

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

    def _take(self, run: Run, *, only_urgent: bool) -> Job | None:
        with self._lock:
            run.check()
            job, self._urgent = self._urgent or (None if only_urgent else next(iter(self._queue), None)), None
            if job:
                del self._queue[job]
            return job

    def _drain(self, run: Run) -> None:
        while job := self._take(run, only_urgent=False):
            self._caption(run, job, interrupted=0)

    def _caption(self, run: Run, job: Job, *, interrupted: int) -> None:
        result: Result
        start_s, end_s = job.region or (0, None)
        progress = partial(self._progress, run, job, interrupted)
        try:
            progress(0, None)
            result = self._loaded(run).caption(
                job.sound.path,
                start_s=start_s,
                end_s=end_s,
                beam_size=self._settings.beam_size,
                style=self._settings.style,
                progress=progress,
            )
            self._loaded(run)
        except Cancelled:
            return
        except Exception as error:  # one file's fault, of whatever kind, must not end the batch
            named = isinstance(error, CaptionerError)
            result = Failure(job.sound.path, str(error) if named else f"{job.sound.path}: {explain(error)}")
        run.tell(self.finished.emit, job, result)

    def _progress(self, run: Run, job: Job, interrupted: int, heard_s: float, total_s: float | None) -> None:
        if job.withdrawn:
            raise Cancelled
        run.tell(self.progressed.emit, job, min(1, heard_s / total_s) if total_s else 0)
        if heard_s and interrupted < MAX_INTERRUPTED and (urgent := self._take(run, only_urgent=True)):
            self._caption(run, urgent, interrupted=interrupted + 1)

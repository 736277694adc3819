"""The caption worker: waiting sounds in their order, except that a clicked one or a region goes at once."""

from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import takewhile
from queue import Empty, LifoQueue
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from act_app.error_log import explain
from act_app.loading import load_captioner
from act_app.settings import Settings
from act_app.window.tasks import Cancelled, Run, Task
from act_core import Library
from act_core.audio.files.isolation import warm_up
from act_core.audio.windows import WINDOW_S
from act_core.errors import CaptionerError
from act_core.library.batch import BatchProgress
from act_core.timeline import Failure, Result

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
    batch_progressed = Signal(object)  # Tally, or None when there is no batch
    region_captioned = Signal(object, object)  # Job, Result

    def __init__(self, library: Library, settings: Settings, parent: QObject) -> None:
        super().__init__(parent)
        self.task, self.paused = Task(self), False
        self._library, self._settings = library, settings
        self._captioner: Captioner | None = None
        self._urgent, self._begun, self._interrupted = LifoQueue[Job](), dict[int, Job](), 0
        self._batch, self._woken = BatchProgress(), False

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
        for job in list(self._begun.values()):
            job.withdrawn |= sounds is None or job.sound in sounds

    def _reload(self, run: Run) -> None:
        self._captioner = None
        warm_up(2)  # one to caption a dropped file, and one to draw it
        captioner = self._loaded(run)
        if self._urgent.empty() and not self._library.queue.waiting():
            # A model's first window takes twice as long as any other.
            captioner.caption(np.sin(np.arange(WINDOW_S * 8_000) ** 1.1), rate_hz=8_000)

    def _loaded(self, run: Run) -> "Captioner":
        if self._captioner is None:
            run.tell(self.in_use.emit, None)
            self._captioner, notices = load_captioner(self._settings)
            for notice in notices:
                run.tell(self.noticed.emit, notice)
        placement = self._captioner.placement  # running out of memory can change it
        run.tell(self.in_use.emit, InUse(self._captioner.name, str(placement), placement.why_not_gpu))
        return self._captioner

    def _drain(self, run: Run) -> None:
        self._batch = BatchProgress()
        while (waiting := self._count(run)) or not self._urgent.empty():
            self._serve_urgent(run)
            turns = self._library.queue.turns(waiting)
            self._caption(run, takewhile(lambda _: not (self._woken or self.paused), turns), urgent=False)

    def _count(self, run: Run) -> list[int]:
        self._woken, queue, batch = False, self._library.queue, self._batch
        waiting = [] if self.paused else queue.waiting()
        batch.total, batch.total_bytes = (
            batch.done + len(waiting),
            batch.done_bytes + queue.bytes_of(waiting),
        )
        run.tell(self.batch_progressed.emit, replace(batch) if waiting else None)
        return waiting

    def _serve_urgent(self, run: Run) -> None:
        with suppress(Empty):
            while self._interrupted < MAX_INTERRUPTED and (job := self._urgent.get_nowait()):
                self._interrupted += 1
                try:
                    if job.region:
                        self._caption_region(run, job, *job.region)
                    elif job.sound not in self._begun and self._library.queue.claim(job.sound):
                        self._caption(run, [job.sound], urgent=True)
                finally:
                    self._interrupted -= 1

    def _caption(self, run: Run, sounds: Iterable[int], *, urgent: bool) -> None:
        """Until they end, or one that is in hand is withdrawn."""
        queue, own, captioner = self._library.queue, dict[int, Job](), self._loaded(run)

        def progress(sound: int, heard_s: float, total_s: float | None) -> None:
            if sound not in own:
                own[sound] = self._begun[sound] = Job(sound, urgent=urgent)
            run.tell(self.progressed.emit, sound, min(1, heard_s / total_s) if total_s else 0)
            self._pause_for(run, own[sound])

        def release(sound: int) -> None:
            own.pop(sound, None)
            self._begun.pop(sound, None)
            run.offer(self.progressed.emit, sound, None)

        try:
            with closing(queue.caption(sounds, captioner, self._settings.options, progress)) as records:
                for record in records:
                    release(record.id)
                    self._batch.count(record)
                    run.tell(self.batch_progressed.emit, None if self.paused else replace(self._batch))
                    self._serve_urgent(run)
        except Cancelled:
            run.check()
        except CaptionerError:
            raise
        except Exception as error:  # a fault of ours must not end the batch, nor come round for ever
            if not own:
                raise
            for sound in own:
                self._batch.count(queue.fail(sound, f"{self._library.records[sound].path}: {explain(error)}"))
        finally:
            for sound in list(own):
                release(sound)

    def _caption_region(self, run: Run, job: Job, start_s: float, end_s: float) -> None:
        path, settings = self._library.records[job.sound].path, self._settings
        try:
            self._pause_for(run, job)
            result: Result = self._loaded(run).caption(
                path,
                start_s=start_s,
                end_s=end_s,
                beam_size=settings.beam_size,
                style=settings.style,
                progress=lambda *_: self._pause_for(run, job),
            )
        except Cancelled:
            run.check()
            return
        except CaptionerError as error:
            result = Failure(path, str(error))
        run.tell(self.region_captioned.emit, job, result)

    def _pause_for(self, run: Run, job: Job) -> None:
        """A chance to cancel `job`, or to put something more urgent before it."""
        run.check()
        if job.withdrawn or (self.paused and not job.urgent):
            raise Cancelled
        self._serve_urgent(run)

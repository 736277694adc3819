"""Runs the library's job queue off the window's thread, and turns its events into signals."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from act_app.loading import JobModels, load_captioner, require_whisper
from act_app.settings import Settings
from act_app.window.tasks import Run, Task
from act_app.wording import left_waiting
from act_core import Library
from act_core.audio.files.isolation import warm_up
from act_core.audio.windows import WINDOW_S
from act_core.errors import CaptionerError
from act_core.library.batch import BatchProgress
from act_core.library.jobs import JobSettings, Owner
from act_core.library.runner import JobRunner, RegionRequest, RunObserver
from act_core.library.search.example import Encoder
from act_core.options import ModelChoice
from act_core.timeline import Result

if TYPE_CHECKING:
    from act_core import Captioner


@dataclass(frozen=True)
class InUse:
    model: str
    device: str
    why_not_gpu: str | None


class CaptionWorker(QObject):
    in_use = Signal(object)  # InUse, or None while the window's model loads
    noticed = Signal(str)
    progressed = Signal(int, object)  # a sound's id, and the share of it that is done, or None at its end
    batch_progressed = Signal(object)  # BatchProgress, or None when there is no batch
    region_captioned = Signal(object, object)  # RegionRequest, Result

    def __init__(self, library: Library, settings: Settings, parent: QObject) -> None:
        super().__init__(parent)
        self.task = Task(self)
        self._library = library
        self._settings = settings
        self._runner = JobRunner(library.queue, library.records)
        self._captioner: Captioner | None = None
        self._other_models = JobModels()
        self._is_run_pending = False
        self._has_started = False

    @property
    def paused(self) -> bool:
        return self._runner.paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._runner.paused = paused

    @property
    def job_settings(self) -> JobSettings:
        """For the jobs that the window queues."""
        settings = self._settings
        return JobSettings(Owner.WINDOW, ModelChoice(settings.model, settings.device), settings.options)

    def load(self, settings: Settings) -> None:
        """Load these settings' model, and use them for the window's waiting jobs."""
        self.task.cancel()
        self._settings = settings
        self._is_run_pending = False
        self.task.start(self._reload)
        self.wake()

    def wake(self) -> None:
        """Look for waiting jobs."""
        self._runner.recount()
        if not (self._is_run_pending and self.task.busy):
            self._is_run_pending = True
            self.task.start(self._run)

    def prioritise(self, request: int | RegionRequest) -> None:
        self._runner.prioritise(request)
        self.wake()

    def withdraw(self, sounds: Collection[int] | None = None) -> None:
        """Stop work on these sounds, or on all."""
        self._runner.withdraw(sounds)

    def find_other_encoders(self, then: Callable[[list[int]], object]) -> None:
        """Call `then` with the sounds whose embeddings are not those of the window's model."""

        def find(run: Run) -> list[int]:
            captioner = self._window_captioner(run)
            encoder = Encoder(captioner.name, captioner.pipeline.taggers.encoder_hash)
            return self._library.finder.from_other_encoders(encoder)

        self.task.start(find, then=then)

    def skips(self, settings: JobSettings) -> bool:
        """Whether the model or the Whisper of these settings has failed to load."""
        return settings in self._runner.unusable

    def _captioner_for(self, run: Run, settings: JobSettings) -> "Captioner":
        """Only the window's jobs fall back on another model. Nothing is downloaded for a job."""
        if settings.owner is Owner.WINDOW:
            require_whisper(settings.options)
            return self._window_captioner(run)
        return self._other_models.load(settings, loaded=self._captioner)

    def _reload(self, run: Run) -> None:
        queue = self._library.queue
        if not self._has_started:
            # Only at the start: later, a sound with no job is one that a script is about to queue.
            queue.add(queue.unqueued(), self.job_settings)
            self._has_started = True
        self._captioner = None
        self._runner.unusable.clear()
        warm_up(2)  # one to caption a dropped file, and one to draw it
        captioner = self._window_captioner(run)
        if not self._runner.has_urgent_work and not queue.waiting():
            # A model's first window takes twice as long as any other.
            captioner.caption(np.sin(np.arange(WINDOW_S * 8_000) ** 1.1), rate_hz=8_000)

    def _window_captioner(self, run: Run) -> "Captioner":
        if self._captioner is None:
            run.tell(self.in_use.emit, None)
            self._captioner, notices = load_captioner(self._settings)
            for notice in notices:
                run.tell(self.noticed.emit, notice)
        placement = self._captioner.placement  # running out of memory can change it
        run.tell(self.in_use.emit, InUse(self._captioner.name, str(placement), placement.why_not_gpu))
        return self._captioner

    def _run(self, run: Run) -> None:
        self._is_run_pending = False
        try:
            self._runner.run(
                lambda settings: self._captioner_for(run, settings),
                _SignalObserver(self, run),
                current=self.job_settings,
            )
        finally:
            self._other_models.unload()


class _SignalObserver(RunObserver):
    def __init__(self, worker: CaptionWorker, run: Run) -> None:
        self._worker = worker
        self._run = run

    def check(self) -> None:
        self._run.check()

    def batch_changed(self, batch: BatchProgress) -> None:
        is_running = batch.ended < batch.total and not self._worker.paused
        self._run.tell(self._worker.batch_progressed.emit, replace(batch) if is_running else None)

    def sound_progressed(self, sound: int, share: float | None) -> None:
        self._run.offer(self._worker.progressed.emit, sound, share)

    def region_captioned(self, request: RegionRequest, result: Result) -> None:
        self._run.tell(self._worker.region_captioned.emit, request, result)

    def settings_failed(self, settings: JobSettings, error: CaptionerError) -> None:
        if settings.owner is Owner.WINDOW:
            raise error
        self._run.tell(self._worker.noticed.emit, left_waiting(error))

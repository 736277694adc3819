"""Make an example to search by, from a region, a file or the microphone, off the window's thread."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from act_app.loading import JobModels
from act_app.window.sounds.controller import LibraryController
from act_app.window.tasks import Run, Task
from act_app.wording import MAKE_THE_SOUND
from act_core import AudioError
from act_core.formats.times import clock
from act_core.library.record import Record
from act_core.library.search.example import Example
from act_core.options import Options
from act_core.timeline import Failure

if TYPE_CHECKING:
    from act_core import Captioner

COMPARING = "Comparing…"


class ExampleSearch(QObject):
    """It has a model of its own, so that it need not wait for a batch."""

    changed = Signal()

    def __init__(self, controller: LibraryController, parent: QObject) -> None:
        super().__init__(parent)
        self.microphone: str | None = None
        self.task = Task(self)
        self.task.failed.connect(controller.noticed)
        self.task.busy_changed.connect(self.changed)
        self._controller = controller
        self._models = JobModels()
        self._status = ""

    @property
    def status(self) -> str:
        return self._status if self.task.busy else ""

    def by_sound(self, record: Record, region: tuple[float, float] | None = None) -> None:
        finder = self._controller.library.finder
        if region:
            self._start(lambda run: self._of_region(run, record, *region))
        elif finder.can_compare(record.id):
            self.task.cancel()
            self._show(finder.example(record.id))
        else:
            self._controller.noticed.emit(
                f"{record.name} cannot be compared: it is silent, or has not been captioned yet."
            )

    def by_file(self, path: str) -> None:
        self._start(lambda run: self._of_file(run, path))

    def toggle_microphone(self) -> None:
        if self.status == MAKE_THE_SOUND:
            self.task.request_stop()
        else:
            self._start(self._of_microphone, "Opening the microphone…")

    def _start(self, make: Callable[[Run], Example], status: str = COMPARING) -> None:
        self.task.cancel()
        self._status = status
        self.task.start(make, then=self._show)

    def _show(self, example: Example) -> None:
        self._controller.show(from_top=True, like=example, query="")

    def _set_status(self, status: str) -> None:
        self._status = status
        self.changed.emit()

    def _captioner(self) -> "Captioner":
        return self._models.load(replace(self._controller.worker.job_settings, options=Options()))

    def _of_region(self, run: Run, record: Record, start_s: float, end_s: float) -> Example:
        timeline = self._captioner().caption(
            record.path, start_s=start_s, end_s=end_s, track=record.track, progress=lambda *_: run.check()
        )
        return Example.of(
            timeline, f"{record.name}, {clock(start_s, decimals=1)} – {clock(end_s, decimals=1)}"
        )

    def _of_file(self, run: Run, path: str) -> Example:
        # Unlike `caption`, this decodes in a child process, which a damaged file can only crash by itself.
        with closing(self._captioner().caption_each([path], Options(), lambda *_: run.check())) as results:
            result = next(results)
        if isinstance(result, Failure):
            raise AudioError(result.error)
        return Example.of(result)

    def _of_microphone(self, run: Run) -> Example:
        from act_core.live.inputs import device_input
        from act_core.live.one_sound import record_one_sound

        wave, rate_hz = record_one_sound(
            device_input(self.microphone), run.stop, lambda: run.tell(self._set_status, MAKE_THE_SOUND)
        )
        run.tell(self._set_status, COMPARING)
        return Example.of(self._captioner().caption(wave, rate_hz=rate_hz), "the sound that you made")

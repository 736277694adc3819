"""Listening, as the window sees it."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from act_app.loading import load_captioner
from act_app.settings import Settings
from act_app.window.tasks import Run, Task
from act_core.live.alerts.kinds import Sensitivity
from act_core.live.events import NOT_LISTENING, Line, Status
from act_core.live.alerts.settings import AlertSettings

if TYPE_CHECKING:
    from act_core.live.listener import Listener

SNOOZE_MINUTES = 15
SILENT_S = 5  # with no word from the live thread
GETTING_READY = "Getting ready…"
UNANSWERED = "Listening has stalled: this computer is too busy, or the sound device has hung."


class LiveController(QObject):
    changed = Signal()  # its status, or what it is doing
    lined = Signal(object)  # Line
    alerts_changed = Signal()
    noticed = Signal(str)

    def __init__(self, settings: Settings, change: Callable[..., None], parent: QObject) -> None:
        super().__init__(parent)
        self.settings, self.change = settings, change
        self.status, self.caption = Status(None), ""
        self.alerts: list[Line] = []  # those not yet dismissed: the latest of each kind
        self.snoozed_until: dict[str, float] = {}
        self.task, self.recorder = Task(self), Task(self)
        self._listener: Listener | None = None
        self._told_at = 0.0
        self._failure: str | None = None
        self.task.busy_changed.connect(self._follow_task)
        self.task.failed.connect(self._fail)
        self.recorder.busy_changed.connect(self.changed)
        self.recorder.failed.connect(self.noticed)
        self._watchdog = QTimer(self, interval=1_000)
        self._watchdog.timeout.connect(self._check)

    @property
    def headline(self) -> str:
        if self.status.ring:
            return self.caption or "Listening…"
        return GETTING_READY if self.task.busy and not self.status.problem else NOT_LISTENING

    def toggle(self) -> None:
        if self.task.busy:
            self.task.wind_down()
        else:
            self.start()

    def start(self) -> None:
        if not self.task.busy:
            self._begin()

    def use(self, settings: Settings, *, reload: bool = False) -> None:
        old, self.settings = self.settings, settings
        self._watch()
        if self.task.busy and (
            reload or (old.captioning, old.microphone) != (settings.captioning, settings.microphone)
        ):
            self.task.wind_down()
            self._begin()
        self.changed.emit()

    def snooze(self, key: str, minutes: float = SNOOZE_MINUTES) -> None:
        self.snoozed_until[key] = time.time() + 60 * minutes
        self._watch()
        self.changed.emit()

    def snooze_latest(self) -> None:
        if self.alerts:
            self.snooze(self.alerts.pop().alert or "")
            self.alerts_changed.emit()

    def dismiss(self) -> None:
        self.alerts.clear()
        self.alerts_changed.emit()

    def set_alert(self, key: str, sensitivity: Sensitivity | None) -> None:
        alerts = self.settings.alerts | {key: sensitivity}
        self.change(alerts={key: how for key, how in alerts.items() if how})

    def recall(self) -> None:
        """The taught sounds have changed."""
        if self._listener:
            self._listener.recall()

    def toggle_recording(self) -> None:
        if self.recorder.busy:
            self.recorder.wind_down()
        else:
            self.start()
            self.recorder.start(
                self._record, then=lambda path: self.noticed.emit(f"The recording is in {path}")
            )

    def _record(self, run: Run) -> Path:
        from act_core.live.recorder import new_recording, record

        record(path := new_recording(), lambda: self.status.ring, run.stop)
        return path

    def _begin(self) -> None:
        settings = self.settings
        self.task.start(lambda run: self._listen(run, settings))
        self._show(Status(None))

    def _listen(self, run: Run, settings: Settings) -> None:
        from act_core.live.listener import Listener
        from act_core.live.sources import device

        captioner, notices = load_captioner(settings)  # a model of its own, so that it never waits for a file
        for notice in notices:
            run.tell(self.noticed.emit, notice)
        listener = Listener(
            captioner, settings.options, AlertSettings(settings.alerts), partial(run.offer, self._show)
        )
        run.tell(self._adopt, listener)
        listener.run(device(settings.microphone), run.stop)

    def _adopt(self, listener: "Listener") -> None:
        self._listener = listener
        self._watch()

    def _watch(self) -> None:
        if self._listener:
            self._listener.watch = AlertSettings(dict(self.settings.alerts), dict(self.snoozed_until))

    def _show(self, news: Line | Status) -> None:
        if isinstance(news, Status):
            self.status, self._told_at = news, time.monotonic()
            self.caption = self.caption if news.ring else ""
        elif news.kind == "sound":
            self.caption = news.text and news.text + " (unsure)" * news.uncertain
        elif news.kind == "alert":
            self.alerts = [*(other for other in self.alerts if other.alert != news.alert), news]
            self.alerts.sort(key=lambda alert: alert.alert == "smoke-alarm")  # which nothing may cover
            self.alerts_changed.emit()
        if isinstance(news, Line) and news.text:
            self.lined.emit(news)
        self.changed.emit()

    def _check(self) -> None:
        if self.status.ring and time.monotonic() - self._told_at > SILENT_S:
            self.status = Status(self.status.ring, UNANSWERED)
            self.changed.emit()

    def _fail(self, message: str) -> None:
        self._show(Line("notice", f"{NOT_LISTENING}: {message}"))
        self._show(Status(None, message))
        self._failure = message

    def _follow_task(self, busy: bool) -> None:
        if busy:
            self._failure = None
            self._watchdog.start()
        else:
            self._watchdog.stop()
            self.recorder.wind_down()
            self._listener = None
            self._show(Status(None, self._failure))

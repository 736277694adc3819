"""Runs the listener on a background thread, and holds the state that the live widgets show."""

import time
from collections.abc import Callable
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from act_app.loading import load_captioner
from act_app.settings import Settings
from act_app.window.live.problem_log import ProblemLog
from act_app.window.tasks import Run, Task
from act_core.audio.stream import Samples
from act_core.live.alerts.answers import save_answer, sound_of
from act_core.live.alerts.keys import AlertKey, Trigger
from act_core.live.alerts.settings import AlertSettings
from act_core.live.events import InputLost, InputRestored, Line, LiveEvent, Problem, ProblemKind, Status
from act_core.live.messages import message_for
from act_core.tagging.alert_kinds import Sensitivity

if TYPE_CHECKING:
    from act_core.live.listener import Listener

SNOOZE_MINUTES = 15
HUNG_AFTER_S = 5  # with no status from the listener
HUNG = Problem(
    ProblemKind.LISTENER_HUNG,
    "Listening has stalled. This computer is too busy, or the sound device has hung.",
)


class ListeningState(Enum):
    STOPPED = auto()
    STARTING = auto()
    LISTENING = auto()
    INTERRUPTED = auto()  # the input was lost, and is being tried again


class LiveController(QObject):
    changed = Signal()  # its state, status or settings
    line_received = Signal(object)  # Line
    alerts_changed = Signal()
    messaged = Signal(object)  # Message
    words_requested = Signal(str)  # the speech model's name
    noticed = Signal(str)  # a message for the user

    def __init__(self, settings: Settings, change_settings: Callable[..., None], parent: QObject) -> None:
        super().__init__(parent)
        self.settings = settings
        self.change_settings = change_settings
        self.status = Status(None)
        self.alerts: list[Line] = []  # the latest for each key, until it is dismissed; the newest is last
        self.is_on = False  # what the user last asked for. The task takes a moment to follow.
        self.offers_words = False
        self.task = Task(self)
        self.recorder = Task(self)
        self._answer_task = Task(self)
        self._alert_sounds: dict[Line, Samples | None] = {}  # only in memory, unless the user answers
        self._may_offer_words = True
        self._problem_log = ProblemLog()
        self._snoozed_until: dict[AlertKey, float] = {}
        self._listener: Listener | None = None
        self._status_received_at = 0.0
        self._failure: Problem | None = None
        self.task.busy_changed.connect(self._follow_task)
        self.task.failed.connect(self._show_failure)
        self.recorder.busy_changed.connect(self.changed)
        self.recorder.failed.connect(self.noticed)
        self._answer_task.failed.connect(self.noticed)
        self._watchdog = QTimer(self, interval=1_000)
        self._watchdog.timeout.connect(self._check_for_hang)

    @property
    def state(self) -> ListeningState:
        if self.status.ring:
            return ListeningState.LISTENING
        if not self.task.busy:
            return ListeningState.STOPPED
        return ListeningState.INTERRUPTED if self.status.problem else ListeningState.STARTING

    @property
    def headline(self) -> str:
        """The current caption, or else the state in words."""
        problem = self.status.problem
        caption = self.status.caption
        match self.state:
            case ListeningState.LISTENING if problem and problem.kind is ProblemKind.INPUT_MUTED:
                return "No signal"  # "Silence" would tell the user that the room is quiet
            case ListeningState.LISTENING if caption:
                return f"{caption.text} (unsure)" if caption.uncertain else caption.text
            case ListeningState.LISTENING:
                return "Listening…"
            case ListeningState.STARTING:
                return "Getting ready…"
        return "Not listening"

    @property
    def alert_settings(self) -> AlertSettings:
        return replace(
            AlertSettings.from_stored(self.settings.alerts), snoozed_until=dict(self._snoozed_until)
        )

    def toggle(self) -> None:
        if self.is_on:
            self.is_on = False
            self.task.request_stop()
            self.changed.emit()
        else:
            self.start()

    def start(self) -> None:
        if not self.is_on:
            self.is_on = True
            self._start_listener()

    def use(self, settings: Settings, *, reload: bool = False) -> None:
        """Apply new settings. The listener restarts if they affect it, or if `reload` is set."""
        old = self.settings
        self.settings = settings
        self._send_alert_settings()
        must_restart = (
            reload or old.captioning != settings.captioning or old.microphone != settings.microphone
        )
        if settings.speech_model or old.speech_model:
            self.offers_words = self._may_offer_words = False
        if self.is_on and must_restart:
            self.task.request_stop()
            self._start_listener()
        self.changed.emit()

    def snooze(self, key: AlertKey) -> None:
        self._snoozed_until[key] = time.time() + 60 * SNOOZE_MINUTES
        self._send_alert_settings()

    def end_snooze(self, key: AlertKey) -> None:
        self._snoozed_until.pop(key, None)
        self._send_alert_settings()

    def snooze_latest(self) -> None:
        if not self.alerts:
            return
        if key := self.alerts[-1].alert:
            self.snooze(key)
        self._set_alerts(self.alerts[:-1])

    def dismiss(self) -> None:
        self._set_alerts([])

    def sound_behind(self, alert: Line) -> Samples | None:
        """None if nothing can be learned from an answer to it."""
        return self._alert_sounds.get(alert)

    def answer(self, alert: Line, sound: Samples, *, is_right: bool) -> None:
        """Keep the sound that raised an alert, learn from it, and dismiss that alert."""
        if key := alert.alert:
            self._answer_task.start(
                lambda _: save_answer(key, sound, is_right=is_right),
                then=lambda _: self.reload_taught_sounds(),
            )
        self._set_alerts([other for other in self.alerts if other != alert])

    def end_offer_of_words(self) -> None:
        self.offers_words = self._may_offer_words = False
        self.changed.emit()

    def set_alert(self, key: AlertKey, sensitivity: Sensitivity | None) -> None:
        """None turns the alert off."""
        sensitivities = dict(self.alert_settings.sensitivities)
        if sensitivity:
            if key.trigger is Trigger.TAUGHT_SOUND and key not in sensitivities:
                self.reload_taught_sounds()  # it may have been taught since listening began
            sensitivities[key] = sensitivity
        else:
            sensitivities.pop(key, None)
        self.change_settings(alerts=AlertSettings(sensitivities).to_stored())

    def reload_taught_sounds(self) -> None:
        if self._listener:
            self._listener.reload_taught_sounds()

    def toggle_recording(self) -> None:
        if self.recorder.busy:
            self.recorder.request_stop()
        else:
            self.start()
            self.recorder.start(self._record, then=self._report_recording)

    def _record(self, run: Run) -> Path:
        from act_core.live.recorder import new_recording_path, record

        path = new_recording_path()
        record(path, lambda: self.status.ring, run.stop)
        return path

    def _report_recording(self, path: Path) -> None:
        self.noticed.emit(f"The recording was saved as {path}")

    def _start_listener(self) -> None:
        self.task.start(partial(self._listen, self.settings, self.alert_settings))
        self._receive(Status(None))

    def _listen(self, settings: Settings, alert_settings: AlertSettings, run: Run) -> None:
        from act_core.live.inputs import device_input
        from act_core.live.listener import Listener

        if run.stop.is_set():  # while it waited for the last listener to end
            return
        captioner, notices = load_captioner(settings)  # a model of its own, so that it never waits for a file
        for notice in notices:
            run.tell(self.noticed.emit, notice)
        report = partial(run.offer, self._receive_from, run)
        listener = Listener(captioner, settings.options, alert_settings, report)
        run.tell(self._set_listener, listener)
        listener.run(device_input(settings.microphone), run.stop)

    def _set_listener(self, listener: "Listener") -> None:
        self._listener = listener
        self._send_alert_settings()  # they may have changed while the model loaded

    def _send_alert_settings(self) -> None:
        if self._listener:
            self._listener.alert_settings = self.alert_settings

    def _receive_from(self, run: Run, event: LiveEvent) -> None:
        """A stopped listener's last lines count, but its status would pass for that of the next one."""
        if not (isinstance(event, Status) and run.stop.is_set()):
            self._receive(event)

    def _receive(self, event: LiveEvent) -> None:
        match event:
            case Status():
                self.status = event
                self._status_received_at = time.monotonic()
                if event.hears_speech and self._may_offer_words and not self.settings.speech_model:
                    self.offers_words = True
                if notice := self._problem_log.notice_of(event):
                    self._receive_line(notice)
            case InputLost() | InputRestored():
                self._receive_line(event.as_line())
            case Line():
                self._receive_line(event)
        if message := message_for(event):
            self.messaged.emit(message)
        self.changed.emit()

    def _receive_line(self, line: Line) -> None:
        if line.kind == "alert":
            self._alert_sounds[line] = sound_of(line, self.status.ring) if self.status.ring else None
            self._set_alerts([*(other for other in self.alerts if other.alert != line.alert), line])
        self.line_received.emit(line)

    def _set_alerts(self, alerts: list[Line]) -> None:
        self.alerts = alerts
        self._alert_sounds = {alert: self.sound_behind(alert) for alert in alerts}
        self.alerts_changed.emit()

    def _check_for_hang(self) -> None:
        if self.status.ring and time.monotonic() - self._status_received_at > HUNG_AFTER_S:
            self._receive(Status(self.status.ring, HUNG))

    def _show_failure(self, message: str) -> None:
        self._failure = Problem(ProblemKind.LISTENER_FAILED, message)
        self._receive(InputLost(self._failure))
        self._receive(Status(None, self._failure))

    def _follow_task(self, busy: bool) -> None:
        if busy:
            self._failure = None
            self._watchdog.start()
        else:
            self.is_on = False
            self._watchdog.stop()
            self.recorder.request_stop()
            self._listener = None
            self._receive(Status(None, self._failure))

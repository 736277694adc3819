"""The Live page: what is heard, as it happens."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QPushButton, QSizePolicy, QWidget

from act_app.window.live.alerts_dialog import AlertsDialog
from act_app.window.live.controller import LiveController
from act_app.window.live.history import History
from act_app.window.live.meter import LevelMeter
from act_app.window.live.words import Words
from act_app.window.tag_bars import TagBars
from act_app.window.tasks import Task
from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, Label, button, column, frame, row
from act_core.audio.devices.microphone import list_microphones
from act_core.live.alerts.kinds import NO_SAFETY_DEVICE
from act_core.live.sources import OUTPUT

if TYPE_CHECKING:
    from act_app.window.plots.scrolling import ScrollingSpectrogram


class LivePage(QWidget):
    def __init__(self, live: LiveController, theme: Theme, ask_about_speech: Callable[[], None]) -> None:
        super().__init__()
        self._live, self._theme, self._scanner, self._lack = live, theme, Task(self), ""
        self.start_button = button(theme, "Start listening", "microphone", live.toggle, "primary")
        self.microphones = QComboBox(minimumContentsLength=20)
        self.microphones.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._refresh_button = button(theme, "Look for microphones again", "refresh", self.scan, "flat")
        self.meter = LevelMeter(live)
        self.speech_button = button(theme, "Words: off", "account-voice", ask_about_speech)
        self._alerts_button = button(theme, "Alerts…", "bell-outline", self.ask_about_alerts)
        self.overlay_button = button(theme, "Overlay", "subtitles-outline", self.toggle_overlay)
        self.record_button = button(theme, "Record", "record-circle-outline", live.toggle_recording)
        self.caption, self.words = Label(role="display", wrap=True), Words(live, rows=3)
        self.problem = Label(role="problem", wrap=True)
        self.tag_bars = TagBars(theme, rows=4)
        self.history = History(live, theme)
        self._lay_out()
        self._offer(None)
        self.microphones.activated.connect(lambda: live.change(microphone=self.microphones.currentData()))
        self._scanner.failed.connect(self._show_lack)
        live.changed.connect(self._refresh)
        self._state: object = None
        self._refresh()

    def _lay_out(self) -> None:
        self.microphones.setAccessibleName("Listen to")
        self.overlay_button.setCheckable(True)
        self.words.setProperty("role", "words")
        controls = row(
            *(self.start_button, self.microphones, self._refresh_button, self.meter, STRETCH),
            *(self.speech_button, self._alerts_button, self.overlay_button, self.record_button),
        )
        now = frame(column(controls, self.problem, self.caption, self.words, spacing=10, margin=14), "card")
        now.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._side = column(self.tag_bars, margin=12)
        below = row(spacing=10)
        below.addWidget(self.history, 3)
        below.addWidget(frame(self._side, "card"), 2)
        warning = Label(f"{NO_SAFETY_DEVICE} No sound is stored unless you press Record.", "muted", wrap=True)
        self.setLayout(column(now, below, warning, grow=below, spacing=10))

    @cached_property
    def spectrogram(self) -> "ScrollingSpectrogram":
        """Made on first use, since pyqtgraph is too slow to load before the first frame."""
        from act_app.window.plots.scrolling import ScrollingSpectrogram

        made = ScrollingSpectrogram(self._theme)
        made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        made.setMinimumHeight(60)
        self._side.insertWidget(0, made, 1)
        return made

    def showEvent(self, event: QShowEvent) -> None:
        self.spectrogram.watch(self._live.status.ring)
        self.scan()

    def scan(self) -> None:
        self._scanner.start(lambda _: list_microphones(), then=self._offer)

    def toggle_overlay(self) -> None:
        self._live.change(overlay_shown=not self._live.settings.overlay_shown)

    def ask_about_alerts(self) -> AlertsDialog:
        return AlertsDialog(self._live, self._theme, self)

    def _offer(self, names: list[str] | None) -> None:
        chosen = self._live.settings.microphone
        self.microphones.clear()
        self.microphones.addItem("Default microphone", None)
        for name in dict.fromkeys([*(names or ()), *filter(None, [chosen]), OUTPUT]):
            self.microphones.addItem("This computer's own sound" if name == OUTPUT else name, name)
        self.microphones.setCurrentIndex(max(0, self.microphones.findData(chosen)))
        if names is not None:
            self._show_lack("" if names else "No microphone was found. Plug one in, and look again.")

    def _show_lack(self, message: str) -> None:
        self._lack = message
        self._refresh()

    def _refresh(self) -> None:
        live, status, busy = self._live, self._live.status, self._live.task.busy
        self.caption.setText(live.headline)
        self.problem.say(status.problem or ("" if busy else self._lack))
        if self.isVisible():
            self.spectrogram.watch(status.ring)
        self.tag_bars.show_tags(status.tags)
        self.overlay_button.setChecked(live.settings.overlay_shown)
        if (state := (busy, live.recorder.busy, live.settings.speech_model)) != self._state:
            self._state, speaking = state, bool(live.settings.speech_model)
            self.words.setVisible(speaking)
            self._relabel(self.speech_button, f"Words: {'on' if speaking else 'off'}", "account-voice")
            self._relabel(
                self.start_button,
                *(("Stop listening", "stop") if busy else ("Start listening", "microphone")),
            )
            recording = (
                ("Stop recording", "stop-circle-outline")
                if live.recorder.busy
                else ("Record", "record-circle-outline")
            )
            self._relabel(self.record_button, *recording)

    def _relabel(self, target: QPushButton, text: str, icon: str) -> None:
        target.setText(f" {text}")
        target.setAccessibleName(text)
        self._theme.decorate(target, icon)

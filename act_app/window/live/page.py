"""The Live page: the current caption and speech, the history, and the top tags."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QPushButton, QSizePolicy, QWidget

from act_app.window.fitting import Scrolled, WrappingRow
from act_app.window.live.alerts_dialog import AlertsDialog
from act_app.window.live.controller import LiveController
from act_app.window.live.history import HistoryPanel
from act_app.window.live.messages_dialog import MESSAGES_TITLE, MessagesDialog
from act_app.window.live.messenger import Messenger
from act_app.window.live.meter import LevelMeter
from act_app.window.live.speech_offer import SpeechOffer
from act_app.window.live.spoken_words import SpokenWords
from act_app.window.tag_bars import TagBars
from act_app.window.tasks import Task
from act_app.window.theme import Theme
from act_app.window.widgets import Label, button, column, frame, row
from act_core.audio.devices.microphone import list_microphones
from act_core.live.events import ProblemKind
from act_core.live.inputs import SYSTEM_OUTPUT
from act_core.tagging.alert_kinds import NO_SAFETY_DEVICE

if TYPE_CHECKING:
    from act_app.window.plots.scrolling import ScrollingSpectrogram


class LivePage(QWidget):
    def __init__(self, live: LiveController, theme: Theme, ask_about_speech: Callable[[], None]) -> None:
        super().__init__()
        self._live = live
        self._theme = theme
        self._scan_task = Task(self)
        self._messenger = Messenger(live, self)
        self._scan_problem = ""  # why no microphone is listed
        self.start_button = button(theme, "Start listening", "microphone", live.toggle, "primary")
        self.microphones = QComboBox(minimumContentsLength=20)
        self.microphones.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._refresh_button = button(theme, "Refresh the list of microphones", "refresh", self.scan, "flat")
        self.meter = LevelMeter(live)
        self.speech_button = button(theme, "Speech: off", "account-voice", ask_about_speech)
        self._alerts_button = button(theme, "Alerts…", "bell-outline", self.ask_about_alerts)
        self._messages_button = button(theme, "Send to…", "cellphone-message", self.ask_about_messages)
        self.overlay_button = button(theme, "Overlay", "subtitles-outline", self.toggle_overlay)
        self.record_button = button(theme, "Record", "record-circle-outline", live.toggle_recording)
        self.caption = Label(role="display", wrap=True)
        self.words = SpokenWords(live, min_rows=2)
        self.speech_offer = SpeechOffer(live, theme)
        self.problem = Label(role="problem", wrap=True)
        self._loading_note = Label(role="muted", wrap=True)
        self.tag_bars = TagBars(theme, rows=4)
        self.history = HistoryPanel(live, theme)
        self._lay_out()
        self._list_microphones([])
        self.microphones.activated.connect(self._choose_microphone)
        self._scan_task.failed.connect(self._show_scan_problem)
        live.changed.connect(self._refresh)
        self._refresh()

    def _lay_out(self) -> None:
        self.microphones.setAccessibleName("Listen to")
        self._messages_button.setToolTip(MESSAGES_TITLE)
        self.overlay_button.setCheckable(True)
        self.words.setProperty("role", "words")
        controls = WrappingRow(
            row(self.start_button, self.microphones, self._refresh_button, self.meter),
            row(
                self.speech_button,
                self._alerts_button,
                self._messages_button,
                self.overlay_button,
                self.record_button,
            ),
        )
        current = frame(
            column(
                controls,
                self.problem,
                self._loading_note,
                self.caption,
                self.words,
                self.speech_offer,
                margin=12,
            ),
            "card",
        )
        current.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._side = column(self.tag_bars)
        below = row(spacing=10)
        below.addWidget(self.history, 3)
        # It scrolls by itself, or on a low screen it would push the history's newest lines out of view.
        below.addWidget(frame(column(Scrolled(self._side), margin=12), "card"), 2)
        warning = Label(f"{NO_SAFETY_DEVICE} No audio is saved unless you ask for it.", "muted", wrap=True)
        self.setLayout(column(Scrolled(column(current, below, warning, grow=below, spacing=10))))

    @cached_property
    def spectrogram(self) -> "ScrollingSpectrogram":
        """Made on first use, since pyqtgraph is too slow to load before the first frame."""
        from act_app.window.plots.scrolling import ScrollingSpectrogram

        spectrogram = ScrollingSpectrogram(self._theme)
        spectrogram.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        spectrogram.setMinimumHeight(60)
        self._side.insertWidget(0, spectrogram, 1)
        return spectrogram

    @cached_property
    def _messages_dialog(self) -> MessagesDialog:
        return MessagesDialog(self._live, self._theme, self)

    def showEvent(self, event: QShowEvent) -> None:
        self.spectrogram.watch(self._live.status.ring)
        self.scan()

    def scan(self) -> None:
        self._scan_task.start(lambda _: list_microphones(), then=self._show_scan)

    def toggle_overlay(self) -> None:
        self._live.change_settings(overlay_shown=not self._live.settings.overlay_shown)

    def ask_about_alerts(self) -> AlertsDialog:
        return AlertsDialog(self._live, self._theme, self)

    def ask_about_messages(self) -> MessagesDialog:
        self._messages_dialog.open()
        return self._messages_dialog

    def _choose_microphone(self) -> None:
        self._live.change_settings(microphone=self.microphones.currentData())

    def _show_scan(self, names: list[str]) -> None:
        self._list_microphones(names)
        self._show_scan_problem(
            "" if names else "No microphone was found. Plug one in, and refresh the list."
        )

    def _list_microphones(self, names: list[str]) -> None:
        chosen = self._live.settings.microphone
        if chosen and chosen not in (*names, SYSTEM_OUTPUT):  # it stays chosen while it is unplugged
            names = [*names, chosen]
        self.microphones.clear()
        self.microphones.addItem("Default microphone", None)
        for name in names:
            self.microphones.addItem(name, name)
        self.microphones.addItem("This computer's own sound", SYSTEM_OUTPUT)
        self.microphones.setCurrentIndex(max(0, self.microphones.findData(chosen)))

    def _show_scan_problem(self, message: str) -> None:
        self._scan_problem = message
        self._refresh()

    def _refresh(self) -> None:
        live = self._live
        self.caption.setText(live.headline)
        self.words.setVisible(bool(live.settings.speech_model))
        self.tag_bars.show_tags(live.status.tags)
        if self.isVisible():
            self.spectrogram.watch(live.status.ring)
        self._refresh_problem()
        self._refresh_buttons()

    def _refresh_problem(self) -> None:
        problem = self._live.status.problem
        if problem is None:
            self._loading_note.say("")
            self.problem.say("" if self._live.task.busy else self._scan_problem)
        elif problem.kind is ProblemKind.SPEECH_LOADING:
            self._loading_note.say(problem.message)
            self.problem.say("")
        else:
            self._loading_note.say("")
            self.problem.say(problem.message)

    def _refresh_buttons(self) -> None:
        live = self._live
        self.overlay_button.setChecked(live.settings.overlay_shown)
        speech_state = "on" if live.settings.speech_model else "off"
        self._relabel(self.speech_button, f"Speech: {speech_state}", "account-voice")
        if live.is_on:
            self._relabel(self.start_button, "Stop listening", "stop")
        else:
            self._relabel(self.start_button, "Start listening", "microphone")
        if live.recorder.busy:
            self._relabel(self.record_button, "Stop recording", "stop-circle-outline")
        else:
            self._relabel(self.record_button, "Record", "record-circle-outline")

    def _relabel(self, target: QPushButton, text: str, icon: str) -> None:
        if target.accessibleName() != text:  # this is called several times a second
            target.setText(f" {text}")
            target.setAccessibleName(text)
            self._theme.decorate(target, icon)

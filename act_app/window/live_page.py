"""The Live page: what a microphone hears, as it happens."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QListWidget, QWidget

from act_app.loading import load_captioner
from act_app.settings import Settings
from act_app.window.parts import Label, button, column, frame, row
from act_app.window.plots.scrolling import ScrollingSpectrogram
from act_app.window.tag_bars import TagBars
from act_app.window.tasks import Run, Task
from act_app.window.theme import Theme
from act_core.audio.microphone import list_microphones
from act_core.options import Options
from act_core.timeline import is_silence

if TYPE_CHECKING:
    from act_core.live import Moment, Status

HISTORY_LINES = 2_000
NOT_LISTENING = "Not listening"


class LivePage(QWidget):
    noticed = Signal(str)
    microphone_chosen = Signal(object)  # its name, or None for the system's default

    def __init__(self, settings: Settings, theme: Theme) -> None:
        super().__init__()
        self._settings, self._theme, self._microphone = settings, theme, settings.microphone
        self.listener, self._scanner = Task(self), Task(self)
        self.microphones = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.start_button = button(theme, "Start listening", "microphone", self.toggle, "primary")
        self.caption, self.problem = (
            Label(NOT_LISTENING, "display", wrap=True),
            Label(role="warning", wrap=True),
        )
        self.spectrogram, self.tag_bars = ScrollingSpectrogram(theme), TagBars(theme, rows=7)
        self.history = QListWidget()
        self._lay_out()
        self._offer(None)
        self.microphones.activated.connect(self._choose)
        self.listener.busy_changed.connect(self._show_busy)
        self.listener.failed.connect(self.problem.say)
        self._scanner.failed.connect(self.problem.say)

    def _lay_out(self) -> None:
        self.microphones.setAccessibleName("Microphone")
        self.history.setAccessibleName("Earlier captions")
        self.history.setWordWrap(True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.caption.setMinimumHeight(110)
        refresh = button(self._theme, "Look for microphones again", "refresh", self.scan, "flat")
        controls = row(self.start_button, self.microphones, refresh, self.problem, grow=self.problem)
        now = frame(
            column(controls, self.caption, self.spectrogram, grow=self.spectrogram, margin=14), "card"
        )
        below = row(spacing=10)
        for heading, widget, share in (("Heard so far", self.history, 3), ("Tags", self.tag_bars, 2)):
            below.addWidget(
                frame(column(Label(heading, "heading"), widget, grow=widget, margin=14), "card"), share
            )
        self.setLayout(column(now, below, grow=now, spacing=10))

    def showEvent(self, event: QShowEvent) -> None:
        self.scan()

    def scan(self) -> None:
        self._scanner.start(lambda _: list_microphones(), then=self._offer)

    def toggle(self) -> None:
        if self.listener.busy:
            self.listener.wind_down()
        else:
            self._start()

    def use(self, settings: Settings) -> None:
        self._settings = settings
        if self.listener.busy:
            self.listener.cancel()
            self._start()

    def _start(self) -> None:
        settings, microphone = self._settings, self._microphone
        self.problem.setText("")
        self.listener.start(lambda run: self._listen(run, settings, microphone))
        self.caption.setText("Getting ready…")

    def _listen(self, run: Run, settings: Settings, microphone: str | None) -> None:
        from act_core.live import LiveCaptioner, Status, listen

        # A model of its own, so that it never waits for a file.
        captioner, notices = load_captioner(settings)
        for notice in notices:
            run.tell(self.noticed.emit, notice)
        listen(
            LiveCaptioner(captioner, Options(beam_size=settings.beam_size, style=settings.style)),
            microphone,
            lambda news: run.tell(self._show_status if isinstance(news, Status) else self._show_moment, news),
            run.stop,
        )

    def _offer(self, names: list[str] | None) -> None:
        self.microphones.clear()
        self.microphones.addItem("Default microphone", None)
        for name in dict.fromkeys([*(names or ()), *filter(None, [self._microphone])]):
            self.microphones.addItem(name, name)
        self.microphones.setCurrentIndex(max(0, self.microphones.findData(self._microphone)))
        if names is not None and not self.listener.busy:
            self.problem.setText("" if names else "No microphone was found. Plug one in, and look again.")

    def _choose(self) -> None:
        self._microphone = self.microphones.currentData()
        self.microphone_chosen.emit(self._microphone)
        self.use(self._settings)

    def _show_busy(self, busy: bool) -> None:
        text = "Stop listening" if busy else "Start listening"
        self.start_button.setText(f" {text}")
        self.start_button.setAccessibleName(text)
        self._theme.decorate(self.start_button, "stop" if busy else "microphone")
        if not busy:
            self._show_deaf()

    def _show_deaf(self) -> None:
        self.caption.setText(NOT_LISTENING)
        self.tag_bars.show_tags(())
        self.spectrogram.watch(None)

    def _show_status(self, status: "Status") -> None:
        self.spectrogram.watch(status.ring)
        self.problem.setText(status.problem or "")
        if status.ring is None:
            self._show_deaf()

    def _show_moment(self, moment: "Moment") -> None:
        caption = f"{moment.caption} (unsure)" if moment.uncertain else moment.caption
        self.caption.setText(caption)
        self.tag_bars.show_tags(moment.tags)
        if moment.changed and not is_silence(moment.caption):
            self.history.insertItem(0, f"{moment.time:%H:%M:%S}    {caption}")
            self.history.takeItem(HISTORY_LINES)

"""Teach it a sound: a few takes, and a name."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QLineEdit, QProgressBar, QWidget

from act_app.window.live.controller import LiveController
from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, Label, announce, button, column, row
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.stream import Samples
from act_core.errors import CaptionerError
from act_core.live.alerts.taught import LONGEST_NAME, RATE_HZ, TAKE_S, TAKES, teach, trimmed
from act_core.live.alerts.settings import TAUGHT

HOW = (
    f"Leave the microphone where it will stay. Press Record, and make the sound within {TAKE_S} seconds. "
    f"Do that {TAKES[0]} to {TAKES[-1]} times. The takes are stored on this computer."
)


class TeachDialog(QDialog):
    def __init__(self, live: LiveController, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self._live = live
        self.takes: list[Samples] = []
        self._from: tuple[RingBuffer, float] | None = None
        self.name = QLineEdit(placeholderText="Its name, such as Front door", maxLength=LONGEST_NAME)
        self.name.setAccessibleName("The sound's name")
        self.progress, self._bar = Label(role="title", wrap=True), QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Recording")
        self.record_button = button(theme, "Record a take", "", self._record)
        self._drop_button = button(theme, "Drop the last take", "", self._drop)
        self.save_button = button(theme, "Alert me to it", "", self._save, "primary")
        buttons = row(
            self.record_button,
            self._drop_button,
            STRETCH,
            button(theme, "Cancel", "", self.reject),
            self.save_button,
        )
        self.setLayout(
            column(Label(HOW, wrap=True), self.name, self.progress, self._bar, buttons, spacing=14, margin=20)
        )
        self.setWindowTitle("Teach it a sound")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        self._news = "No takes yet."
        live.start()
        self._tick()
        self.open()

    def _record(self) -> None:
        if ring := self._live.status.ring:
            self._from = ring, ring.now_s
            self._say("Recording: make the sound now.")

    def _drop(self) -> None:
        del self.takes[-1:]
        self._say(f"Takes: {len(self.takes)} of {TAKES[-1]}.")

    def _tick(self) -> None:
        ring = self._live.status.ring
        if self._from and self._from[0] is not ring:
            self._from = None
            self._say("That take was lost, since the sound stopped.")
        elif self._from and ring and ring.now_s >= self._from[1] + TAKE_S:
            self._keep(ring.wave(self._from[1], self._from[1] + TAKE_S, RATE_HZ))
        self._bar.setValue(round(100 * (ring.now_s - self._from[1]) / TAKE_S) if ring and self._from else 0)
        self.progress.setText(self._news if ring else self._live.status.problem or self._live.headline)
        self.record_button.setEnabled(bool(ring) and len(self.takes) < TAKES[-1])
        self._drop_button.setEnabled(bool(self.takes))
        self.save_button.setEnabled(len(self.takes) >= TAKES[0] and bool(self.name.text().strip()))

    def _keep(self, wave: Samples) -> None:
        self._from = None
        try:
            self.takes.append(trimmed(wave))
        except CaptionerError as error:
            self._say(f"That take was not kept: {error}.")
        else:
            enough = " That is enough; more make it surer." * (TAKES[0] <= len(self.takes) < TAKES[-1])
            self._say(f"Takes: {len(self.takes)} of {TAKES[-1]}.{enough}")

    def _save(self) -> None:
        try:
            sound = teach(self.name.text(), self.takes)
        except CaptionerError as error:
            self._say(str(error))
            return
        self._live.set_alert(TAUGHT + sound.name, "normal")
        self._live.recall()
        self.accept()

    def _say(self, news: str) -> None:
        self._news = news
        announce(self, news)

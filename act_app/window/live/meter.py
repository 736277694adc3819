"""The input's level, as a bar and as a number."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from act_app.window.live.controller import LiveController
from act_app.window.widgets import Label, row
from act_core.audio import level

FLOOR_DB = -70
FALL_DB = 4  # the most that the bar falls in a frame
FRAME_MS = 125


class LevelMeter(QWidget):
    def __init__(self, live: LiveController) -> None:
        super().__init__()
        self._live = live
        self.bar = QProgressBar(minimum=FLOOR_DB, maximum=0, textVisible=False)
        self.bar.setAccessibleName("Input level")
        self.bar.setFixedWidth(110)
        self._label = Label(role="muted")
        self._label.setFixedWidth(self.fontMetrics().horizontalAdvance("Too loud "))
        self.setLayout(row(self.bar, self._label))
        self._timer = QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(self._measure)
        live.task.busy_changed.connect(self._set_running)
        self._clear()

    def _set_running(self, running: bool) -> None:
        if running:
            self._timer.start()
        else:
            self._timer.stop()
            self._clear()

    def _clear(self) -> None:
        self.bar.setValue(FLOOR_DB)
        self._label.setText("")

    def _measure(self) -> None:
        if not self.isVisible():
            return
        ring = self._live.status.ring
        if ring is None:
            self._clear()
            return
        frames = ring.rate_hz * FRAME_MS // 1_000
        peak_db = round(level.peak_db(ring.read(ring.written - frames, ring.written)))
        shown_db = min(0, max(FLOOR_DB, peak_db, self.bar.value() - FALL_DB))
        self.bar.setValue(shown_db)
        self._label.setText("Too loud" if peak_db >= 0 else f"{shown_db} dB")

"""The input's level, as a bar and in words."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from act_app.window.live.controller import LiveController
from act_app.window.widgets import Label, row
from act_core.audio import level

FLOOR_DB, FALL_DB = -70, 4
FRAME_MS = 125


class LevelMeter(QWidget):
    def __init__(self, live: LiveController) -> None:
        super().__init__()
        self._live = live
        self.bar = QProgressBar(minimum=FLOOR_DB, maximum=0, textVisible=False)
        self._figure = Label(role="muted")
        self.bar.setAccessibleName("Input level")
        self.bar.setFixedWidth(110)
        self._figure.setFixedWidth(self.fontMetrics().horizontalAdvance("Too loud "))
        self.setLayout(row(self.bar, self._figure))
        self._timer = QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(self._measure)
        live.task.busy_changed.connect(lambda busy: self._timer.start() if busy else self._rest())

    def _rest(self) -> None:
        self._timer.stop()
        self.bar.setValue(FLOOR_DB)
        self._figure.setText("")

    def _measure(self) -> None:
        if self.isVisible():
            ring = self._live.status.ring
            wave = ring.read(ring.written - ring.rate_hz * FRAME_MS // 1_000, ring.written) if ring else None
            peak_db = FLOOR_DB if wave is None else round(level.peak_db(wave))
            self.bar.setValue(min(0, max(FLOOR_DB, peak_db, self.bar.value() - FALL_DB)))
            self._figure.setText(
                "" if wave is None else "Too loud" if peak_db >= 0 else f"{self.bar.value()} dB"
            )

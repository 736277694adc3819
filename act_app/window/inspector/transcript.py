"""The spoken lines as a list, to be read whole and reached by keyboard."""

from bisect import bisect_right
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QSizePolicy, QWidget

from act_app.window.widgets import Label, column
from act_core.formats.times import clock
from act_core.timeline import Speech


class Transcript(QWidget):
    seek_requested = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self._starts: list[float] = []
        self.lines = QListWidget()
        self.lines.setWordWrap(True)
        self.lines.setAccessibleName("Spoken words")
        self.lines.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.lines.setLayoutMode(QListWidget.LayoutMode.Batched)
        self.lines.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for signal in (self.lines.itemClicked, self.lines.itemActivated):
            signal.connect(lambda: self.seek_requested.emit(self._starts[self.lines.currentRow()]))
        self.setLayout(column(Label("Spoken words", "heading"), self.lines, grow=self.lines, spacing=4))
        self.hide()

    def show_speech(self, speech: Sequence[Speech]) -> None:
        self._starts = [line.start for line in speech]
        self.lines.clear()
        self.lines.addItems([f"{clock(line.start)}   {line.text}" for line in speech])
        self.setVisible(bool(speech))

    def follow(self, time_s: float) -> None:
        """Select the last line that starts by this time."""
        self.lines.setCurrentRow(bisect_right(self._starts, time_s + 1e-3) - 1)

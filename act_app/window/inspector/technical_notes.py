"""The recording's faults as a list. Choosing one moves the cursor to it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QSizePolicy, QWidget

from act_app.window.widgets import Label, column
from act_core.formats.technical_notes import note_line
from act_core.timeline import TechnicalNote

ROWS = 3


class TechnicalNotes(QWidget):
    seek_requested = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self._notes: Sequence[TechnicalNote] = ()
        self.lines = QListWidget()
        self.lines.setAccessibleName("Technical notes")
        self.lines.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.lines.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for signal in (self.lines.itemClicked, self.lines.itemActivated):
            signal.connect(lambda: self.seek_requested.emit(self._notes[self.lines.currentRow()].start))
        self.setLayout(column(Label("Technical notes", "heading"), self.lines, grow=self.lines, spacing=4))
        self.setContentsMargins(5, 0, 0, 6)
        self.hide()

    def show_notes(self, notes: Sequence[TechnicalNote]) -> None:
        self._notes = notes
        self.lines.clear()
        self.lines.addItems([note_line(note) for note in notes])
        rows_height = min(len(notes), ROWS) * self.lines.sizeHintForRow(0)
        self.lines.setFixedHeight(rows_height + 2 * self.lines.frameWidth())
        self.setVisible(bool(notes))

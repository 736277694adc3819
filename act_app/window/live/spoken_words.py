"""The last lines of speech. They scroll up a row at a time, so that text never moves sideways."""

from dataclasses import replace

from PySide6.QtCore import QPointF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QTextLayout, QTextLine, QTextOption
from PySide6.QtWidgets import QWidget

from act_app.window.live.controller import LiveController
from act_core.live.events import Line

CLEAR_AFTER_S = 15
MAX_LINES = 8
ROWS = 3  # where there is room
LINE_SEPARATOR = "\u2028"  # QTextLayout does not break at "\n"


class SpokenWords(QWidget):
    def __init__(self, live: LiveController, min_rows: int) -> None:
        super().__init__()
        self._min_rows = min_rows
        self._lines_by_id: dict[str, Line] = {}
        self.colour: QColor | None = None  # None: the theme's
        self.setAccessibleName("Spoken words")
        self._clear_timer = QTimer(self, singleShot=True, interval=1_000 * CLEAR_AFTER_S)
        self._clear_timer.timeout.connect(self._clear)
        live.line_received.connect(self._add)

    def text(self) -> str:
        """A speaker is named only where the speaker changes."""
        rows = []
        speaker = None
        for line in self._lines_by_id.values():
            rows.append((replace(line, speaker=None) if line.speaker == speaker else line).display_text)
            speaker = line.speaker or speaker
        return "\n".join(rows)

    def sizeHint(self) -> QSize:
        return QSize(0, ROWS * self.fontMetrics().lineSpacing())

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self._min_rows * self.fontMetrics().lineSpacing())

    def paintEvent(self, event: QPaintEvent) -> None:
        layout = QTextLayout(self.text().replace("\n", LINE_SEPARATOR), self.font())
        rows = _wrap(layout, self.width())
        row_height = self.fontMetrics().lineSpacing()
        rows_that_fit = max(1, self.height() // row_height)
        with QPainter(self) as painter:
            painter.setPen(self.colour or self.palette().text().color())
            for index, row in enumerate(rows[-rows_that_fit:]):
                row.draw(painter, QPointF(0, index * row_height))

    def _add(self, line: Line) -> None:
        if line.kind != "speech":
            return
        self._lines_by_id[line.id] = line
        for old_id in list(self._lines_by_id)[:-MAX_LINES]:
            del self._lines_by_id[old_id]
        self._clear_timer.start()
        self._refresh()

    def _clear(self) -> None:
        self._lines_by_id.clear()
        self._refresh()

    def _refresh(self) -> None:
        self.setAccessibleDescription(self.text())
        self.update()


def _wrap(layout: QTextLayout, width: int) -> list[QTextLine]:
    option = QTextOption(Qt.AlignmentFlag.AlignLeft)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    rows = []
    layout.beginLayout()
    while (row := layout.createLine()).isValid():
        row.setLineWidth(width)
        rows.append(row)
    layout.endLayout()
    return rows

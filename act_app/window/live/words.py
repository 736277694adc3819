"""The last spoken lines. They roll up a row at a time, so that what is being read does not move sideways."""

from PySide6.QtCore import QPointF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QTextLayout, QTextOption
from PySide6.QtWidgets import QWidget

from act_app.window.live.controller import LiveController
from act_core.live.events import Line

STAYS_S = 15
MOST_LINES = 8


class Words(QWidget):
    def __init__(self, live: LiveController, rows: int) -> None:
        super().__init__()
        self._rows = rows
        self._lines: dict[str, Line] = {}
        self.colour: QColor | None = None
        self.setAccessibleName("Spoken words")
        self._timer = QTimer(self, singleShot=True, interval=1_000 * STAYS_S)
        self._timer.timeout.connect(self._clear)
        live.lined.connect(self._add)

    def text(self) -> str:
        return "\n".join(line.shown for line in self._lines.values())

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self._rows * self.fontMetrics().lineSpacing())

    def paintEvent(self, event: QPaintEvent) -> None:
        layout = QTextLayout(self.text().replace("\n", "\u2028"), self.font())
        spacing = self.fontMetrics().lineSpacing()
        rows = []
        option = QTextOption(Qt.AlignmentFlag.AlignLeft)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        layout.beginLayout()
        while (row := layout.createLine()).isValid():
            row.setLineWidth(self.width())
            rows.append(row)
        layout.endLayout()
        with QPainter(self) as painter:
            painter.setPen(self.colour or self.palette().text().color())
            for number, row in enumerate(rows[-max(1, self.height() // spacing) :]):
                row.draw(painter, QPointF(0, number * spacing))

    def _add(self, line: Line) -> None:
        if line.kind == "speech":
            self._lines[line.id] = line
            self._lines = dict(list(self._lines.items())[-MOST_LINES:])
            self._timer.start()
            self._refresh()

    def _clear(self) -> None:
        self._lines.clear()
        self._refresh()

    def _refresh(self) -> None:
        self.setAccessibleDescription(self.text())
        self.update()

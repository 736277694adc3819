"""The strongest tags, each with a bar for its probability."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from act_app.window.theme import Theme
from act_core.timeline import Tag

FAINTEST = 0.005  # what would be shown as 0%


class TagBars(QWidget):
    def __init__(self, theme: Theme, rows: int) -> None:
        super().__init__()
        self._theme, self._rows = theme, rows
        self.tags: Sequence[Tag] = ()
        self.setAccessibleName("Tags")

    def show_tags(self, tags: Sequence[Tag]) -> None:
        self.tags = [tag for tag in tags if tag.score >= FAINTEST][: self._rows]
        self.setAccessibleDescription(", ".join(f"{tag.label} {tag.score:.0%}" for tag in self.tags))
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(220, self._rows * (self.fontMetrics().height() + 8))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, metrics = self._theme.colours, self.fontMetrics()
        height, figure = metrics.height() + 8, metrics.horizontalAdvance(" 100%")
        names = self.width() // 2
        middle = Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, tag in enumerate(self.tags):
                line = QRectF(0, index * height, self.width(), height)
                painter.setPen(QColor(colours.text))
                painter.drawText(
                    line, middle, metrics.elidedText(tag.label, Qt.TextElideMode.ElideRight, names - 8)
                )
                painter.setPen(QColor(colours.muted))
                painter.drawText(line, middle | Qt.AlignmentFlag.AlignRight, f"{tag.score:.0%}")
                painter.setPen(Qt.PenStyle.NoPen)
                for share, colour in ((1, colours.raised), (tag.score, colours.accent)):
                    length = max(3, share * (self.width() - names - figure))
                    painter.setBrush(QColor(colour))
                    painter.drawRoundedRect(QRectF(names, line.center().y() - 4, length, 8), 4, 4)

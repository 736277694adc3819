"""The strongest tags, each with a bar for its probability."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from act_app.window.theme import Theme
from act_core.timeline import Tag

MIN_SCORE = 0.005  # anything less would be shown as 0%


class TagBars(QWidget):
    def __init__(self, theme: Theme, rows: int) -> None:
        super().__init__()
        self._theme = theme
        self._rows = rows
        self.tags: Sequence[Tag] = ()
        self.setAccessibleName("Tags")

    def show_tags(self, tags: Sequence[Tag]) -> None:
        self.tags = [tag for tag in tags if tag.score >= MIN_SCORE][: self._rows]
        self.setAccessibleDescription(", ".join(f"{tag.label} {tag.score:.0%}" for tag in self.tags))
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(220, self._rows * (self.fontMetrics().height() + 8))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = self._theme.colours
        metrics = self.fontMetrics()
        height = metrics.height() + 8
        name_width = self.width() // 2
        bar_width = self.width() - name_width - metrics.horizontalAdvance(" 100%")
        middle = Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, tag in enumerate(self.tags):
                line = QRectF(0, index * height, self.width(), height)
                painter.setPen(QColor(colours.text))
                painter.drawText(
                    line, middle, metrics.elidedText(tag.label, Qt.TextElideMode.ElideRight, name_width - 8)
                )
                painter.setPen(QColor(colours.muted))
                painter.drawText(line, middle | Qt.AlignmentFlag.AlignRight, f"{tag.score:.0%}")
                painter.setPen(Qt.PenStyle.NoPen)
                for fraction, colour in ((1, colours.raised), (tag.score, colours.accent)):
                    length = max(3, fraction * bar_width)
                    painter.setBrush(QColor(colour))
                    painter.drawRoundedRect(QRectF(name_width, line.center().y() - 4, length, 8), 4, 4)

"""The strongest tags, each written whole across a bar for its probability."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from act_app.window.theme import Theme
from act_core.timeline import Tag

MIN_SCORE = 0.005  # anything less would be shown as 0%
PADDING = 6  # pixels beside the text
LEADING = 7
WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignVCenter


class TagBars(QWidget):
    """As high as `rows` single lines. A name that wraps takes its room from the weakest tag."""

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
        metrics = self.fontMetrics()
        return QSize(22 * metrics.averageCharWidth(), self._rows * (metrics.height() + LEADING))

    def name_boxes(self) -> list[QRect]:
        """Where each tag's name is written, for as many as fit."""
        metrics = self.fontMetrics()
        width = self.width() - 2 * PADDING - metrics.horizontalAdvance(" 100%")
        boxes: list[QRect] = []
        top = 0
        for tag in self.tags:
            height = metrics.boundingRect(QRect(0, 0, width, 0), WRAPPED, tag.label).height() + LEADING
            if boxes and top + height > self.height():
                break
            boxes.append(QRect(PADDING, top, width, height))
            top += height
        return boxes

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = self._theme.colours
        fill = QColor(colours.accent)
        fill.setAlphaF(0.3)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for tag, name in zip(self.tags, self.name_boxes(), strict=False):
                painter.setPen(Qt.PenStyle.NoPen)
                for fraction, colour in ((1, QColor(colours.window)), (tag.score, fill)):
                    painter.setBrush(colour)
                    bar = QRectF(0, name.top() + 1, max(4, fraction * self.width()), name.height() - 2)
                    painter.drawRoundedRect(bar, 4, 4)
                painter.setPen(QColor(colours.text))
                painter.drawText(name, WRAPPED, tag.label)
                score = QRect(0, name.top(), self.width() - PADDING, name.height())
                painter.drawText(score, WRAPPED | Qt.AlignmentFlag.AlignRight, f"{tag.score:.0%}")

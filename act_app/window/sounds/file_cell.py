"""Draws the File column: a sound's name, with its caption and the reason for a match beneath."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from act_app.window.theme import Theme

PADDING = 8
MIN_FOLDER_WIDTH = 60
Note = tuple[str, str]  # a line's text and colour


class Lines(NamedTuple):
    name: str
    folder: str  # it follows the name, as far as there is room
    notes: list[Note]


class FileCell(QStyledItemDelegate):
    def __init__(self, table: QTableView, theme: Theme, lines_of: Callable[[int], Lines]) -> None:
        """`lines_of` takes a row."""
        super().__init__(table)
        self._table = table
        self._theme = theme
        self._lines_of = lines_of

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        table = self._table
        colours = self._theme.colours
        table.style().drawPrimitive(QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, table)
        name, folder, notes = self._lines_of(index.row())
        height = table.fontMetrics().height()
        cell = table.visualRect(index).adjusted(PADDING, 0, -PADDING, 0)
        line = QRect(cell.left(), cell.center().y() - height * (1 + len(notes)) // 2, cell.width(), height)
        painter.save()
        painter.setFont(table.font())
        # The end of a name has its take number, so the middle gives way.
        _draw(painter, line, (name, colours.text), Qt.TextElideMode.ElideMiddle)
        rest = line.adjusted(table.fontMetrics().horizontalAdvance(name) + PADDING, 0, 0, 0)
        if folder and rest.width() > MIN_FOLDER_WIDTH:
            _draw(painter, rest, (f"in {folder}", colours.muted))
        for note in notes:
            line.translate(0, height)
            _draw(painter, line, note)
        painter.restore()


def _draw(
    painter: QPainter, line: QRect, note: Note, elision: Qt.TextElideMode = Qt.TextElideMode.ElideRight
) -> None:
    text, colour = note
    painter.setPen(QColor(colour))
    painter.drawText(
        line, Qt.TextFlag.TextSingleLine, painter.fontMetrics().elidedText(text, elision, line.width())
    )

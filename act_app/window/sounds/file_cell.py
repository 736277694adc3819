"""Draws the File column: a sound's name, with its caption and the reason for a match beneath."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from act_app.window.theme import Theme

PADDING = 8
Note = tuple[str, str]  # a line's text and colour


class FileCell(QStyledItemDelegate):
    def __init__(self, table: QTableView, theme: Theme, notes_of: Callable[[int], list[Note]]) -> None:
        """`notes_of` gives the lines that go under the name in a row."""
        super().__init__(table)
        self._table = table
        self._theme = theme
        self._notes_of = notes_of

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        table = self._table
        table.style().drawPrimitive(QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, table)
        notes = [note for note in self._notes_of(index.row()) if note[0]]
        height = table.fontMetrics().height()
        cell = table.visualRect(index).adjusted(PADDING, 0, -PADDING, 0)
        line = QRect(cell.left(), cell.center().y() - height * (1 + len(notes)) // 2, cell.width(), height)
        name_font = QFont(table.font())
        name_font.setWeight(QFont.Weight.Medium)
        painter.save()
        # The end of a name has its take number, so the middle gives way.
        _draw(
            painter,
            line,
            (index.data() or "", self._theme.colours.text),
            name_font,
            Qt.TextElideMode.ElideMiddle,
        )
        for note in notes:
            line.translate(0, height)
            _draw(painter, line, note, table.font(), Qt.TextElideMode.ElideRight)
        painter.restore()


def _draw(painter: QPainter, line: QRect, note: Note, font: QFont, elision: Qt.TextElideMode) -> None:
    text, colour = note
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(
        line, Qt.TextFlag.TextSingleLine, QFontMetrics(font).elidedText(text, elision, line.width())
    )

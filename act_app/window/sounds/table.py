"""The table of sounds. It holds only their ids, and reads the rows in view."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    Qt,
    QTimer,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from act_app.window.dragging import drag_files, is_drag
from act_app.window.sounds.controller import LibraryController
from act_app.window.theme import Theme
from act_app.window.widgets import tip
from act_app.wording import status_of
from act_core.errors import LibraryError
from act_core.formats.times import clock
from act_core.library.record import Record
from act_core.text import printable

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

COLUMNS = {
    "File": "name",
    "Caption": "caption",
    "Length": "duration",
    "State": "certainty",
}  # and their orders
FILE, CAPTION, LENGTH, STATE = range(4)
REPAINT_MS = 80
PAGE, MOST_HELD, MOST_DRAGGED = 32, 2_000, 1_000
_TEXTS: list[Callable[[Record], str]] = [
    lambda record: record.name,
    lambda record: record.caption or printable(record.error).removeprefix(f"{printable(record.path)}: "),
    lambda record: (
        "" if record.duration is None else clock(record.duration, decimals=int(record.duration < 10))
    ),
    status_of,
]
_DISPLAY, _TIP, _COLOUR = (role.value for role in (Role.DisplayRole, Role.ToolTipRole, Role.ForegroundRole))


class SoundModel(QAbstractTableModel):
    def __init__(self, controller: LibraryController, theme: Theme) -> None:
        super().__init__(controller)
        self._controller, self._theme, self.ids = controller, theme, controller.ids
        self._held: dict[int, Record] = {}

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.ids)

    def columnCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        return (
            list(COLUMNS)[section] if role == _DISPLAY and orientation == Qt.Orientation.Horizontal else None
        )

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TIP, _COLOUR) or not (record := self.record(index.row())):
            return None
        column = index.column()
        if role == _DISPLAY:
            share = self._controller.listening.get(record.id) if column == STATE else None
            return _TEXTS[column](record) if share is None else f"{share:.0%}" if share else "Listening"
        if role == _TIP:
            return tip((record.path, record.caption or record.error, "", record.error)[column])
        if column in (LENGTH, STATE) or (column == CAPTION and not record.caption):
            colours = self._theme.colours
            warned = dict.fromkeys(("Unsure", "Warning", "Offline", "Missing"), colours.warning)
            return QColor(
                (warned | {"Failed": colours.error}).get(
                    status_of(record) * (column != LENGTH), colours.muted
                )
            )
        return None

    def record(self, row: int) -> Record | None:
        if self.ids[row] not in self._held:
            if len(self._held) > MOST_HELD:
                self._held.clear()
            page = [sound for sound in self.ids[row - row % PAGE :][:PAGE] if sound not in self._held]
            with suppress(LibraryError):  # an error that leaves `data` can crash Qt
                self._held |= {record.id: record for record in self._controller.library.records.each(page)}
        return self._held.get(self.ids[row])

    def forget(self, sound: int | None) -> None:
        if sound is None:
            self._held.clear()
        self._held.pop(sound or 0, None)

    def relist(self) -> None:
        """Rows that only follow the old ones leave the selection and the scrolling as they are."""
        ids, count = self._controller.ids, len(self.ids)
        self._held.clear()
        if ids[:count] != self.ids:
            self.beginResetModel()
            self.ids = ids
            self.endResetModel()
        elif len(ids) > count:
            self.beginInsertRows(QModelIndex(), count, len(ids) - 1)
            self.ids = ids
            self.endInsertRows()


class SoundTable(QTableView):
    chosen = Signal(object)  # a sound's id, or None
    accepted = Signal()

    def __init__(self, controller: LibraryController, theme: Theme) -> None:
        super().__init__()
        self._controller, self._model = controller, SoundModel(controller, theme)
        self._pressed: QPoint | None = None
        self._repaint = QTimer(self, singleShot=True, interval=REPAINT_MS)
        self._repaint.timeout.connect(self.viewport().update)
        self.setModel(self._model)
        self.setAccessibleName("Sounds")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 14)
        header, letter = self.horizontalHeader(), self.fontMetrics().horizontalAdvance("n")
        # With the table's own, the header would visit every selected row to paint.
        header.setSelectionModel(QItemSelectionModel(self._model, self))
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSectionResizeMode(CAPTION, QHeaderView.ResizeMode.Stretch)
        for column, letters in ((FILE, 17), (LENGTH, 9), (STATE, 11)):
            header.resizeSection(column, letters * letter)
        header.sectionPressed.disconnect()
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._sort)
        self.selectionModel().currentRowChanged.connect(lambda: self.chosen.emit(self.current()))
        controller.listed.connect(self._relist)
        controller.changed.connect(self._change)
        controller.opened.connect(self.choose)

    def current(self) -> int | None:
        return self._model.ids[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def selected(self) -> list[int]:
        spans = self.selectionModel().selection()
        rows = {row for span in spans.toList() for row in range(span.top(), span.bottom() + 1)}
        if len(rows) < 2 and self.currentIndex().isValid():  # Ctrl and an arrow leave the selection behind
            rows = {self.currentIndex().row()}
        return [self._model.ids[row] for row in sorted(rows)]

    def choose(self, sound: int) -> None:
        self.choose_row(self._model.ids.index(sound))
        self.setFocus()

    def choose_row(self, row: int) -> None:
        """Whatever keys are held down."""
        index = self._model.index(min(row, len(self._model.ids) - 1), FILE)
        flags = QItemSelectionModel.SelectionFlag
        self.selectionModel().setCurrentIndex(index, flags.ClearAndSelect | flags.Rows)

    def advance(self) -> None:
        self.choose_row(self.currentIndex().row() + 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.accepted.emit()
        elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self.choose_row(0 if event.key() == Qt.Key.Key_Home else len(self._model.ids))
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt's own would read every row."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (
            self._pressed is not None
            and is_drag(self._pressed, event)
            and self.indexAt(self._pressed).isValid()
        ):
            self._pressed = None
            records = self._controller.library.records.each(self.selected()[:MOST_DRAGGED])
            drag_files(self, [record.path for record in records])

    def _sort(self, column: int, direction: Qt.SortOrder) -> None:
        order = [*COLUMNS.values(), "added"][column]
        self._controller.show(
            order=order, descending=column >= 0 and direction == Qt.SortOrder.DescendingOrder, like=None
        )

    def _change(self, sound: int | None) -> None:
        self._model.forget(sound)
        top = max(0, self.rowAt(0))
        in_view = self._model.ids[top : top + 2 + self.height() // self.verticalHeader().defaultSectionSize()]
        if (sound is None or sound in in_view) and not self._repaint.isActive():
            self._repaint.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Through Python, which then keeps its lock for the whole table and does not wait at each cell."""
        super().paintEvent(event)

    def _relist(self) -> None:
        view, sound, row = self._controller.view, self.current(), self.currentIndex().row()
        removed = sound is not None and not self._controller.library.finder.has(sound)
        self._model.relist()
        header, orders = self.horizontalHeader(), list(COLUMNS.values())
        header.blockSignals(True)
        column = orders.index(view.order) if view.order in orders and view.like is None else -1
        header.setSortIndicator(column, Qt.SortOrder(view.descending))
        header.blockSignals(False)
        if not self.currentIndex().isValid():
            ids = self._model.ids
            self.choose_row(ids.index(sound) if sound in ids else row if removed else 0)
        self.viewport().update()
        self.chosen.emit(self.current())

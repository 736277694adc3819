"""The table of sounds. It holds only their ids, and reads the rows in view."""

from contextlib import suppress
from pathlib import PurePath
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
from PySide6.QtWidgets import QTableView

from act_app.window.dragging import drag_files, is_drag
from act_app.window.sounds.columns import (
    KINDS,
    Column,
    ColumnKind,
    caption_or_error,
    category_tip,
    field_kind,
    whereabouts,
)
from act_app.window.sounds.controller import LibraryController
from act_app.window.sounds.file_cell import FileCell, Lines
from act_app.window.sounds.header import SoundHeader
from act_app.window.theme import Colours, Theme
from act_app.window.widgets import tip
from act_core.errors import LibraryError
from act_core.library.record import Presence, Record, State
from act_core.options import RELEVANCE

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

REPAINT_MS = 80
PAGE_ROWS = 32  # read from the library at once
MAX_CACHED = 2_000
MAX_DRAGGED = 1_000
_DISPLAY = Role.DisplayRole.value
_TIP = Role.ToolTipRole.value
_COLOUR = Role.ForegroundRole.value
_SPOKEN = Role.AccessibleDescriptionRole.value
_ALIGNMENT = Role.TextAlignmentRole.value
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


UNSORTED = -1  # Qt's column for no sort indicator


class SoundModel(QAbstractTableModel):
    def __init__(self, controller: LibraryController, theme: Theme) -> None:
        super().__init__(controller)
        self._controller = controller
        self._theme = theme
        self.ids = controller.ids
        self._cache: dict[int, Record] = {}
        self.kinds: dict[int, ColumnKind] = {int(column): kind for column, kind in KINDS.items()}
        self.add_new_fields()

    def add_new_fields(self) -> bool:
        """Give a column to each catalogue field that has none. Gives whether there were any."""
        orders = {kind.order for kind in self.kinds.values()}
        fields = map(field_kind, self._controller.library.records.fields.names())
        if new := [kind for kind in fields if kind.order not in orders]:
            first = len(self.kinds)
            self.beginInsertColumns(QModelIndex(), first, first + len(new) - 1)
            self.kinds.update(enumerate(new, first))
            self.endInsertColumns()
        return bool(new)

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.ids)

    def columnCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.kinds)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == _DISPLAY:
            return "☆" if section == Column.FAVOURITE else self.kinds[section].heading
        return _RIGHT if role == _ALIGNMENT and self.kinds[section].is_number else None

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _ALIGNMENT:
            return _RIGHT if self.kinds[index.column()].is_number else None
        record = self.record(index.row()) if role in (_DISPLAY, _TIP, _COLOUR, _SPOKEN) else None
        if record is None:
            return None
        if index.column() >= len(Column):
            text = self.kinds[index.column()].text(record)
            return {_DISPLAY: text, _TIP: tip(text)}.get(role)
        column = Column(index.column())
        if role == _DISPLAY:
            return _text(record, column, self._controller.in_progress.get(record.id))
        if role == _TIP:
            return tip(f"{_tool_tip(record, column)}\n{self._reason(record, column)}".strip())
        if role == _SPOKEN:  # a screen reader does not see the lines that are drawn under the name
            return f"{record.caption}. {self._reason(record, column)}" if column is Column.FILE else None
        return _colour(record, column, self._theme.colours)

    def _reason(self, record: Record, column: Column) -> str:
        listing = self._controller.listing
        return listing.why(record) if column is Column.FILE and listing.has_reasons else ""

    def record(self, row: int) -> Record | None:
        """The record in this row, or None if it cannot be read."""
        if self.ids[row] not in self._cache:
            if len(self._cache) > MAX_CACHED:
                self._cache.clear()
            first = row - row % PAGE_ROWS
            page = [sound for sound in self.ids[first : first + PAGE_ROWS] if sound not in self._cache]
            with suppress(LibraryError):  # an error that leaves `data` can crash Qt
                self._cache |= {record.id: record for record in self._controller.editor.records(page)}
        return self._cache.get(self.ids[row])

    def invalidate(self, sound: int | None) -> None:
        """Drop this sound from the cache, or every sound if it is None."""
        if sound is None:
            self._cache.clear()
        else:
            self._cache.pop(sound, None)

    def relist(self) -> None:
        """Take the controller's list. If rows were only appended, the selection and scroll position stay."""
        ids = self._controller.ids
        count = len(self.ids)
        self._cache.clear()
        if ids[:count] != self.ids:
            self.beginResetModel()
            self.ids = ids
            self.endResetModel()
        elif len(ids) > count:
            self.beginInsertRows(QModelIndex(), count, len(ids) - 1)
            self.ids = ids
            self.endInsertRows()


class SoundTable(QTableView):
    current_changed = Signal(object)  # a sound's id, or None
    accepted = Signal()
    key_pressed = Signal()
    stepped_sideways = Signal(int)  # -1 for Left, and 1 for Right

    def __init__(self, controller: LibraryController, theme: Theme) -> None:
        super().__init__()
        self._controller = controller
        self._theme = theme
        self._model = SoundModel(controller, theme)
        self._pressed: QPoint | None = None
        self.is_stepping = False  # true while Up or Down moves to another sound
        self._repaint = QTimer(self, singleShot=True, interval=REPAINT_MS)
        self._repaint.timeout.connect(self.viewport().update)
        self.setModel(self._model)
        self.setAccessibleName("Sounds")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self._fit_rows()
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setItemDelegateForColumn(Column.FILE, FileCell(self, theme, self._lines_of))
        self.header = header = SoundHeader(self, self._model.kinds)
        self.setHorizontalHeader(header)
        header.arrange(controller.settings.columns)
        header.menu.aboutToShow.connect(self._add_new_fields)
        header.rearranged.connect(lambda layout: controller.remember(columns=layout))
        # With the table's own, the header would visit every selected row to paint.
        header.setSelectionModel(QItemSelectionModel(self._model, self))
        header.sectionPressed.disconnect()
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(UNSORTED, Qt.SortOrder.AscendingOrder)
        header.sortIndicatorChanged.connect(self._sort)
        self.selectionModel().currentRowChanged.connect(lambda: self.current_changed.emit(self.current()))
        controller.listed.connect(self._relist)
        controller.changed.connect(self._refresh_sound)

    def current(self) -> int | None:
        return self._model.ids[self.currentIndex().row()] if self.currentIndex().isValid() else None

    def selected(self) -> list[int]:
        spans = self.selectionModel().selection()
        rows = {row for span in spans.toList() for row in range(span.top(), span.bottom() + 1)}
        if len(rows) < 2 and self.currentIndex().isValid():  # Ctrl and an arrow leave the selection behind
            rows = {self.currentIndex().row()}
        return [self._model.ids[row] for row in sorted(rows)]

    def select_sound(self, sound: int) -> None:
        self.select_row(self._model.ids.index(sound))
        self.setFocus()

    def select_row(self, row: int) -> None:
        """Select only this row. Qt's `selectRow` would extend the selection while Shift or Ctrl is down."""
        index = self._model.index(min(row, len(self._model.ids) - 1), Column.FILE)
        flags = QItemSelectionModel.SelectionFlag
        self.selectionModel().setCurrentIndex(index, flags.ClearAndSelect | flags.Rows)

    def select_next(self) -> None:
        self.select_row(self.currentIndex().row() + 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.key_pressed.emit()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.accepted.emit()
        elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self.select_row(0 if event.key() == Qt.Key.Key_Home else len(self._model.ids))
        elif event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.stepped_sideways.emit(1 if event.key() == Qt.Key.Key_Right else -1)
        else:
            is_extending = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self.is_stepping = event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and not is_extending
            super().keyPressEvent(event)
            self.is_stepping = False

    def keyboardSearch(self, search: str) -> None:
        """Disabled, because Qt's type-to-search would read every row."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.column() == Column.FAVOURITE and event.button() == Qt.MouseButton.LeftButton:
            self._toggle_favourite(index.row())  # and the selection stays as it is
        else:
            self._pressed = event.position().toPoint()
            super().mousePressEvent(event)

    def scrollTo(
        self, index: Index, hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible
    ) -> None:
        """Only up and down, so that the columns that the user has scrolled to stay in view."""
        left = self.horizontalScrollBar().value()
        super().scrollTo(index, hint)
        self.horizontalScrollBar().setValue(left)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (
            self._pressed is not None
            and is_drag(self._pressed, event)
            and self.indexAt(self._pressed).isValid()
        ):
            self._pressed = None
            records = self._controller.library.records.each(self.selected()[:MAX_DRAGGED])
            drag_files(self, [record.path for record in records])

    def _toggle_favourite(self, row: int) -> None:
        self._pressed = None
        if record := self._model.record(row):
            revision = self._controller.library.edits.revision(favourite=not record.edits.favourite)
            self._controller.editor.edit([record.id], revision)

    def _lines_of(self, row: int) -> Lines:
        """The File column stands in for the Folder and Caption columns, while they are hidden."""
        record = self._model.record(row)
        if not record:
            return Lines("", "", [])
        colours = self._theme.colours
        notes = []
        if self.isColumnHidden(Column.CAPTION):
            notes.append((caption_or_error(record), colours.muted if record.caption else colours.error))
        if self._controller.listing.has_reasons:
            notes.append((self._controller.listing.why(record), colours.accent))
        folder = whereabouts(record) if self.isColumnHidden(Column.FOLDER) else ""
        return Lines(record.name, folder, [note for note in notes if note[0]])

    def _add_new_fields(self) -> None:
        layout = self.header.layout_text
        if self._model.add_new_fields():
            self.header.arrange(layout)

    def _fit_rows(self) -> None:
        lines = 3 if self._controller.listing.has_reasons else 2
        self.verticalHeader().setDefaultSectionSize(lines * self.fontMetrics().height() + 12)

    def _sort(self, column: int, direction: Qt.SortOrder) -> None:
        if column == UNSORTED:
            self._controller.show(order=RELEVANCE, descending=False, like=None)
        else:
            descending = direction == Qt.SortOrder.DescendingOrder
            self._controller.show(order=self._model.kinds[column].order, descending=descending, like=None)

    def _refresh_sound(self, sound: int | None) -> None:
        self._model.invalidate(sound)
        top = max(0, self.rowAt(0))
        rows_in_view = self.height() // self.verticalHeader().defaultSectionSize() + 2  # two may be cut off
        in_view = self._model.ids[top : top + rows_in_view]
        if (sound is None or sound in in_view) and not self._repaint.isActive():
            self._repaint.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Painting from Python holds the GIL for the whole table, so that no cell has to wait for it."""
        super().paintEvent(event)

    def _relist(self) -> None:
        sound = self.current()
        row = self.currentIndex().row()
        removed = sound is not None and not self._controller.library.finder.has(sound)
        self._model.relist()
        self._fit_rows()
        self._show_sort_indicator()
        if not self.currentIndex().isValid():
            self.updateGeometries()  # or the new list could not yet scroll as far as the sound
            if sound in self._model.ids:
                self.select_row(self._model.ids.index(sound))
            else:
                self.select_row(row if removed else 0)
        self.viewport().update()
        self.current_changed.emit(self.current())

    def _show_sort_indicator(self) -> None:
        view = self._controller.view
        columns = {kind.order: column for column, kind in self._model.kinds.items()}
        column = columns.get(view.order, UNSORTED) if view.like is None else UNSORTED
        header = self.horizontalHeader()
        header.blockSignals(True)
        header.setSortIndicator(column, Qt.SortOrder(view.descending))
        header.blockSignals(False)


def _text(record: Record, column: Column, progress: float | None) -> str:
    """`progress` is the fraction that is done of a sound that is being captioned."""
    if column is Column.STATE and progress is not None:
        return f"{progress:.0%}" if progress else "Captioning"
    return KINDS[column].text(record)


def _tool_tip(record: Record, column: Column) -> str:
    match column:
        case Column.FILE:
            return f"{record.path}\n{caption_or_error(record)}".strip()
        case Column.FOLDER:
            return str(PurePath(record.path).parent)
        case Column.CAPTION | Column.DESCRIPTION:
            return KINDS[column].text(record)
        case Column.CATEGORY:
            return category_tip(record)
        case Column.FAVOURITE:
            return "Click to mark or unmark a favourite (F)"
        case Column.STATE:
            return record.error
    return ""


def _colour(record: Record, column: Column, colours: Colours) -> QColor | None:
    """The colour of a cell's text, or None for the default."""
    if column is Column.FAVOURITE:
        return QColor(colours.accent if record.edits.favourite else colours.line)
    if column is Column.CATEGORY:
        return None if record.sure_category else QColor(colours.muted)
    if column is Column.FILE or (column is Column.CAPTION and record.caption):
        return None
    if column not in (Column.STATE, Column.CAPTION):
        return QColor(colours.muted)
    if record.presence is not Presence.HERE:
        return QColor(colours.warning)
    if record.state is State.FAILED:
        return QColor(colours.error)
    return QColor(colours.warning if _needs_checking(record) else colours.muted)


def _needs_checking(record: Record) -> bool:
    if record.state is not State.DONE:
        return False
    if record.has_unreviewed_change:
        return True
    is_checked = record.edits.edited or record.reviewed
    return (record.warned or record.uncertain) and not is_checked

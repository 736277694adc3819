"""The table of sounds."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QSortFilterProxyModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView

from act_app.sounds import Sound, State, printable
from act_app.window.parts import tip
from act_app.window.session import Session
from act_app.window.theme import Theme

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

COLUMNS: dict[str, Callable[[Sound], str]] = {
    "File": lambda sound: sound.name,
    "Caption": lambda sound: sound.caption or printable(sound.error.removeprefix(f"{sound.path}: ")),
    "State": lambda sound: sound.status,
}
FILE, CAPTION, STATE = range(3)


class SoundModel(QAbstractTableModel):
    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__(session)
        self._theme = theme
        self.sounds: list[Sound] = []
        self.rows: dict[Sound, int] = {}
        session.added.connect(self._add)
        session.removed.connect(self._remove)
        session.changed.connect(self._change)

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.sounds)

    def columnCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        return (
            list(COLUMNS)[section]
            if (orientation, role) == (Qt.Orientation.Horizontal, Role.DisplayRole)
            else None
        )

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        sound, column = self.sounds[index.row()], index.column()
        if role == Role.DisplayRole:
            return str(list(COLUMNS.values())[column](sound))
        if role == Role.ToolTipRole:
            trouble = sound.error or "\n".join(sound.timeline.warnings if sound.timeline else ())
            return tip((sound.path, sound.caption or sound.error, trouble)[column])
        if role == Role.ForegroundRole and (column == STATE or (column == CAPTION and not sound.caption)):
            colours = self._theme.colours
            by_status = {"Unsure": colours.warning, "Warning": colours.warning, State.FAILED: colours.error}
            return QColor(by_status.get(sound.status, colours.muted))
        return None

    def _add(self, sounds: list[Sound]) -> None:
        self.beginInsertRows(QModelIndex(), len(self.sounds), len(self.sounds) + len(sounds) - 1)
        self.rows |= {sound: row for row, sound in enumerate(sounds, start=len(self.sounds))}
        self.sounds += sounds
        self.endInsertRows()

    def _remove(self, sounds: list[Sound]) -> None:
        gone = set(sounds)
        self.beginResetModel()
        self.sounds = [sound for sound in self.sounds if sound not in gone]
        self.rows = {sound: row for row, sound in enumerate(self.sounds)}
        self.endResetModel()

    def _change(self, sound: Sound | None) -> None:
        if sound in self.rows:
            self.dataChanged.emit(self.index(self.rows[sound], CAPTION), self.index(self.rows[sound], STATE))


class SoundTable(QTableView):
    chosen = Signal(object)  # Sound, or None

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__()
        self._session, self._model = session, SoundModel(session, theme)
        self._sorted = QSortFilterProxyModel(self)
        self._sorted.setSourceModel(self._model)
        self._sorted.setSortCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._sorted.setDynamicSortFilter(False)  # rows do not jump about as captions arrive
        self.setModel(self._sorted)
        self.setAccessibleName("Sounds")
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(2 * self.fontMetrics().height() + 14)
        header, letter = self.horizontalHeader(), self.fontMetrics().horizontalAdvance("n")
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSectionResizeMode(CAPTION, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(FILE, 19 * letter)
        header.resizeSection(STATE, 11 * letter)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        self.setSortingEnabled(True)
        self.selectionModel().currentRowChanged.connect(lambda: self.chosen.emit(self.current()))
        session.changed.connect(self.viewport().update)
        session.opened.connect(self.choose)

    def current(self) -> Sound | None:
        return self._at(self.currentIndex().row()) if self.currentIndex().isValid() else None

    def selected(self) -> list[Sound]:
        spans = self.selectionModel().selection()
        rows = {row for span in spans.toList() for row in range(span.top(), span.bottom() + 1)}
        return [self._at(row) for row in sorted(rows)]

    def in_order(self) -> list[Sound]:
        return [self._at(row) for row in range(self._sorted.rowCount())]

    def choose(self, sound: Sound) -> None:
        self.selectRow(self._sorted.mapFromSource(self._model.index(self._model.rows[sound], FILE)).row())
        self.setFocus()

    def remove_selected(self) -> None:
        row = self.currentIndex().row()
        self._session.remove(self.selected())
        self.selectRow(min(row, self._sorted.rowCount() - 1))
        self.chosen.emit(self.current())

    def _at(self, row: int) -> Sound:
        return self._model.sounds[self._sorted.mapToSource(self._sorted.index(row, FILE)).row()]

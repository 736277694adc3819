"""The table's header: which columns are shown, in what order, and how wide."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QWidget

from act_app.settings import Settings
from act_app.window.sounds.columns import KINDS, Column, ColumnKind, setting_name

SAVE_MS = 500
MIN_WIDTH = 20
MAX_WIDTH = 2_000
READABLE_LETTERS = 22  # of a file's name


class SoundHeader(QHeaderView):
    """The File column takes the room that the others leave, but never less than its own width.

    Until the user arranges the columns, State gives way where a name would be hard to read.
    """

    rearranged = Signal(str)  # in the form of `Settings.columns`

    def __init__(self, parent: QWidget, kinds: Mapping[int, ColumnKind]) -> None:
        """Call `arrange` whenever `kinds` has grown."""
        super().__init__(Qt.Orientation.Horizontal, parent)
        self._kinds = kinds
        self.setSectionsClickable(True)
        self.setSectionsMovable(True)
        self.setMinimumSectionSize(MIN_WIDTH)
        self.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.setToolTip("Click to sort, drag to move, and right-click to choose columns")
        self._is_arranging = False
        self._is_default = False
        self._least_file_width = 0
        self._save = QTimer(self, singleShot=True, interval=SAVE_MS)
        self._save.timeout.connect(self._announce)
        self.menu = QMenu("Col&umns", self)
        self.menu.aboutToShow.connect(self._tick_shown)
        self._actions: dict[int, QAction] = {}
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._show_menu)
        self.sectionResized.connect(self._follow_resize)
        self.sectionMoved.connect(self._follow_move)

    def arrange(self, layout: str) -> None:
        """`layout` is such as "file category:120 length". A word that names no column is ignored."""
        self._fill_menu()
        sections = {setting_name(section, kind).casefold(): section for section, kind in self._kinds.items()}
        shown: dict[int, str] = {}
        for word in layout.casefold().split():
            name, _, width = word.partition(":")
            if name in sections:
                shown[sections[name]] = width
        shown.setdefault(Column.FILE, "")
        letter = self.fontMetrics().horizontalAdvance("n")
        self._is_arranging = True
        self._is_default = layout == Settings.columns
        for place, column in enumerate(dict.fromkeys([*shown, *self._kinds])):
            width = shown.get(column, "")[:5]
            self.showSection(column)
            self.moveSection(self.visualIndex(column), place)
            self.resizeSection(
                column,
                min(MAX_WIDTH, int(width)) if width.isdecimal() else self._kinds[column].letters * letter,
            )
            self.setSectionHidden(column, column not in shown)
        self._least_file_width = self.sectionSize(Column.FILE)
        self._tick_shown()
        self._fill()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fill()

    def _fill(self) -> None:
        self._is_arranging = True
        if self._is_default:
            names = Settings.columns.upper().split()
            letters = READABLE_LETTERS + sum(KINDS[Column[name]].letters for name in names if name != "FILE")
            is_narrow = self.width() < letters * self.fontMetrics().horizontalAdvance("n")
            self.setSectionHidden(Column.STATE, is_narrow)
        others = self.length() - self.sectionSize(Column.FILE)
        self.resizeSection(Column.FILE, max(self._least_file_width, self.width() - others))
        self._is_arranging = False

    def _follow_resize(self, column: int, _old: int, width: int) -> None:
        if not self._is_arranging:
            if column == Column.FILE:
                self._least_file_width = width
            self._save.start()

    def _follow_move(self) -> None:
        if not self._is_arranging:
            self._save.start()

    def _toggle(self, column: int) -> None:
        self.setSectionHidden(column, not self.isSectionHidden(column))
        self._announce()

    def _reset(self) -> None:
        self.arrange(Settings.columns)
        self.rearranged.emit(Settings.columns)

    @property
    def layout_text(self) -> str:
        """In the form that `arrange` takes."""
        if self._is_default:
            return Settings.columns
        shown = sorted((one for one in self._kinds if not self.isSectionHidden(one)), key=self.visualIndex)
        widths = {one: self.sectionSize(one) for one in shown} | {Column.FILE: self._least_file_width}
        return " ".join(f"{setting_name(one, self._kinds[one])}:{width}" for one, width in widths.items())

    def _announce(self) -> None:
        self._save.stop()
        self._is_default = False
        self._fill()
        self.rearranged.emit(self.layout_text)

    def _fill_menu(self) -> None:
        if len(self._actions) == len(self._kinds):
            return
        self.menu.clear()
        for column, kind in self._kinds.items():
            if column == len(Column):
                self.menu.addSeparator()
            action = self._actions[column] = self.menu.addAction(kind.heading.replace("&", "&&"))
            action.setCheckable(True)
            action.setEnabled(column != Column.FILE)
            action.triggered.connect(partial(self._toggle, column))
        self.menu.addSeparator()
        self.menu.addAction("Default Columns", self._reset)

    def _tick_shown(self) -> None:
        for column, action in self._actions.items():
            action.setChecked(not self.isSectionHidden(column))

    def _show_menu(self, place: QPoint) -> None:
        self.menu.popup(self.mapToGlobal(place))

"""A dialog to find a UCS category by any of its words. The best suggestions are on the keys 1 to 3."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from act_app.window.fitting import resize_within_screen
from act_app.window.library.dialog import Dialog
from act_app.window.theme import Theme
from act_app.window.widgets import Label
from act_core.formats.ucs_words import all_categories, explanation_words
from act_core.library.categories.lookup import look_up
from act_core.ontology import Category

_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
HEADINGS = ("Key", "CatID", "Category", "SubCategory", "For")


class CategoryPicker(Dialog):
    def __init__(
        self,
        parent: QWidget,
        theme: Theme,
        subject: str,
        suggestions: Sequence[Category],
        choose: Callable[[Category], object],
    ) -> None:
        super().__init__(parent, "Choose a category", "File")
        self._theme = theme
        self._suggestions = list(suggestions)
        self.listed: list[Category] = []
        self.box = QLineEdit(placeholderText="A word or a CatID, such as shotgun, metal hit or DOORWood")
        self.box.setAccessibleName("Find a category")
        self.box.installEventFilter(self)
        self.box.textChanged.connect(self._list)
        self.list = QTreeWidget()
        self.list.setAccessibleName("Categories")
        self.list.setHeaderLabels(HEADINGS)
        self.list.setRootIsDecorated(False)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.itemDoubleClicked.connect(self.accept)
        letter = self.fontMetrics().horizontalAdvance("n")
        for index, letters in enumerate((6, 14, 19, 21)):
            self.list.setColumnWidth(index, letters * letter)
        self.list.header().setSectionResizeMode(len(HEADINGS) - 1, QHeaderView.ResizeMode.Stretch)
        self.status = Label(role="muted")
        self._list("")
        self.present(
            Label(f"File {subject} under", "title", wrap=True),
            self.box,
            self.list,
            self.status,
            grow=self.list,
            then=lambda: choose(self.listed[self.list.currentIndex().row()]),
        )
        resize_within_screen(self, 780, 520)
        self.box.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent):
            if event.key() in _LIST_KEYS:
                return QApplication.sendEvent(self.list, event)
            keys = [str(number + 1) for number in range(len(self._suggestions))]
            if event.text() in keys and not self.box.text():
                self._select(keys.index(event.text()))
                self.accept()
                return True
        return super().eventFilter(watched, event)

    def _list(self, text: str) -> None:
        keyed = [] if text else self._suggestions
        self.listed = look_up(text) if text.strip() else list(dict.fromkeys([*keyed, *all_categories()]))
        colours = self._theme.colours
        self.list.clear()
        for index, category in enumerate(self.listed):
            key = str(index + 1) if index < len(keyed) else ""
            words = ", ".join(explanation_words(category))
            cells = [key, category.cat_id, category.category.title(), category.sub_category.title(), words]
            item = QTreeWidgetItem(self.list, cells)
            item.setForeground(len(cells) - 1, QColor(colours.muted))
            if key:
                for cell in (0, 1):
                    item.setForeground(cell, QColor(colours.accent))
        self._select(0)
        self.confirm_button.setEnabled(bool(self.listed))
        hint = (
            "Press a suggestion's key, or type to search."
            if keyed
            else "Up and Down choose, and Enter files."
        )
        self.status.setText(hint if self.listed else "No category has these words. Try fewer, or others.")

    def _select(self, index: int) -> None:
        if item := self.list.topLevelItem(index):
            self.list.setCurrentItem(item)

"""The search box, and the lists that are one click away."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from act_app.window.sounds.controller import LibraryController
from act_app.window.theme import Theme
from act_app.window.widgets import ShortenedLabel, button, column, frame, row, tip

LISTS = {  # each one's query and order
    "All": ("", "added"),
    "To review": ("reviewed:no state:done ", "certainty"),
    "Edited": ("edited:yes ", "added"),
    "Failed": ("state:failed ", "added"),
    "Offline": ("(state:offline OR state:missing) ", "added"),
}
HELP = """dog OR cat, "a man speaks", NOT music
tag:  caption:  name:  speech:  path:  model:
duration:<5  duration:1:00..2:00  confidence:<50%
reviewed:no  edited:yes  uncertain:yes  state:failed"""


class SearchBar(QWidget):
    left = Signal()  # for the table

    def __init__(self, controller: LibraryController, theme: Theme) -> None:
        super().__init__()
        self._controller = controller
        self.box, self.lists = QLineEdit(placeholderText="Search", clearButtonEnabled=True), QComboBox()
        self.box.setAccessibleName("Search")
        self.box.setToolTip(tip(HELP))
        self.box.setAcceptDrops(False)
        self.lists.setAccessibleName("Show")
        self.lists.addItems(list(LISTS))
        self._like = ShortenedLabel()
        stop = button(theme, "Show all sounds again", "close", lambda: controller.show(like=None), "flat")
        strip = row(self._like, stop, grow=self._like)
        strip.setContentsMargins(10, 2, 2, 2)
        self._strip = frame(strip, "strip")
        self.setLayout(column(row(self.box, self.lists, grow=self.box), self._strip, margin=6))
        self.box.textEdited.connect(lambda query: controller.show(query=query))
        self.lists.textActivated.connect(self.show_list)
        controller.listed.connect(self._refresh)
        self._refresh()

    def begin(self) -> None:
        self.box.setFocus()
        self.box.selectAll()

    def show_list(self, name: str) -> None:
        query, order = LISTS[name]
        self._controller.show(from_top=True, query=query, order=order, descending=False, like=None)
        self.left.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down):
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def _refresh(self) -> None:
        view = self._controller.view
        if view.query != self.box.text():
            self.box.setText(view.query)
        self.lists.setCurrentText(
            [name for name, (query, _) in LISTS.items() if view.query.startswith(query)][-1]
        )
        self._strip.setVisible(view.like is not None)
        if view.like is not None:
            self._like.setText(f"Sounds like {self._controller.library.records[view.like].name}")

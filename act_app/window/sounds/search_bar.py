"""The search box, and the preset filters beside it."""

from enum import Enum

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from act_app.window.sounds.controller import LibraryController
from act_app.window.theme import Theme
from act_app.window.widgets import Label, ShortenedLabel, button, column, frame, row, tip
from act_app.wording import not_compared

HELP = """dog OR cat, "a man speaks", NOT music
tag:  caption:  name:  speech:  path:  model:
duration:<5  duration:1:00..2:00  confidence:<50%
reviewed:no  edited:yes  uncertain:yes  changed:yes  state:failed"""


class Filter(Enum):
    """A preset search. Its query ends in a space, so that the user can type more after it."""

    ALL = ("All", "", "added")
    TO_REVIEW = ("To review", "reviewed:no state:done ", "certainty")
    EDITED = ("Edited", "edited:yes ", "added")
    FAILED = ("Failed", "state:failed ", "added")
    OFFLINE = ("Offline", "(state:offline OR state:missing) ", "added")

    def __init__(self, label: str, query: str, order: str) -> None:
        self.label = label
        self.query = query
        self.order = order


class SearchBar(QWidget):
    finished = Signal()  # the keyboard focus should move to the table

    def __init__(self, controller: LibraryController, theme: Theme) -> None:
        super().__init__()
        self._controller = controller
        self.box = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.box.setAccessibleName("Search")
        self.box.setToolTip(tip(HELP))
        self.box.setAcceptDrops(False)
        self.filters = QComboBox()
        self.filters.setAccessibleName("Filter")
        self.filters.addItems([preset.label for preset in Filter])
        self._similar_to = ShortenedLabel()
        stop = button(theme, "Show all sounds", "close", lambda: controller.show(like=None), "flat")
        self.not_compared = Label(role="muted", wrap=True)
        self.renew_button = button(theme, "Caption again", "", controller.renew_embeddings)
        self.renew_button.setToolTip("Caption every sound that another model captioned, with the one in use")
        strip = column(
            row(self._similar_to, stop, grow=self._similar_to),
            row(self.not_compared, self.renew_button, grow=self.not_compared),
            spacing=0,
        )
        strip.setContentsMargins(10, 2, 2, 2)
        self._strip = frame(strip, "strip")
        self.setLayout(column(row(self.box, self.filters, grow=self.box), self._strip, margin=6))
        self.box.textEdited.connect(lambda query: controller.show(query=query))
        self.filters.activated.connect(lambda index: self.set_filter(list(Filter)[index]))
        controller.listed.connect(self._refresh)
        self._refresh()

    def focus_box(self) -> None:
        self.box.setFocus()
        self.box.selectAll()

    def set_filter(self, preset: Filter) -> None:
        self._controller.show(
            from_top=True, query=preset.query, order=preset.order, descending=False, like=None
        )
        self.finished.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down):
            self.finished.emit()
        else:
            super().keyPressEvent(event)

    def _refresh(self) -> None:
        view = self._controller.view
        if view.query != self.box.text():
            self.box.setText(view.query)
        matching = [index for index, preset in enumerate(Filter) if view.query.startswith(preset.query)]
        self.filters.setCurrentIndex(matching[-1])  # the first, ALL, matches every query
        self._strip.setVisible(view.like is not None)
        left_out = self._controller.listing.not_compared
        self.not_compared.say(not_compared(left_out) if left_out else "")
        self.renew_button.setVisible(left_out > 0)
        if view.like is not None:
            self._similar_to.setText(f"Similar to {self._controller.library.records[view.like].name}")

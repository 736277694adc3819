"""The sound's tags, to edit, beside its UCS category and the button that accepts it."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from act_app.window.theme import Theme
from act_app.window.widgets import Label, button, row
from act_core.library.edits import split_tags
from act_core.library.record import Record


class ReviewRow(QWidget):
    committed = Signal(list)

    def __init__(self, theme: Theme, accept: Callable[[], object]) -> None:
        super().__init__()
        self.tags = QLineEdit(placeholderText="Tags, separated by semicolons")
        self.category = Label(role="muted")
        self.tags.setAccessibleName("Tags")
        self.tags.setAcceptDrops(False)
        self.tags.editingFinished.connect(self.commit)
        self.accept_button = button(theme, "Accept", "check", accept)
        self.accept_button.setToolTip("Mark as reviewed and go to the next sound (Enter in the list)")
        layout = row(self.tags, self.category, self.accept_button, grow=self.tags, spacing=10)
        layout.setContentsMargins(5, 0, 0, 0)
        self.setLayout(layout)

    def show_record(self, record: Record) -> None:
        text = "; ".join(record.tags)
        if not self.tags.isModified() and self.tags.text() != text:
            self.tags.setText(text)
            self.tags.setCursorPosition(0)
        category = record.category
        self.category.say(category.cat_id if category else "")
        self.category.setToolTip(
            f"UCS category: {category.category}, {category.sub_category}" if category else ""
        )
        self.accept_button.setEnabled(bool(record.caption))

    def start_editing(self) -> None:
        self.tags.setFocus()
        self.tags.end(False)

    def commit(self) -> None:
        if self.tags.isModified():
            self.tags.setModified(False)
            self.committed.emit(split_tags(self.tags.text()))

"""The sound's tags, to edit, beside its UCS category and the button that accepts it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from act_app.window.inspector.category_row import CategoryRow
from act_app.window.inspector.field import Field
from act_app.window.theme import Theme
from act_app.window.widgets import button, column, row
from act_core.library.edits import split_tags
from act_core.library.record import Record


class TagsEditor(Field):
    committed = Signal(list)

    def __init__(self) -> None:
        super().__init__("Tags", "tags")
        self.setPlaceholderText("Tags, separated by semicolons")
        self.document().setDocumentMargin(5)

    def show_tags(self, tags: Sequence[str]) -> None:
        self.show_text("; ".join(tags))

    def _pass_on(self, text: str) -> None:
        self.committed.emit(split_tags(text.replace("\n", ";")))  # a pasted list has a tag on each line


class ReviewRow(QWidget):
    def __init__(self, theme: Theme, accept: Callable[[], object]) -> None:
        super().__init__()
        self.tags = TagsEditor()
        self.category = CategoryRow(theme)
        self.accept_button = button(theme, "Accept", "check", accept)
        self.accept_button.setToolTip("Mark as reviewed and go to the next sound (Enter in the list)")
        layout = column(
            row(self.tags, self.accept_button, grow=self.tags, spacing=10), self.category, spacing=6
        )
        layout.setContentsMargins(5, 0, 0, 0)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def show_record(self, record: Record, *, can_edit: bool) -> None:
        self.tags.setReadOnly(not can_edit)
        self.tags.show_tags(record.tags)
        self.category.show_record(record, can_edit=can_edit)
        self.accept_button.setEnabled(can_edit and bool(record.caption))

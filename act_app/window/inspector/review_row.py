"""The sound's tags, to edit, beside its UCS category and the button that accepts it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from act_app.window.inspector.autosave import Autosave
from act_app.window.theme import Theme
from act_app.window.widgets import Label, button, holds_focus, row
from act_core.library.edits import split_tags
from act_core.library.record import Record


class TagsEditor(QLineEdit):
    committed = Signal(list)

    def __init__(self) -> None:
        super().__init__(placeholderText="Tags, separated by semicolons")
        self._tags: Sequence[str] = ()
        self.setAccessibleName("Tags")
        self.setAcceptDrops(False)
        self.autosave = Autosave(self, self.commit)
        self.textEdited.connect(self.autosave.schedule)
        self.returnPressed.connect(self.commit)

    @property
    def is_being_typed_in(self) -> bool:
        return holds_focus(self) and self.isUndoAvailable()

    def show_tags(self, tags: Sequence[str]) -> None:
        """What the user is typing is never replaced."""
        self._tags = tags
        text = "; ".join(tags)
        if not holds_focus(self):
            self.setText(text)  # which also clears the undo history
            self.setCursorPosition(0)
        elif not self.is_being_typed_in and text != self.text():
            self.setText(text)

    def start_editing(self) -> None:
        self.setFocus()
        self.end(False)

    def commit(self) -> None:
        """Emit `committed` if the text was edited."""
        if self.isModified():
            self.setModified(False)
            self.committed.emit(split_tags(self.text()))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.commit()
        if not holds_focus(self):
            self.autosave.end_session()
            self.show_tags(self._tags)


class ReviewRow(QWidget):
    def __init__(self, theme: Theme, accept: Callable[[], object]) -> None:
        super().__init__()
        self.tags = TagsEditor()
        self.category = Label(role="muted")
        self.accept_button = button(theme, "Accept", "check", accept)
        self.accept_button.setToolTip("Mark as reviewed and go to the next sound (Enter in the list)")
        layout = row(self.tags, self.category, self.accept_button, grow=self.tags, spacing=10)
        layout.setContentsMargins(5, 0, 0, 0)
        self.setLayout(layout)

    def show_record(self, record: Record, *, can_edit: bool) -> None:
        self.tags.setReadOnly(not can_edit)
        self.tags.show_tags(record.tags)
        category = record.category
        self.category.say(category.cat_id if category else "")
        self.category.setToolTip(
            f"UCS category: {category.category}, {category.sub_category}" if category else ""
        )
        self.accept_button.setEnabled(can_edit and bool(record.caption))

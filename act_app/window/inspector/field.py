"""A field that wraps and grows with its text, and saves it as it is typed."""

import math
from abc import abstractmethod

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QTextCursor
from PySide6.QtWidgets import QTextEdit

from act_app.window.inspector.autosave import Autosave
from act_app.window.theme import StyleRole
from act_app.window.widgets import holds_focus

MAX_LINES = 4  # more than these scroll


class Field(QTextEdit):
    editing_started = Signal()  # by a key or a menu, and so perhaps out of sight
    return_pressed = Signal()

    def __init__(self, name: str, role: StyleRole) -> None:
        super().__init__()
        self._stored = ""
        self.setProperty("role", role)
        self.setAccessibleName(name)
        self.setAcceptRichText(False)
        self.setAcceptDrops(False)  # a file dropped here is the window's, not text
        self.setTabChangesFocus(True)
        self.autosave = Autosave(self, self.commit)
        self.textChanged.connect(self.autosave.schedule)
        self.document().documentLayout().documentSizeChanged.connect(self._fit_height)

    @property
    def is_being_typed_in(self) -> bool:
        return holds_focus(self) and self.document().isUndoAvailable()

    def text(self) -> str:
        return self.toPlainText()

    def show_text(self, text: str) -> None:
        """What the user is typing is never replaced."""
        self._stored = text
        if self._is_in_use():
            return
        self.document().clearUndoRedoStacks()
        if text != self.text():
            self.setPlainText(text)
            if holds_focus(self):
                self.moveCursor(QTextCursor.MoveOperation.End)
        self.document().setModified(False)

    def start_editing(self) -> None:
        self.setFocus()
        self.editing_started.emit()
        self.moveCursor(QTextCursor.MoveOperation.End)

    def commit(self) -> None:
        """Pass the text on, if it was edited."""
        if self.document().isModified():
            self.document().setModified(False)
            self._pass_on(self.text())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.clearFocus()
            self.return_pressed.emit()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.commit()
        if not holds_focus(self):
            self.autosave.end_session()
            self.show_text(self._stored)

    @abstractmethod
    def _pass_on(self, text: str) -> None: ...

    def _is_in_use(self) -> bool:
        return self.is_being_typed_in

    def _fit_height(self) -> None:
        tallest = MAX_LINES * self.fontMetrics().lineSpacing() + 2 * self.document().documentMargin()
        self.setFixedHeight(math.ceil(min(tallest, self.document().size().height())) + 4)

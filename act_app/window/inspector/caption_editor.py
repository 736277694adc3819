"""The caption, large and editable. It reports which word the pointer or the text cursor is on."""

import math
import re

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QTextCursor
from PySide6.QtWidgets import QTextEdit

from act_app.window.inspector.autosave import Autosave
from act_app.window.theme import Theme
from act_app.window.widgets import holds_focus
from act_core.timeline import WordAttention

MAX_LINES = 3
WORD = re.compile(r"[\w'-]+")


class CaptionEditor(QTextEdit):
    committed = Signal(str)
    return_pressed = Signal()
    word_changed = Signal(object)  # the WordAttention of the word under the pointer or the cursor, or None

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._caption = ""
        self.attention: tuple[WordAttention, ...] = ()
        self.setProperty("role", "caption")
        self.setAccessibleName("Caption")
        self.setAcceptRichText(False)
        self.setAcceptDrops(False)  # a file dropped here is the window's, not text
        self.setTabChangesFocus(True)
        self.setMouseTracking(True)
        self.autosave = Autosave(self, self.commit)
        self.textChanged.connect(self.autosave.schedule)
        self.cursorPositionChanged.connect(self._follow_cursor)
        self.document().documentLayout().documentSizeChanged.connect(self._fit_height)

    @property
    def is_being_typed_in(self) -> bool:
        return holds_focus(self) and self.document().isUndoAvailable()

    def show_caption(self, caption: str) -> None:
        """What the user is typing, or has the cursor in, is never replaced."""
        self._caption = caption
        if self.is_being_typed_in or (holds_focus(self) and self.toPlainText()):
            return
        self.document().clearUndoRedoStacks()
        if caption != self.toPlainText():
            self.setPlainText(caption)
        self.document().setModified(False)

    def start_editing(self) -> None:
        self.setFocus()
        self.moveCursor(QTextCursor.MoveOperation.End)

    def commit(self) -> None:
        """Emit `committed` if the text was edited."""
        if self.document().isModified():
            self.document().setModified(False)
            self.committed.emit(self.toPlainText())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.clearFocus()
            self.return_pressed.emit()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.commit()
        self._point_at(None)
        if not holds_focus(self):
            self.autosave.end_session()
            self.show_caption(self._caption)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        place = event.position().toPoint() + QPoint(0, self.verticalScrollBar().value())
        self._point_at(self.document().documentLayout().hitTest(place, Qt.HitTestAccuracy.ExactHit))

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def _follow_cursor(self) -> None:
        self._point_at(self.textCursor().position() if self.hasFocus() else None)

    def _point_at(self, position: int | None) -> None:
        """Highlight and report the word at this position in the text, if the model wrote it."""
        word = None if position is None else self._word_at(position)
        attention = self._attention_of(word) if word else None
        self.setExtraSelections([self._highlight(word)] if word and attention else [])
        self.word_changed.emit(attention)

    def _word_at(self, position: int) -> re.Match[str] | None:
        for word in WORD.finditer(self.toPlainText()):
            start, end = _utf16_span(word)
            if start <= position <= end:
                return word
        return None

    def _attention_of(self, word: re.Match[str]) -> WordAttention | None:
        """The nth use of a word in the text gets the attention of its nth use in the model's caption."""
        spelling = word[0].lower()
        uses = [attention for attention in self.attention if attention.word.lower() == spelling]
        earlier = WORD.findall(word.string[: word.start()].lower()).count(spelling)
        return uses[min(earlier, len(uses) - 1)] if uses else None

    def _highlight(self, word: re.Match[str]) -> QTextEdit.ExtraSelection:
        start, end = _utf16_span(word)
        mark = QTextEdit.ExtraSelection()
        cursor = QTextCursor(self.document())
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        mark.cursor = cursor
        mark.format.setBackground(QColor(self._theme.colours.tint))
        return mark

    def _fit_height(self) -> None:
        tallest = MAX_LINES * self.fontMetrics().lineSpacing() + 2 * self.document().documentMargin()
        self.setFixedHeight(math.ceil(min(tallest, self.document().size().height())) + 4)


def _utf16_span(word: re.Match[str]) -> tuple[int, int]:
    """A match's start and end in UTF-16 units, in which Qt counts."""
    return _utf16_length(word.string[: word.start()]), _utf16_length(word.string[: word.end()])


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2

"""The caption, large and editable. It reports which word the pointer or the text cursor is on."""

import re

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QMouseEvent, QTextCursor
from PySide6.QtWidgets import QTextEdit

from act_app.window.inspector.field import Field
from act_app.window.theme import Theme
from act_app.window.widgets import holds_focus
from act_core.timeline import WordAttention

WORD = re.compile(r"[\w'-]+")


class CaptionEditor(Field):
    committed = Signal(str)
    word_changed = Signal(object)  # the WordAttention of the word under the pointer or the cursor, or None

    def __init__(self, theme: Theme) -> None:
        super().__init__("Caption", "caption")
        self._theme = theme
        self.attention: tuple[WordAttention, ...] = ()
        self.setMouseTracking(True)
        self.cursorPositionChanged.connect(self._follow_cursor)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._point_at(None)
        super().focusOutEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        place = event.position().toPoint() + QPoint(0, self.verticalScrollBar().value())
        self._point_at(self.document().documentLayout().hitTest(place, Qt.HitTestAccuracy.ExactHit))

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def _pass_on(self, text: str) -> None:
        self.committed.emit(text)

    def _is_in_use(self) -> bool:
        """A caption that the cursor is in stays too, since the user may be pointing at its words."""
        return self.is_being_typed_in or (holds_focus(self) and bool(self.text()))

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


def _utf16_span(word: re.Match[str]) -> tuple[int, int]:
    """A match's start and end in UTF-16 units, in which Qt counts."""
    return _utf16_length(word.string[: word.start()]), _utf16_length(word.string[: word.end()])


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2

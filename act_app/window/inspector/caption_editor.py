"""The caption, large and editable. It tells which word the pointer or the text cursor is on."""

import math
import re

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QTextCursor
from PySide6.QtWidgets import QTextEdit

from act_app.window.theme import Theme
from act_core.timeline import WordAttention

COMMIT_AFTER_MS = 800  # so that a crash or a power cut loses a few letters at most
MOST_LINES = 3


class CaptionEditor(QTextEdit):
    committed = Signal(str)
    finished = Signal()
    left = Signal()  # by Enter
    pointed = Signal(object)  # WordAttention, or None

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.attention: tuple[WordAttention, ...] = ()
        self.setProperty("role", "caption")
        self.setAccessibleName("Caption")
        self.setAcceptRichText(False)
        self.setAcceptDrops(False)  # a file dropped here is the window's, not text
        self.setTabChangesFocus(True)
        self.setMouseTracking(True)
        self._pause = QTimer(self, singleShot=True, interval=COMMIT_AFTER_MS)
        self._pause.timeout.connect(self.commit)
        self.textChanged.connect(self._pause.start)
        self.cursorPositionChanged.connect(self._follow_cursor)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def show_caption(self, caption: str) -> None:
        if caption != self.toPlainText():
            self.setPlainText(caption)
        self.document().setModified(False)

    def begin(self) -> None:
        self.setFocus()
        self.moveCursor(QTextCursor.MoveOperation.End)

    def commit(self) -> None:
        if self.document().isModified():
            self.document().setModified(False)
            self.committed.emit(self.toPlainText())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.clearFocus()
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.commit()
        self._point_at(None)
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.finished.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        place = event.position().toPoint() + QPoint(0, self.verticalScrollBar().value())
        self._point_at(self.document().documentLayout().hitTest(place, Qt.HitTestAccuracy.ExactHit))

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def _follow_cursor(self) -> None:
        self._point_at(self.textCursor().position() if self.hasFocus() else None)

    def _point_at(self, position: int | None) -> None:
        attention, marks, text = None, [], self.toPlainText()
        for word in re.finditer(r"[\w'-]+", text) if position is not None else ():
            # Qt counts in UTF-16.
            start, end = (len(text[:at].encode("utf-16-le", "replace")) // 2 for at in word.span())
            same = [heard for heard in self.attention if heard.word.lower() == word[0].lower()]
            if same and position is not None and start <= position <= end:
                earlier = re.findall(r"[\w'-]+", text[: word.start()].lower()).count(word[0].lower())
                attention, marks = same[min(earlier, len(same) - 1)], [self._mark(start, end)]
        self.setExtraSelections(marks)
        self.pointed.emit(attention)

    def _mark(self, start: int, end: int) -> QTextEdit.ExtraSelection:
        mark, cursor = QTextEdit.ExtraSelection(), QTextCursor(self.document())
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        mark.cursor = cursor
        mark.format.setBackground(QColor(self._theme.colours.tint))
        return mark

    def _fit(self) -> None:
        tallest = MOST_LINES * self.fontMetrics().lineSpacing() + 2 * self.document().documentMargin()
        self.setFixedHeight(math.ceil(min(tallest, self.document().size().height())) + 4)

"""The transcript's text, with each line's time and speaker in the margin, and the spoken word marked."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from act_app.window.theme import Theme
from act_app.window.transcript.document import TranscriptDocument, blocks_from, selection_of, speaker_of
from act_core.formats.times import clock

TIME_COLUMNS = 8  # digits wide
NAME_COLUMNS = 16
MATCH_ALPHA = 70


class TranscriptView(QPlainTextEdit):
    seek_requested = Signal(float)
    speaker_clicked = Signal(QPoint)  # on the screen; the cursor is then in that line

    def __init__(self, transcript: TranscriptDocument, theme: Theme) -> None:
        super().__init__()
        self.transcript = transcript
        self._theme = theme
        self.spoken_word: QTextCursor | None = None
        self._matches: Sequence[QTextCursor] = ()
        self._margin = _Margin(self)
        transcript.setParent(self)
        self.setDocument(transcript)
        self.setAccessibleName("Transcript")
        self.setTabChangesFocus(True)
        self.updateRequest.connect(lambda: self._margin.update())
        self.verticalScrollBar().valueChanged.connect(self._mark)
        self.textChanged.connect(self._mark)
        theme.changed.connect(self._mark)

    def follow(self, time_s: float, *, scroll: bool) -> None:
        """Mark the word that is spoken at this time."""
        lines = self.transcript.timed_lines
        number = max(0, bisect_right(lines, time_s + 1e-3, key=lambda line: line.start) - 1)
        block = self.transcript.findBlockByNumber(number)
        begun = [token for token in self.transcript.tokens(block) if token.start <= time_s + 1e-3]
        word = selection_of(block, begun[-1]) if begun else None
        if word != self.spoken_word:
            self.spoken_word = word
            if scroll and block not in [*self.visible_blocks()][:-1]:
                self.verticalScrollBar().setValue(block.firstLineNumber() - 2)
            self._mark()

    def show_matches(self, matches: Sequence[QTextCursor]) -> None:
        self._matches = matches
        self._mark()

    def seek_to_cursor(self) -> None:
        cursor = self.textCursor()
        block = cursor.block()
        time_s = self.transcript.timed_lines[block.blockNumber()].start
        for token in self.transcript.tokens(block):
            if selection_of(block, token).selectionStart() <= cursor.position():
                time_s = token.start
        self.seek_requested.emit(time_s)

    def go_to_next_doubt(self) -> bool:
        """Select the next doubtful word after the cursor, and return whether there is one."""
        cursor = self.textCursor()
        for block in blocks_from(cursor.block()):
            for word in self._doubtful_words(block):
                if word.selectionStart() >= cursor.selectionEnd():
                    self.setTextCursor(word)
                    return True
        return False

    def selected_blocks(self) -> list[QTextBlock]:
        cursor = self.textCursor()
        first = self.transcript.findBlock(cursor.selectionStart())
        return [
            block
            for block in blocks_from(first)
            if block == first or block.position() < cursor.selectionEnd()
        ]

    def visible_blocks(self) -> Iterator[QTextBlock]:
        for block in blocks_from(self.firstVisibleBlock()):
            if self._top_of(block) > self.viewport().height():
                return
            yield block

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A split or a join sees to the space between the words."""
        cursor = self.textCursor()
        key = event.key()
        joins_previous = key == Qt.Key.Key_Backspace and cursor.atBlockStart() and not cursor.atStart()
        joins_next = key == Qt.Key.Key_Delete and cursor.atBlockEnd() and not cursor.atEnd()
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            cursor.beginEditBlock()
            cursor.insertBlock()
            if cursor.block().text().startswith(" "):
                cursor.deleteChar()
            cursor.endEditBlock()
        elif (joins_previous or joins_next) and not cursor.hasSelection():
            self._join(cursor.block().previous() if joins_previous else cursor.block(), cursor)
        else:
            return super().keyPressEvent(event)
        return self.setTextCursor(cursor)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        super().mouseDoubleClickEvent(event)
        self.seek_to_cursor()

    def resizeEvent(self, event: QResizeEvent) -> None:
        width = self._digits(TIME_COLUMNS + NAME_COLUMNS)
        self.setViewportMargins(width, 0, 0, 0)
        super().resizeEvent(event)
        self._margin.setGeometry(
            self.contentsRect().left(), self.viewport().y(), width, self.viewport().height()
        )
        self._mark()

    def paint_margin(self, painter: QPainter) -> None:
        """A speaker's name is bold where their turn begins."""
        colours = self._theme.colours
        height = self.fontMetrics().height()
        for block in self.visible_blocks():
            place = QRect(self._digits(1), self._top_of(block), self._digits(TIME_COLUMNS), height)
            painter.setFont(self.font())
            painter.setPen(QColor(colours.muted))
            painter.drawText(place, clock(self.transcript.timed_lines[block.blockNumber()].start))
            speaker = speaker_of(block)
            if block == self.firstVisibleBlock() or speaker != speaker_of(block.previous()):
                font = QFont(self.font())
                font.setBold(True)
                painter.setFont(font)
                painter.setPen(QColor(colours.accent))
                place = QRect(place.right(), place.top(), self._digits(NAME_COLUMNS - 2), height)
                name = painter.fontMetrics().elidedText(
                    speaker or "", Qt.TextElideMode.ElideRight, place.width()
                )
                painter.drawText(place, name)

    def click_margin(self, event: QMouseEvent) -> None:
        place = event.position().toPoint()
        cursor = QTextCursor(self.cursorForPosition(QPoint(0, place.y())).block())
        if cursor.block() not in self.selected_blocks() or place.x() < self._digits(TIME_COLUMNS):
            self.setTextCursor(cursor)
        if place.x() < self._digits(TIME_COLUMNS):
            self.seek_to_cursor()
        else:
            self.speaker_clicked.emit(event.globalPosition().toPoint())

    def _join(self, first: QTextBlock, cursor: QTextCursor) -> None:
        needs_space = first.text()[-1:].strip() and first.next().text()[:1].strip()
        cursor.beginEditBlock()
        cursor.setPosition(first.next().position())
        cursor.deletePreviousChar()
        cursor.insertText(" " if needs_space else "")
        cursor.endEditBlock()

    def _mark(self) -> None:
        colours = self._theme.colours
        doubtful, matched, spoken = QTextCharFormat(), QTextCharFormat(), QTextCharFormat()
        doubtful.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        doubtful.setUnderlineColor(QColor(colours.warning))
        doubtful.setForeground(QColor(colours.warning))
        match_colour = QColor(colours.warning)
        match_colour.setAlpha(MATCH_ALPHA)
        matched.setBackground(match_colour)
        spoken.setBackground(QColor(colours.tint))
        blocks = list(self.visible_blocks())
        shown = range(blocks[0].position(), blocks[-1].position() + blocks[-1].length()) if blocks else ()
        marks = [(word, doubtful) for block in blocks for word in self._doubtful_words(block)]
        marks += [(match, matched) for match in self._matches if match.position() in shown]
        marks += [(self.spoken_word, spoken)] if self.spoken_word else []
        self.setExtraSelections([_extra_selection(*mark) for mark in marks])

    def _doubtful_words(self, block: QTextBlock) -> list[QTextCursor]:
        return [selection_of(block, token) for token in self.transcript.tokens(block) if token.is_doubtful]

    def _top_of(self, block: QTextBlock) -> int:
        return round(self.blockBoundingGeometry(block).translated(self.contentOffset()).top())

    def _digits(self, count: int) -> int:
        return count * self.fontMetrics().horizontalAdvance("0")


class _Margin(QWidget):
    def __init__(self, view: TranscriptView) -> None:
        super().__init__(view)
        self._view = view
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._view.paint_margin(painter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._view.click_margin(event)


def _extra_selection(cursor: QTextCursor, style: QTextCharFormat) -> QTextEdit.ExtraSelection:
    selection = QTextEdit.ExtraSelection()
    selection.cursor = cursor
    selection.format = style
    return selection

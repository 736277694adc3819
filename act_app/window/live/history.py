"""The history of live lines, which can be searched, copied, saved and, if the user chooses, kept."""

import json
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QPlainTextEdit

from act_app.window.live.controller import LiveController
from act_app.window.live.questions import ask
from act_app.window.tasks import Task
from act_app.window.theme import Theme
from act_app.window.widgets import Label, ask_where_to_save, button, check_box, column, row
from act_core.live import history
from act_core.live.events import Line, now
from act_core.output import save_text

MAX_SHOWN = 3_000  # searching and saving still reach every line


class HistoryPanel(QFrame):
    def __init__(self, live: LiveController, theme: Theme) -> None:
        super().__init__()
        self._live = live
        self._disk_task = Task(self)
        self.lines: list[Line] = []
        self._shown: list[Line] = []  # one for each block of `text`
        self._search_words: list[str] = []
        self._follows = True  # until the reader scrolls back
        self.text = QPlainTextEdit(readOnly=True, undoRedoEnabled=False, tabChangesFocus=True)
        self.text.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextBrowserInteraction | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.text.setAccessibleName("History")
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the history")
        self.keep = check_box("Keep on this computer", live.settings.keep_history)
        self.keep.setToolTip("Save each line as it arrives, so that it is here after a restart or a crash")
        tools = row(
            Label("History", "heading"),
            self.search,
            self.keep,
            button(theme, "Copy the history", "content-copy", self.copy, "flat"),
            button(theme, "Save the history…", "content-save-outline", self.ask_to_save, "flat"),
            button(theme, "Clear the history…", "delete-outline", self.ask_to_clear, "flat"),
            grow=self.search,
        )
        self.setLayout(column(tools, self.text, grow=self.text, margin=12))
        self.setProperty("role", "card")

        live.line_received.connect(self._add)
        self.text.verticalScrollBar().valueChanged.connect(self._note_scrolling)
        self.text.verticalScrollBar().rangeChanged.connect(self._follow)
        self.search.textChanged.connect(self._show_matches)
        self.keep.toggled.connect(self._set_keeping)
        self._disk_task.failed.connect(live.noticed)
        self._show_matches()
        self._disk_task.start(lambda _: history.load(), then=self._restore)

    def begin_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def copy(self) -> None:
        selected = self.text.textCursor().selection().toPlainText()
        QApplication.clipboard().setText(selected or history.as_text(filter(self._matches, self.lines)))

    def ask_to_save(self) -> None:
        ask_where_to_save(self, "Save the history", f"Heard on {now():%Y-%m-%d}.txt", self.save)

    def save(self, path: str) -> None:
        lines = list(self.lines)
        if path.lower().endswith(".jsonl"):
            rows = (json.dumps(line.to_dict()) + "\n" for line in lines)
        else:
            rows = (history.as_text([line]) for line in lines)
        self._disk_task.start(lambda _: save_text(rows, Path(path), encoding="utf-8", private=True))

    def ask_to_clear(self) -> None:
        question = "Delete the whole history, including what is kept on this computer?"
        ask(self, "Clear the history", question, {"Delete": self._clear})

    def finish(self) -> None:
        """Wait until every line is on the disk."""
        self._disk_task.join()

    def _clear(self) -> None:
        self.lines.clear()
        self._show_matches()
        self._disk_task.start(lambda _: history.erase())

    def _restore(self, saved: list[Line]) -> None:
        known_ids = {line.id for line in self.lines}
        self.lines = [line for line in saved if line.id not in known_ids] + self.lines
        self._show_matches()

    def _set_keeping(self, keep: bool) -> None:
        self._live.change_settings(keep_history=keep)
        if keep:
            lines = list(self.lines)
            self._disk_task.start(lambda _: history.append(lines))

    def _add(self, line: Line) -> None:
        if line.is_silence:
            return
        if self._live.settings.keep_history:
            self._disk_task.start(lambda _: history.append([line]))
        index = history.index_of_revised(line, self.lines)
        if index is None:
            self.lines.append(line)
            del self.lines[: -history.MAX_LINES]
        else:
            self.lines[index] = line
        self._show_line(line)

    def _show_line(self, line: Line) -> None:
        block = history.index_of_revised(line, self._shown)
        if block is not None:
            self._rewrite_block(block, line)
        elif self._matches(line):
            self._append_block(line)
        if self._follows and len(self._shown) > 1.5 * MAX_SHOWN:
            self._drop_oldest_blocks()
            self._scroll_to_end()

    def _note_scrolling(self, position: int) -> None:
        self._follows = position == self.text.verticalScrollBar().maximum()

    def _follow(self) -> None:
        """The end moves when a line arrives, and also when a banner or a resize changes the height."""
        if self._follows:
            self._scroll_to_end()

    def _scroll_to_end(self) -> None:
        self._follows = True
        self.text.verticalScrollBar().setValue(self.text.verticalScrollBar().maximum())

    def _matches(self, line: Line) -> bool:
        return all(word in line.display_text.casefold() for word in self._search_words)

    def _show_matches(self) -> None:
        self._search_words = self.search.text().casefold().split()
        self.text.setPlaceholderText(
            "Nothing matches." if self._search_words else "Sounds, words and alerts are listed here."
        )
        self.text.clear()
        self._shown = []
        matches = list(filter(self._matches, self.lines))
        cursor = QTextCursor(self.text.document())
        cursor.beginEditBlock()
        for line in matches[-MAX_SHOWN:]:
            self._append_block(line)
        cursor.endEditBlock()
        self._scroll_to_end()

    def _append_block(self, line: Line) -> None:
        cursor = QTextCursor(self.text.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        if self._shown:
            cursor.insertBlock()
        self._shown.append(line)
        _insert_line(cursor, line)

    def _rewrite_block(self, block: int, line: Line) -> None:
        cursor = QTextCursor(self.text.document().findBlockByNumber(block))
        cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        _insert_line(cursor, line)

    def _drop_oldest_blocks(self) -> None:
        count = len(self._shown) - MAX_SHOWN
        first_kept = self.text.document().findBlockByNumber(count)
        cursor = QTextCursor(self.text.document())
        cursor.setPosition(first_kept.position(), QTextCursor.MoveMode.KeepAnchor)
        cursor.removeSelectedText()
        del self._shown[:count]


def _insert_line(cursor: QTextCursor, line: Line) -> None:
    style = QTextCharFormat()
    day = "" if line.time.date() == now().date() else f"{line.time:%d %b} "
    cursor.insertText(f"{day}{line.time:%H:%M:%S}    ", style)
    style.setFontWeight(QFont.Weight.Bold if line.kind == "alert" else QFont.Weight.Normal)
    cursor.insertText(line.display_text, style)

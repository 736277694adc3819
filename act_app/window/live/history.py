"""The timed history: scrolled, searched, copied, saved and, if the user chooses, kept."""

import json
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QMessageBox, QPlainTextEdit

from act_app.window.live.controller import LiveController
from act_app.window.tasks import Task
from act_app.window.theme import Theme
from act_app.window.widgets import Label, ask_where_to_save, button, check_box, column, row
from act_core.live import history
from act_core.live.events import Line, now
from act_core.output import save_text

MOST_SHOWN = 3_000  # searching and saving reach all of them


class History(QFrame):
    def __init__(self, live: LiveController, theme: Theme) -> None:
        super().__init__()
        self._live, self._disk = live, Task(self)
        self.lines: list[Line] = []
        self._shown: list[Line] = []
        self.text = QPlainTextEdit(readOnly=True, undoRedoEnabled=False, tabChangesFocus=True)
        self.text.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextBrowserInteraction | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.text.setAccessibleName("History")
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the history")
        self.keep = check_box("Keep on this computer", live.settings.keep_history)
        self.keep.setToolTip("The text is stored as it comes, and is here again after a restart or a crash")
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

        live.lined.connect(self._add)
        self.search.textChanged.connect(self._show_all)
        self.keep.toggled.connect(self._choose_keeping)
        self._disk.failed.connect(live.noticed)
        self._show_all()
        self._disk.start(lambda _: history.load(), then=self._restore)

    def begin_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def copy(self) -> None:
        selected = self.text.textCursor().selection().toPlainText()
        QApplication.clipboard().setText(selected or history.as_text(filter(self._matches, self.lines)))

    def ask_to_save(self) -> None:
        ask_where_to_save(self, "Save the history", f"Heard on {now():%Y-%m-%d}.txt", self.save)

    def save(self, path: str) -> None:
        lines, as_json = list(self.lines), path.lower().endswith(".jsonl")
        texts = (json.dumps(line.to_dict()) + "\n" if as_json else history.as_text([line]) for line in lines)
        self._disk.start(lambda _: save_text(texts, Path(path), encoding="utf-8"))

    def ask_to_clear(self) -> None:
        choices = QMessageBox.StandardButton
        text = "Delete the whole history, with all that was kept on this computer?"
        if (
            QMessageBox.question(
                self, "Clear the history", text, choices.Yes | choices.Cancel, choices.Cancel
            )
            == choices.Yes
        ):
            self.lines.clear()
            self._show_all()
            self._disk.start(lambda _: history.erase())

    def finish(self) -> None:
        """Wait for the disk."""
        self._disk.join()

    def _restore(self, lines: list[Line]) -> None:
        new = {line.id for line in self.lines}
        self.lines[:0] = (line for line in lines if line.id not in new)
        self._show_all()

    def _choose_keeping(self, keep: bool) -> None:
        self._live.change(keep_history=keep)
        if keep:
            lines = list(self.lines)
            self._disk.start(lambda _: history.append(lines))

    def _add(self, line: Line) -> None:
        if line.is_silence:
            return
        if self._live.settings.keep_history:
            self._disk.start(lambda _: history.append([line]))
        if (at := history.place_of(line, self.lines)) is None:
            self.lines.append(line)
            del self.lines[: -history.MOST_LINES]
        else:
            self.lines[at] = line
        bar = self.text.verticalScrollBar()
        following = bar.value() == bar.maximum()  # or else the reader has scrolled back, and is left there
        if (at := history.place_of(line, self._shown)) is not None or self._matches(line):
            self._write(line, at)
        if following:
            if len(self._shown) > 1.5 * MOST_SHOWN:
                self._drop_oldest()
            bar.setValue(bar.maximum())

    def _matches(self, line: Line) -> bool:
        return all(word in line.shown.casefold() for word in self._wanted)

    def _show_all(self) -> None:
        self._wanted = self.search.text().casefold().split()
        self.text.setPlaceholderText(
            "Nothing matches." if self._wanted else "What is heard is listed here, with its time."
        )
        self.text.clear()
        self._shown = []
        found = list(filter(self._matches, self.lines))
        cursor = QTextCursor(self.text.document())
        cursor.beginEditBlock()
        for line in found[-MOST_SHOWN:]:
            self._write(line, None)
        cursor.endEditBlock()
        self.text.verticalScrollBar().setValue(self.text.verticalScrollBar().maximum())

    def _write(self, line: Line, at: int | None) -> None:
        cursor, form = QTextCursor(self.text.document()), QTextCharFormat()
        if at is None:
            cursor.movePosition(QTextCursor.MoveOperation.End)
            if self._shown:
                cursor.insertBlock()
            self._shown.append(line)
        else:
            cursor.setPosition(self.text.document().findBlockByNumber(at).position())
            cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        day = "" if line.time.date() == now().date() else f"{line.time:%d %b} "
        cursor.insertText(f"{day}{line.time:%H:%M:%S}    ", form)
        form.setFontWeight(QFont.Weight.Bold if line.kind == "alert" else QFont.Weight.Normal)
        cursor.insertText(line.shown, form)

    def _drop_oldest(self) -> None:
        cursor, count = QTextCursor(self.text.document()), len(self._shown) - MOST_SHOWN
        cursor.setPosition(
            self.text.document().findBlockByNumber(count).position(), QTextCursor.MoveMode.KeepAnchor
        )
        cursor.removeSelectedText()
        del self._shown[:count]

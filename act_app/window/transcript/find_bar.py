"""Find and replace in a transcript. A phrase is found across line breaks and punctuation."""

from functools import partial

from PySide6.QtCore import QRegularExpression
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QLineEdit, QWidget

from act_app.window.theme import Theme
from act_app.window.transcript.view import TranscriptView
from act_app.window.widgets import Label, button, check_box, row

MOST_MARKED = 2_000  # each is a cursor that Qt must move with every key


class FindBar(QWidget):
    def __init__(self, view: TranscriptView, theme: Theme) -> None:
        super().__init__()
        self._view = view
        self._spans: list[tuple[int, int]] = []
        self.box = QLineEdit(placeholderText="Find")
        self.box.setAccessibleName("Find")
        self.replacement = QLineEdit(placeholderText="Replace with")
        self.replacement.setAccessibleName("Replace with")
        self.whole_words = check_box("Whole words", True)
        self.count = Label(role="muted")
        self.setLayout(
            row(
                self.box,
                button(theme, "Previous match", "chevron-up", partial(self.step, -1), "flat"),
                button(theme, "Next match", "chevron-down", partial(self.step, 1), "flat"),
                self.count,
                self.whole_words,
                self.replacement,
                button(theme, "Replace", "", self.replace),
                button(theme, "Replace all", "", self.replace_all),
            )
        )
        for changed in (self.box.textChanged, self.whole_words.toggled, view.textChanged):
            changed.connect(self._search)
        self.box.returnPressed.connect(partial(self.step, 1))
        self.replacement.returnPressed.connect(self.replace)

    def begin(self) -> None:
        self.box.setFocus()
        self.box.selectAll()

    def step(self, direction: int) -> None:
        """Select the next match after the cursor, or the one before it. It goes round at the ends."""
        if not self._spans:
            return
        cursor = self._view.textCursor()
        if direction > 0:
            index = sum(first < cursor.selectionEnd() for first, _ in self._spans)
        else:
            index = sum(first < cursor.selectionStart() for first, _ in self._spans) - 1
        index %= len(self._spans)
        self._view.setTextCursor(self._selection(self._spans[index]))
        self.count.setText(f"{index + 1:,} of {len(self._spans):,}")

    def replace(self) -> None:
        """Replace the selected match, if there is one, and select the next."""
        cursor = self._view.textCursor()
        if (cursor.selectionStart(), cursor.selectionEnd()) in self._spans:
            cursor.insertText(self.replacement.text())
        self.step(1)

    def replace_all(self) -> None:
        """As one step to undo."""
        spans = self._spans
        cursor = self._view.textCursor()
        cursor.beginEditBlock()
        for span in reversed(spans):
            self._selection(span).insertText(self.replacement.text())
        cursor.endEditBlock()
        self.count.setText(f"{len(spans):,} replaced")

    def _search(self) -> None:
        self._spans = []
        if words := self.box.text().split():
            pattern = r"\W+".join(map(QRegularExpression.escape, words))
            edges = r"(?<!\w){}(?!\w)" if self.whole_words.isChecked() else "{}"
            # Qt's own expressions count positions as its documents do, in UTF-16.
            found = QRegularExpression(f"(*UCP)(?i){edges.format(pattern)}").globalMatch(
                self._view.toPlainText()
            )
            while found.hasNext():
                match = found.next()
                self._spans.append((match.capturedStart(), match.capturedEnd()))
        self.count.setText(f"{len(self._spans):,} found" if words else "")
        self._view.show_matches([self._selection(span) for span in self._spans[:MOST_MARKED]])

    def _selection(self, span: tuple[int, int]) -> QTextCursor:
        cursor = QTextCursor(self._view.transcript)
        cursor.setPosition(span[0])
        cursor.setPosition(span[1], QTextCursor.MoveMode.KeepAnchor)
        return cursor

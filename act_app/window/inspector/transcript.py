"""The spoken lines as a list, to be read whole and reached by keyboard, with the search's matches marked."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QListWidget, QSizePolicy, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from act_app.window.sounds.table import Index
from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, Label, button, column, row
from act_app.wording import BY_A_PERSON
from act_core.formats.times import clock
from act_core.library.search.spoken import SpokenMatch, spoken_matches
from act_core.timeline import Speech

MOST_ROWS = 6
PADDING = 8  # of a row, in the style sheet


class WholeLines(QStyledItemDelegate):
    """Qt measures wrapped text without the style sheet's padding, and then cuts off the last word."""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        narrower = QStyleOptionViewItem(option)
        narrower.rect = option.rect.adjusted(0, 0, -PADDING, 0)
        return super().sizeHint(narrower, index)


class Transcript(QWidget):
    seek_requested = Signal(float)
    editing_requested = Signal()
    matched = Signal()  # a search has found some words, or has stepped to them

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._speech: Sequence[Speech] = ()
        self._starts: list[float] = []
        self._query: Sequence[str] = ()
        self.matches: list[SpokenMatch] = []
        self.lines = QListWidget()
        self.lines.setWordWrap(True)
        self.lines.setItemDelegate(WholeLines(self.lines))
        self.lines.setAccessibleName("Spoken words")
        self.lines.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.lines.setLayoutMode(QListWidget.LayoutMode.Batched)
        self.lines.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for signal in (self.lines.itemClicked, self.lines.itemActivated):
            signal.connect(lambda: self.seek_requested.emit(self._starts[self.lines.currentRow()]))
        self.match_count = Label(role="muted")
        self.match_count.setIndent(6)
        self._match_buttons = [
            button(theme, "Previous match", "chevron-up", partial(self.step_to_match, -1), "flat"),
            button(theme, "Next match", "chevron-down", partial(self.step_to_match, 1), "flat"),
        ]
        edit = button(theme, "Edit transcript", "pencil-outline", self.editing_requested.emit, "flat")
        top = row(
            Label("Spoken words", "heading"), STRETCH, self.match_count, *self._match_buttons, edit, spacing=2
        )
        self.setLayout(column(top, self.lines, grow=self.lines, spacing=0))
        self.setContentsMargins(5, 0, 0, 6)
        self.hide()

    def show_speech(self, speech: Sequence[Speech]) -> None:
        self._speech = speech
        self._starts = [line.start for line in speech]
        self.matches = []
        self.lines.clear()
        speakers = [None, *(line.speaker for line in speech)]
        for line, previous in zip(speech, speakers, strict=False):
            name = f"{line.speaker}: " if line.speaker not in (None, previous) else ""
            self.lines.addItem(f"{clock(line.start)}   {name}{line.text}")
        rows = min(len(speech) + 1, MOST_ROWS)  # one more, since a line may wrap
        self.lines.setFixedHeight(rows * (self.fontMetrics().height() + PADDING))
        self._mark_matches()
        self.setVisible(bool(speech))

    def mark_written(self, rows: Sequence[int]) -> None:
        """The lines that a person wrote or corrected."""
        for item in map(self.lines.item, rows):
            item.setText(item.text().replace("   ", f"   {BY_A_PERSON}", 1))  # after its time

    def show_matches(self, query: Sequence[str]) -> None:
        """`query` is a search's FTS5 matches."""
        if query != self._query:
            self._query = query
            self._mark_matches()
            if self.matches:
                self.matched.emit()

    def step_to_match(self, direction: int) -> None:
        """To the next match after the selected line, or the one before it. It goes round at the ends."""
        if rows := [match.lines[0] for match in self.matches]:
            current = self.lines.currentRow()
            index = bisect_right(rows, current) if direction > 0 else bisect_left(rows, current) - 1
            self.seek_requested.emit(self._starts[rows[index % len(rows)]])
            self.matched.emit()

    def follow(self, time_s: float) -> None:
        """Select the last line that starts by this time."""
        self.lines.setCurrentRow(bisect_right(self._starts, time_s + 1e-3) - 1)

    def _mark_matches(self) -> None:
        self._embolden(False)
        self.matches = spoken_matches(self._speech, self._query)
        self._embolden(True)
        count = len(self.matches)
        self.match_count.say("" if not count else "1 match" if count == 1 else f"{count:,} matches")
        for match_button in self._match_buttons:
            match_button.setVisible(bool(count))

    def _embolden(self, is_bold: bool) -> None:
        font = QFont()
        font.setBold(is_bold)
        for match in self.matches:
            for index in match.lines:
                self.lines.item(index).setFont(font)

"""A long recording's index: its parts, with their segments beneath them. Each cell is edited in place."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QSizePolicy,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, Label, button, column, row, tip
from act_app.wording import BY_A_PERSON
from act_core.formats.archives import Authorship
from act_core.formats.description import index_points, voices_in
from act_core.formats.times import clock, parse_clock
from act_core.library.edits import with_segment, without_part
from act_core.text import count_of, one_line
from act_core.timeline import SURE_SCORE, Segment, Timeline

START, END, CAPTION, NOTE = range(4)
NEW_PART = "New part"
LEAST_PART_S = 1
MOST_ROWS = 8


class _Place(NamedTuple):
    is_part: bool
    number: int  # among the parts, or among the segments


class _Row(QTreeWidgetItem):
    def __init__(self, place: _Place, segment: Segment, author: Authorship, *facts: str) -> None:
        if not author.model:
            facts = (*facts, f"{BY_A_PERSON}by a person")
        elif segment.confidence < SURE_SCORE:
            facts = (*facts, "unsure")
        super().__init__([clock(segment.start), clock(segment.end), segment.caption, " · ".join(facts)])
        self.place = place
        self.segment = segment
        self.setFlags(self.flags() | Qt.ItemFlag.ItemIsEditable)
        self.setToolTip(CAPTION, tip(segment.caption))
        self.setToolTip(NOTE, tip(str(author)))


class IndexList(QWidget):
    seek_requested = Signal(float)
    parts_edited = Signal(object)  # all the parts
    segments_edited = Signal(object)
    refused = Signal(str)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.cursor_s = 0.0
        self._timeline: Timeline | None = None
        self._rows: dict[_Place, _Row] = {}
        self._typed: list[tuple[_Place, int, str]] = []  # a row, a column and its new text
        self.tree = QTreeWidget()
        self.tree.setHeaderHidden(True)
        self.tree.setUniformRowHeights(True)
        self.tree.setIndentation(14)
        self.tree.setAccessibleName("Index")
        self.tree.setHeaderLabels(["Start", "End", "Caption", "Note"])
        self.tree.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.tree.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.tree.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.tree.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.tree.setExpandsOnDoubleClick(False)
        header = self.tree.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(CAPTION, QHeaderView.ResizeMode.Stretch)
        self.tree.itemClicked.connect(lambda item: self.seek_requested.emit(item.segment.start))
        self.tree.itemActivated.connect(
            lambda item, cell: self.tree.editItem(item, CAPTION if cell == NOTE else cell)
        )
        self.tree.itemChanged.connect(self._store_soon)
        self.tree.expanded.connect(self._fit)
        self.tree.collapsed.connect(self._fit)
        self.add_button = button(theme, "Start a part at the cursor", "plus", self.split, "flat")
        self.delete_button = button(theme, "Delete the selected row", "minus", self.delete, "flat")
        top = row(Label("Index", "heading"), STRETCH, self.add_button, self.delete_button, spacing=2)
        self.setLayout(column(top, self.tree, grow=self.tree, spacing=0))
        self.setContentsMargins(5, 0, 0, 6)
        self.hide()

    def show_timeline(
        self, timeline: Timeline | None, parts_by: Sequence[Authorship], segments_by: Sequence[Authorship]
    ) -> None:
        """The same recording keeps its open parts and its selection."""
        is_same = timeline and self._timeline and timeline.path == self._timeline.path
        opened = [place for place, item in self._rows.items() if is_same and item.isExpanded()]
        selected, cell = self._selected if is_same else None, self.tree.currentColumn()
        self._timeline = timeline
        self._rows = {}
        self.tree.clear()
        self.setVisible(bool(timeline and timeline.parts))
        if timeline and timeline.parts:
            self._fill(timeline, parts_by, segments_by)
        for place in self._rows.keys() & opened:
            self._rows[place].setExpanded(True)
        if selected in self._rows:
            self.tree.setCurrentItem(self._rows[selected], cell)

    def commit(self) -> None:
        """Save a cell that is still being typed in, before another sound takes its place."""
        if editor := self.tree.indexWidget(self.tree.currentIndex()):
            self.tree.commitData(editor)
        self._store_typed()

    def split(self) -> None:
        if not (timeline := self._timeline):
            return
        start_s = round(self.cursor_s)
        if any(abs(part.start - start_s) < LEAST_PART_S for part in timeline.parts):
            self.refused.emit(f"A part already starts at {clock(start_s)}. Move the cursor first.")
            return
        edges = (edge for part in timeline.parts for edge in (part.start, part.end))
        end_s = next((edge for edge in edges if edge >= start_s + LEAST_PART_S), timeline.duration)
        if start_s < end_s:
            new = Segment(start_s, end_s, NEW_PART, confidence=1.0)
            parts = with_segment(timeline.parts, None, new)
            self.parts_edited.emit(parts)
            if item := self._rows.get(_Place(True, parts.index(new))):
                self.tree.setCurrentItem(item, CAPTION)
                self.tree.editItem(item, CAPTION)

    def delete(self) -> None:
        if self._selected:
            self._store(self._selected, CAPTION, "")

    @property
    def _selected(self) -> _Place | None:
        item = self.tree.currentItem()
        return item.place if isinstance(item, _Row) else None

    def _fill(
        self, timeline: Timeline, parts_by: Sequence[Authorship], segments_by: Sequence[Authorship]
    ) -> None:
        for number, (point, author) in enumerate(zip(index_points(timeline), parts_by, strict=True)):
            voices = [count_of(len(named), "voice")] if (named := voices_in(point.speech)) else []
            item = self._rows[_Place(True, number)] = _Row(_Place(True, number), point.part, author, *voices)
            item.setToolTip(
                CAPTION, tip("\n".join([point.part.caption, ", ".join(point.keywords.all)]).strip())
            )
        parts = list(self._rows.values())
        starts = [part.start for part in timeline.parts]
        for number, (segment, author) in enumerate(zip(timeline.segments, segments_by, strict=False)):
            item = self._rows[_Place(False, number)] = _Row(_Place(False, number), segment, author)
            parts[max(0, bisect_right(starts, (segment.start + segment.end) / 2) - 1)].addChild(item)
        self.tree.addTopLevelItems(parts)
        self._fit()

    def _fit(self) -> None:
        rows = sum(
            1 + item.isExpanded() * item.childCount() for item in self._rows.values() if item.place.is_part
        )
        self.tree.setFixedHeight(
            min(rows, MOST_ROWS) * self.tree.sizeHintForRow(0) + 2 * self.tree.frameWidth()
        )

    def _store_soon(self, item: _Row, cell: int) -> None:
        """Storing replaces the rows, so it must wait until Qt is done with this one."""
        self._typed.append((item.place, cell, item.text(cell)))
        QTimer.singleShot(0, self, self._store_typed)

    def _store_typed(self) -> None:
        while self._typed:
            self._store(*self._typed.pop(0))

    def _store(self, place: _Place, cell: int, text: str) -> None:
        timeline, item = self._timeline, self._rows.get(place)
        if not (timeline and item):
            return
        old = item.segment
        try:
            new = _edited(old, cell, text, timeline.duration)
            if place.is_part and not new.caption and len(timeline.parts) == 1:
                raise ValueError("An index keeps at least one part")
        except ValueError as error:
            self.refused.emit(f"{error}.")
            new = old
        # The cell shows what is stored. An edit that is taken fills it again.
        self.tree.blockSignals(True)
        item.setText(cell, (clock(old.start), clock(old.end), old.caption)[cell])
        self.tree.blockSignals(False)
        if new == old:
            return
        if not place.is_part:
            self.segments_edited.emit(with_segment(timeline.segments, old, new))
        elif new.caption:
            self.parts_edited.emit(with_segment(timeline.parts, old, new))
        else:
            self.parts_edited.emit(without_part(timeline.parts, old))


def _edited(old: Segment, cell: int, text: str, duration_s: float) -> Segment:
    if cell == CAPTION:
        return replace(old, caption=one_line(text), confidence=1.0)
    time_s = parse_clock(text)
    if time_s > duration_s + 1:
        raise ValueError(f"The recording ends at {clock(duration_s)}")
    new = replace(old, start=time_s) if cell == START else replace(old, end=min(time_s, duration_s))
    if new.start >= new.end:
        raise ValueError(f"{clock(new.start)} to {clock(new.end)} would end before it begins")
    return new

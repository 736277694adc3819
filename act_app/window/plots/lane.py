"""A lane of labelled blocks, such as captions or tags. Only those in view are painted."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from act_app.window.theme import Theme
from act_app.window.widgets import tip
from act_core.timeline import STEP_S, Event

PADDING = 5  # pixels beside a label
MIN_SHORTENED_PIXELS = 30


class Block(NamedTuple):
    start: float
    end: float
    row: int
    text: str
    strength: float = 1


def stack_events(events: Sequence[Event], rows: int) -> list[Block]:
    """Lay out events, strongest first, each in a free row, preferably the one that its label last had."""
    last_step = math.ceil(max((event.end for event in events), default=0) / STEP_S)
    taken = np.zeros((rows, last_step + 1), bool)
    last_row: dict[str, int] = {}
    blocks = []
    for event in sorted(events, key=lambda event: -event.score):
        steps = slice(round(event.start / STEP_S), math.ceil(event.end / STEP_S - 1e-6))
        free = np.flatnonzero(~taken[:, steps].any(1)).tolist()
        if free:
            preferred = last_row.get(event.label)
            row = preferred if preferred is not None and preferred in free else free[0]
            last_row[event.label] = row
            taken[row, steps] = True
            blocks.append(Block(event.start, event.end, row, event.label, event.score))
    return blocks


class Lane(pyqtgraph.GraphicsObject):  # type: ignore[misc]
    """Its view must run from 0 at the top to `rows` at the bottom."""

    def __init__(self, theme: Theme, rows: int, *, filled: bool) -> None:
        super().__init__()
        self._theme = theme
        self.rows = rows
        self._filled = filled
        self.show_blocks([])

    def show_blocks(self, blocks: Iterable[Block]) -> None:
        self.prepareGeometryChange()
        self.blocks = list(blocks)
        self._spans = np.array([block[:3] for block in self.blocks]).reshape(-1, 3)
        self.update()

    def block_at(self, time_s: float, row: float) -> Block | None:
        starts, ends, rows = self._spans.T
        found = np.flatnonzero((starts <= time_s) & (time_s < ends) & (rows == math.floor(row)))
        return self.blocks[found[0]] if len(found) else None

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, self._spans[:, 1].max(initial=0), self.rows)

    def hoverEvent(self, event: Any) -> None:
        block = None if event.isExit() else self.block_at(event.pos().x(), event.pos().y())
        self.setToolTip(tip(block.text) if block else "")

    def paint(self, painter: QPainter, *_: object) -> None:
        colours = self._theme.colours
        view = self.viewRect()
        to_pixels = painter.transform()
        starts, ends, rows = self._spans.T
        visible = np.flatnonzero((ends > view.left()) & (starts < view.right()))
        # In a long recording many blocks fall on the same pixels, so only one of those is painted.
        pixels = np.column_stack([rows[visible], self._spans[visible, :2] * to_pixels.m11() // 2])
        distinct = np.unique(pixels, axis=0, return_index=True)[1]
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        blocks = [self.blocks[index] for index in visible[distinct]]  # by row, and then by time
        boxes = [
            to_pixels.mapRect(QRectF(block.start, block.row, block.end - block.start, 1).intersected(view))
            for block in blocks
        ]
        edges = to_pixels.mapRect(view)
        painter.setPen(Qt.PenStyle.NoPen)
        for block, box in zip(blocks, boxes, strict=True):
            box.adjust(0, 1, -1, -1)
            box.setWidth(max(1.5, box.width()))
            fill = QColor(colours.accent if self._filled else colours.muted)
            fill.setAlphaF(0.1 + 0.2 * block.strength)
            painter.setBrush(fill)
            painter.drawRoundedRect(box, 4, 4)
        painter.setPen(QColor(colours.text))
        for _, row in groupby(zip(blocks, boxes, strict=True), key=lambda pair: pair[0].row):
            self._label_row(painter, list(row), edges.left(), edges.right())

    def _label_row(
        self, painter: QPainter, row: list[tuple[Block, QRectF]], left: float, right: float
    ) -> None:
        """A label that is wider than its block runs on into the empty part of the row."""
        metrics = painter.fontMetrics()
        limits = [box.left() for _, box in row[1:]] + [right]
        for (block, box), limit in zip(row, limits, strict=True):
            width = metrics.horizontalAdvance(block.text) + 2 * PADDING
            start = max(left, min(box.left(), limit - width)) if limit - left >= width else box.left()
            room = min(width, limit - start)
            left = max(box.right(), start + room)
            if room == width or room > MIN_SHORTENED_PIXELS:
                text = metrics.elidedText(block.text, Qt.TextElideMode.ElideRight, int(room) - PADDING)
                place = QRectF(start + PADDING, box.top(), room, box.height())
                painter.drawText(place, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)

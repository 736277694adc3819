"""What every plot shares: rows on one time axis, in the theme's colours."""

import math
from typing import Any

import pyqtgraph
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCursor, QFontMetrics, QMouseEvent
from PySide6.QtWidgets import QApplication, QFrame

from act_app.window.theme import Theme
from act_core.formats.times import clock

SPACING = 5  # pixels between rows
OVERHANG = 20  # pixels by which a time label may extend past the end of its axis
_SPACINGS_S = (
    *(milliseconds / 1000 for milliseconds in (1, 2, 5, 10, 20, 50, 100, 200, 500)),
    *(unit_s * count for unit_s in (1, 60) for count in (1, 2, 5, 10, 15, 30)),
    *(3600 * hours for hours in (1, 2, 4, 12, 24)),
)


class TimeAxis(pyqtgraph.AxisItem):  # type: ignore[misc]
    """Minutes and seconds, with ticks where a clock would have them."""

    def tickSpacing(self, first_s: float, last_s: float, pixels: float) -> list[tuple[float, float]]:
        label_pixels = QFontMetrics(self.font()).horizontalAdvance("0:00:00.00 ")
        wanted_s = (last_s - first_s) / max(1, pixels) * label_pixels
        return [(next((spacing for spacing in _SPACINGS_S if spacing >= wanted_s), wanted_s), 0)]

    def tickStrings(self, times_s: list[float], scale: float, spacing_s: float) -> list[str]:
        decimals = max(0, -math.floor(math.log10(spacing_s)))
        return [("-" if time_s < 0 else "") + clock(abs(time_s), decimals=decimals) for time_s in times_s]


class Canvas(pyqtgraph.GraphicsLayoutWidget):  # type: ignore[misc]
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self.rows: list[Any] = []
        self.gutter = self.fontMetrics().horizontalAdvance("Captions") + 12
        self.ci.setContentsMargins(0, SPACING, OVERHANG, 0)
        self.ci.setSpacing(SPACING)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)  # files dropped here are the window's
        self.viewport().setAcceptDrops(False)
        theme.changed.connect(self.recolour)

    def add_row(self, view: Any, *, stretch: int = 1, height: int = 0, time_axis: bool = False) -> Any:
        plot = self.addPlot(
            len(self.rows), 0, viewBox=view, axisItems={"bottom": TimeAxis("bottom")}, enableMenu=False
        )
        plot.hideButtons()
        plot.disableAutoRange()
        plot.showAxis("bottom", time_axis)
        plot.getAxis("left").setWidth(self.gutter)
        plot.getAxis("left").setStyle(tickLength=0, tickTextOffset=8, hideOverlappingLabels=False)
        plot.getAxis("bottom").setStyle(tickLength=4, tickTextOffset=3, hideOverlappingLabels=OVERHANG)
        self.ci.layout.setRowStretchFactor(len(self.rows), 0 if height else stretch)
        if height:
            plot.setFixedHeight(height)
        self.rows.append(plot)
        return plot

    def let_go(self) -> None:
        """End the gesture in progress. A drag out of the window takes the button's release with it."""
        place = QCursor.pos()
        release = QMouseEvent(
            QEvent.Type.MouseButtonRelease,
            self.mapFromGlobal(place),
            place,
            Qt.MouseButton.LeftButton,
            Qt.MouseButton.NoButton,
            Qt.KeyboardModifier.NoModifier,
        )
        QApplication.sendEvent(self.viewport(), release)

    def recolour(self) -> None:
        colours = self.theme.colours
        self.setBackground(colours.panel)
        for plot in self.rows:
            plot.getAxis("left").setPen(pyqtgraph.mkPen(None))
            plot.getAxis("bottom").setPen(colours.line)
            for side in ("left", "bottom"):
                plot.getAxis(side).setTextPen(colours.muted)

"""What every plot shares: rows on one time axis, in the theme's colours."""

import math
from typing import Any

import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from act_app.window.theme import Theme
from act_core.exports import clock

_CLOCK_SPACINGS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 43_200, 86_400)


class TimeAxis(pyqtgraph.AxisItem):  # type: ignore[misc]
    """Minutes and seconds, with ticks where a clock would have them."""

    def tickSpacing(self, first_s: float, last_s: float, pixels: float) -> list[tuple[float, float]]:
        wanted_s = (last_s - first_s) / max(1, pixels) * self.fontMetrics.horizontalAdvance("0:00:00.00 ")
        spacings = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, *_CLOCK_SPACINGS_S)
        return [(next((spacing for spacing in spacings if spacing >= wanted_s), wanted_s), 0)]

    def tickStrings(self, times_s: list[float], scale: float, spacing_s: float) -> list[str]:
        decimals = max(0, -math.floor(math.log10(spacing_s)))
        return ["-" * (time_s < 0) + clock(abs(time_s), decimals=decimals) for time_s in times_s]

    @property
    def fontMetrics(self) -> Any:
        return pyqtgraph.QtGui.QFontMetrics(self.font())


class Canvas(pyqtgraph.GraphicsLayoutWidget):  # type: ignore[misc]
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self.rows: list[Any] = []
        self.gutter = self.fontMetrics().horizontalAdvance("Captions") + 12
        self.ci.setContentsMargins(0, 6, 1, 0)
        self.ci.setSpacing(6)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)  # files dropped here are the window's
        self.viewport().setAcceptDrops(False)
        theme.changed.connect(self.recolour)

    def add_row(self, view: Any, *, stretch: int = 0, height: int = 0, time_axis: bool = False) -> Any:
        plot = self.addPlot(
            len(self.rows), 0, viewBox=view, axisItems={"bottom": TimeAxis("bottom")}, enableMenu=False
        )
        plot.hideButtons()
        plot.disableAutoRange()
        plot.showAxis("bottom", time_axis)
        plot.getAxis("left").setWidth(self.gutter)
        plot.getAxis("left").setStyle(tickLength=0, tickTextOffset=8, hideOverlappingLabels=False)
        plot.getAxis("bottom").setStyle(tickLength=4, tickTextOffset=3)
        self.ci.layout.setRowStretchFactor(len(self.rows), stretch)
        if height:
            plot.setFixedHeight(height)
        self.rows.append(plot)
        return plot

    def recolour(self) -> None:
        colours = self.theme.colours
        self.setBackground(colours.panel)
        for plot in self.rows:
            plot.getAxis("left").setPen(pyqtgraph.mkPen(None))
            plot.getAxis("bottom").setPen(colours.line)
            for side in ("left", "bottom"):
                plot.getAxis(side).setTextPen(colours.muted)

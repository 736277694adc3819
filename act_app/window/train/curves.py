"""A plot of the training and validation loss by epoch."""

import pyqtgraph
from PySide6.QtCore import Qt

from act_app.window.plots.canvas import Canvas
from act_app.window.theme import Theme

_LINES = {"loss": "Training loss", "validation_loss": "Validation loss"}


class Curves(Canvas):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._plot = self.add_row(pyqtgraph.ViewBox(enableMouse=False, enableMenu=False), time_axis=True)
        self._plot.setAxisItems({"bottom": pyqtgraph.AxisItem("bottom", maxTickLength=4)})
        self._plot.setLabel("bottom", "Epoch")
        self._plot.getAxis("left").setWidth(40)
        self._legend = self._plot.addLegend(offset=(-4, 1))
        self.lines = {
            key: self._plot.plot(name=name, antialias=True, symbol="o", symbolSize=5)
            for key, name in _LINES.items()
        }
        self.setAccessibleName("Loss by epoch")
        self.setMinimumHeight(130)
        self.recolour()
        self.draw([])

    def draw(self, history: list[dict[str, float]]) -> None:
        for key, line in self.lines.items():
            known = [figures for figures in history if key in figures]
            line.setData([figures["epoch"] for figures in known], [figures[key] for figures in known])
        top = max((figures.get(key, 0) for figures in history for key in _LINES), default=1)
        self._plot.setRange(xRange=(0.5, max(10, len(history)) + 0.5), yRange=(0, 1.1 * top), padding=0)
        self._plot.getAxis("bottom").setTickSpacing(levels=[(1 + len(history) // 15, 0)])

    def recolour(self) -> None:
        super().recolour()
        colours = self.theme.colours
        styles = ((colours.accent, Qt.PenStyle.SolidLine), (colours.warning, Qt.PenStyle.DashLine))
        for line, (colour, style) in zip(self.lines.values(), styles, strict=True):
            line.setPen(colour, width=2, style=style)
            line.setSymbolPen(None)
            line.setSymbolBrush(colour)
        for _, label in self._legend.items:
            label.setText(label.text, color=colours.muted)

"""A waveform for each channel, all on one scale, each with a button that solos it."""

from functools import partial
from typing import Any

import numpy as np
import pyqtgraph
from numpy.typing import NDArray
from PySide6.QtCore import QObject, QPointF, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QPushButton

from act_app.window.plots.canvas import Canvas
from act_app.window.widgets import button
from act_core.audio.files.overview import Overview

FILL = 0.46  # of a channel's height, from its middle to the file's peak
QUIETEST_PEAK = 1e-3
MUTED_OPACITY = 70  # of 255


class Waveforms(QObject):
    """Fills a row of a canvas. Channel n lies between the heights -n - 0.5 and -n + 0.5."""

    solo_toggled = Signal(int)  # a channel

    def __init__(self, canvas: Canvas, plot: Any) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._plot = plot
        self._whole: Overview | None = None
        self._solo: frozenset[int] = frozenset()
        self.curves: list[Any] = []
        self._zero_lines = pyqtgraph.PlotCurveItem(connect="pairs")
        plot.addItem(self._zero_lines)  # at 200%, Qt draws nothing of a quiet stretch
        self.solo_buttons: list[QPushButton] = []
        self._peak = 1.0
        self._set_channels(1)
        plot.getAxis("left").setTicks([[]])
        plot.vb.sigResized.connect(self._place_buttons)

    def draw_whole(self, overview: Overview | None) -> None:
        """With None, the channels keep their places, since the next sound probably has as many."""
        self._whole = overview
        if overview is None:
            for curve in self.curves:
                curve.clear()
            self._zero_lines.clear()
            return
        self._set_channels(overview.channels)
        self._peak = max(float(np.abs(overview.extremes).max()), QUIETEST_PEAK)
        peak_text = f"{20 * np.log10(self._peak):z.0f} dB"
        marks = [] if self.solo_buttons else [(FILL, peak_text), (0, "0")]
        self._plot.getAxis("left").setTicks([marks])
        self._plot.setToolTip(f"Scaled to the peak, which is at {peak_text}FS" if self.solo_buttons else "")
        heights = np.repeat(-np.arange(overview.channels), 2)
        self._zero_lines.setData(np.tile([overview.start_s, overview.end_s], overview.channels), heights)
        self.draw_close_up(overview)

    def draw_close_up(self, overview: Overview) -> None:
        """Draw `overview` where it reaches, and the whole file's coarser waveform either side of it."""
        assert self._whole is not None
        for channel, curve in enumerate(self.curves):
            coarse = _zigzag(self._whole, channel)
            before = coarse[coarse[:, 0] < overview.start_s]
            after = coarse[coarse[:, 0] > overview.end_s]
            points = np.concatenate([before, _zigzag(overview, channel), after])
            curve.setData(points[:, 0], FILL / self._peak * points[:, 1] - channel)

    def show_solo(self, channels: frozenset[int]) -> None:
        self._solo = channels
        for channel, solo_button in enumerate(self.solo_buttons):
            solo_button.setChecked(channel in channels)
        self.recolour()

    def recolour(self) -> None:
        colours = self._canvas.theme.colours
        muted = QColor(colours.muted)
        muted.setAlpha(MUTED_OPACITY)
        self._zero_lines.setPen(muted)
        for channel, curve in enumerate(self.curves):
            curve.setPen(muted if self._solo and channel not in self._solo else colours.accent)

    def _set_channels(self, count: int) -> None:
        if count == len(self.curves):
            return
        for curve in self.curves:
            self._plot.removeItem(curve)
        for solo_button in self.solo_buttons:
            solo_button.hide()
            solo_button.deleteLater()
        self.curves = [pyqtgraph.PlotCurveItem() for _ in range(count)]
        for curve in self.curves:
            self._plot.addItem(curve)
        names = {1: [], 2: ["L", "R"]}.get(count, [str(number + 1) for number in range(count)])
        self.solo_buttons = [self._solo_button(channel, name) for channel, name in enumerate(names)]
        height = max(2, count) * (self._canvas.fontMetrics().height() + 9)
        self._plot.setMinimumHeight(height)
        self._plot.setPreferredHeight(height)
        self._plot.setYRange(0.5 - count, 0.5)
        self._place_buttons()
        self.show_solo(self._solo)

    def _solo_button(self, channel: int, name: str) -> QPushButton:
        made = button(
            self._canvas.theme, f"Solo {name}", "", partial(self.solo_toggled.emit, channel), "solo"
        )
        made.setParent(self._canvas)
        made.setCheckable(True)
        made.setToolTip("Hear this channel alone (S steps through the channels)")
        made.setFixedSize(self._canvas.gutter - 8, self._canvas.fontMetrics().height() + 4)
        made.show()
        return made

    def _place_buttons(self) -> None:
        area = self._plot.vb.sceneBoundingRect()
        for channel, solo_button in enumerate(self.solo_buttons):
            middle = area.top() + (channel + 0.5) / len(self.solo_buttons) * area.height()
            solo_button.move(QPointF(2, middle - solo_button.height() / 2).toPoint())


def _zigzag(overview: Overview, channel: int) -> NDArray[np.float64]:
    """Points [n, 2] of time and amplitude, which alternate between each column's extremes."""
    amplitudes = overview.extremes[channel].ravel()
    return np.column_stack([np.linspace(overview.start_s, overview.end_s, len(amplitudes)), amplitudes])

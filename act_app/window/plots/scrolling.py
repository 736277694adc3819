"""The last seconds of a microphone, as a spectrogram that scrolls."""

import numpy as np
import pyqtgraph
from PySide6.QtCore import QTimer

from act_app.window.plots.canvas import Canvas
from act_app.window.plots.spectrogram import Spectrogram, label_frequencies
from act_app.window.theme import Theme
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.spectrum import BANDS, MelAnalyser

SHOWN_S = 10
COLUMNS_PER_S = 32
FRAME_MS = 125  # slow, to save power: it may run all day
TOP_DB = -15


class ScrollingSpectrogram(Canvas):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self._rate_hz = 48_000
        self._drawn_to = 0  # in samples
        self._plot = self.add_row(pyqtgraph.ViewBox(enableMouse=False, enableMenu=False), time_axis=True)
        self._image = Spectrogram()
        self._plot.addItem(self._image)
        self._plot.setRange(xRange=(-SHOWN_S, 0), yRange=(0, 1), padding=0)
        self._plot.vb.sigResized.connect(lambda: label_frequencies(self._plot, self._rate_hz))
        self.decibels = np.full((SHOWN_S * COLUMNS_PER_S, BANDS), -140, np.float32)
        self._ring: RingBuffer | None = None
        self._timer = QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(self._advance)
        self.setAccessibleName("Spectrogram of the last ten seconds")
        self._image.draw(self.decibels, -SHOWN_S, 0, top_db=TOP_DB)
        self.recolour()

    def watch(self, ring: RingBuffer | None) -> None:
        """Show the sound in this buffer, or stop scrolling if it is None."""
        if ring is None:
            self._timer.stop()
        elif ring is not self._ring:
            self._rate_hz = ring.rate_hz
            self._drawn_to = 0
            self._analyse = MelAnalyser(ring.rate_hz)
            label_frequencies(self._plot, ring.rate_hz)
            self._timer.start()
        self._ring = ring

    def _advance(self) -> None:
        ring = self._ring
        hop = self._rate_hz // COLUMNS_PER_S
        if ring is None or not self.isVisible():
            return
        ends = range(self._drawn_to + hop, ring.written, hop)[-len(self.decibels) :]
        if ends:
            columns = [self._analyse(ring.read(end - self._analyse.size, end)) for end in ends]
            self.decibels = np.concatenate([self.decibels[len(ends) :], columns])
            self._drawn_to = ends[-1]
            self._image.draw(self.decibels, -SHOWN_S, 0, top_db=TOP_DB)

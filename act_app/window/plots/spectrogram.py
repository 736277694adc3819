"""A mel spectrogram's picture, and its frequency axis."""

from typing import Any

import pyqtgraph
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics

from act_core.audio.spectrum import to_mel
from act_core.audio.stream import Samples

RANGE_DB = 80
_TICKS_HZ = (250, 500, 1_000, 2_000, 4_000, 8_000, 16_000, 32_000, 64_000, 128_000)


class Spectrogram(pyqtgraph.ImageItem):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(axisOrder="col-major")
        self.setLookupTable(pyqtgraph.colormap.get("magma").getLookupTable(nPts=256))

    def draw(self, decibels: Samples, start_s: float, end_s: float, *, top_db: float) -> None:
        """Show `decibels` [columns, bands] between these times, from height 0 to 1."""
        self.setImage(decibels, levels=(top_db - RANGE_DB, top_db))
        self.setRect(QRectF(start_s, 0, end_s - start_s, 1))


def label_frequencies(plot: Any, rate_hz: int) -> None:
    """Label the Nyquist frequency, and as many round frequencies below it as fit."""
    top_hz = rate_hz / 2
    ticks = [(1.0, top_hz)]
    gap = 1.4 * QFontMetrics(plot.font()).height() / max(1, plot.vb.height())
    for hertz in reversed(_TICKS_HZ):
        height = float(to_mel(hertz) / to_mel(top_hz))
        if gap <= height <= ticks[-1][0] - gap:
            ticks.append((height, hertz))
    labels = [(height, _format_frequency(hertz)) for height, hertz in [*ticks, (0, 0)]]
    plot.getAxis("left").setTicks([labels])


def _format_frequency(hertz: float) -> str:
    return f"{hertz / 1000:.3g} kHz" if hertz >= 1000 else f"{hertz:.0f} Hz"

"""A sound's rows: waveforms, spectrogram, takes, captions, speech and tags. It draws what it is given."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor

from act_app.window.plots.canvas import SPACING, Canvas
from act_app.window.plots.gestures import TimeView
from act_app.window.plots.lane import Block, Lane, stack_events
from act_app.window.plots.spectrogram import Spectrogram, label_frequencies
from act_app.window.plots.waveforms import Waveforms
from act_app.window.theme import Theme
from act_app.wording import BY_A_PERSON
from act_core.audio.files.overview import COLUMNS, Overview
from act_core.audio.takes import Take
from act_core.timeline import STEP_S, Segment, Timeline, WordAttention

TAG_ROWS = 3
SELECTED_STRENGTH = 2.5
DARKEST_SHADE = 215  # opacities, of 255
LIGHTEST_SHADE = 35


class Tracks(Canvas):
    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        line = self.fontMetrics().height() + 7
        self._line = line
        self.whole: Overview | None = None
        self.written: set[str] = set()  # the segments' captions that a person wrote
        self.waveforms = Waveforms(self, self.add_row(TimeView(), stretch=2))
        self._spectrum_row = self.add_row(TimeView(), stretch=3)
        self.takes = self._add_lane("Takes", Lane(theme, 1, filled=True), line)
        self.takes.setCursor(Qt.CursorShape.OpenHandCursor)
        self._takes_row = self.rows[-1]
        self.captions = self._add_lane("Captions", Lane(theme, 1, filled=True), line + 4)
        self.speech = self._add_lane("Speech", Lane(theme, 1, filled=True), line + 4)
        self._speech_row = self.rows[-1]
        self.tags = self._add_lane("Tags", Lane(theme, TAG_ROWS, filled=False), (TAG_ROWS + 1) * line)
        self.rows[-1].showAxis("bottom")
        self._spectrum_row.setMinimumHeight(2 * line)
        self._spectrum_row.setPreferredHeight(2 * line)
        self._spectrum_row.setYRange(0, 1)
        self._spectrum_row.getAxis("left").setTicks([[]])
        self._spectrum_row.vb.sigResized.connect(self._label_frequencies)

        # The whole file stays under the close-up, so that scrolling never shows a gap.
        self.spectrogram = Spectrogram()
        self.close_up = Spectrogram()
        self.shade = pyqtgraph.ImageItem()
        for item in (self.spectrogram, self.close_up, self.shade):
            self._spectrum_row.addItem(item)
        self._regions = [pyqtgraph.LinearRegionItem(movable=False) for _ in range(2)]
        self._cursors = [pyqtgraph.InfiniteLine() for _ in self.rows]
        for items in (self._regions, self._cursors):
            for plot, item in zip(self.rows, items, strict=False):  # only the first two rows show the region
                item.setZValue(10)
                plot.addItem(item, ignoreBounds=True)
        self.setAccessibleName("Waveforms, spectrogram, takes, captions, speech and tags")
        self.recolour()
        self.draw_region(None)
        self.draw_takes(())
        self.draw_timeline(None)

    def draw_whole(self, overview: Overview | None) -> None:
        self.whole = overview
        self.close_up.clear()
        self.spectrogram.clear()
        self.waveforms.draw_whole(overview)
        self._fit_rows()
        if overview:
            self._top_db = max(float(overview.decibels.max()), -60)
            self.spectrogram.draw(overview.decibels, overview.start_s, overview.end_s, top_db=self._top_db)
            self._label_frequencies()

    def draw_close_up(self, overview: Overview) -> None:
        self.close_up.draw(overview.decibels, overview.start_s, overview.end_s, top_db=self._top_db)
        self.waveforms.draw_close_up(overview)

    def draw_timeline(self, timeline: Timeline | None) -> None:
        speech = timeline.speech if timeline else ()
        events = timeline.events if timeline else ()
        self.draw_segments(timeline.segments if timeline else ())
        self.speech.show_blocks(Block(line.start, line.end, 0, line.text, 0.2) for line in speech)
        self._speech_row.setFixedHeight(self._line + 4 if speech else 0)
        self._speech_row.setVisible(bool(speech))
        blocks = stack_events(events, TAG_ROWS - 1 if speech else TAG_ROWS)
        rows = 1 + max((block.row for block in blocks), default=0)  # the spectrogram gets the rest
        self.rows[-1].setFixedHeight((rows + 1) * self._line)
        self.rows[-1].setYRange(0, rows)
        self.tags.show_blocks(blocks)
        self._fit_rows()

    def draw_takes(self, takes: Sequence[Take], selected: int | None = None) -> None:
        self.takes.show_blocks(
            Block(*take, 0, str(index + 1), SELECTED_STRENGTH if index == selected else 0.5)
            for index, take in enumerate(takes)
        )
        self._takes_row.setFixedHeight(self._line if takes else 0)
        self._takes_row.setVisible(bool(takes))
        self._fit_rows()

    def draw_segments(self, segments: Sequence[Segment]) -> None:
        self.captions.show_blocks(
            Block(segment.start, segment.end, 0, self._label(segment.caption)) for segment in segments
        )

    def _label(self, caption: str) -> str:
        return f"{BY_A_PERSON}{caption}" if caption in self.written else caption

    def draw_attention(self, attention: WordAttention | None) -> None:
        """Darken the spectrogram wherever the decoder paid little attention to it for this word."""
        self.shade.setVisible(attention is not None)
        if attention:
            start_s, end_s = self._spectrum_row.viewRange()[0]
            edges_s = np.linspace(start_s, end_s, COLUMNS + 1)
            edges = np.floor((edges_s - attention.start) / STEP_S).astype(int)
            weights = np.pad(attention.weights.astype(np.float32), 1)  # no weight before or after
            # The maximum in each column, so that a bark in an hour's recording still shows.
            columns = np.maximum.reduceat(weights, (edges + 1).clip(0, len(weights) - 1))[:-1]
            shade = np.zeros((COLUMNS, 1, 4), np.uint8)
            excess = 2 * columns - 1  # white above a weight of one half, and black below it
            shade[:, 0, :3] = np.where(excess[:, None] > 0, 255, 0)
            shade[:, 0, 3] = np.where(excess > 0, LIGHTEST_SHADE, DARKEST_SHADE) * np.abs(excess)
            self.shade.setImage(shade, levels=(0, 255), axisOrder="col-major")
            self.shade.setRect(QRectF(start_s, 0, end_s - start_s, 1))

    def draw_region(self, region: tuple[float, float] | None) -> None:
        for item in self._regions:
            item.setVisible(region is not None)
            item.setRegion(region or (0, 0))

    def draw_cursor(self, time_s: float) -> None:
        for cursor in self._cursors:
            cursor.setValue(time_s)

    def recolour(self) -> None:
        super().recolour()
        colours = self.theme.colours
        self.waveforms.recolour()
        for plot, cursor in zip(self.rows, self._cursors, strict=True):
            cursor.setPen("#ffffff" if plot is self._spectrum_row else colours.text)
        for region, colour in zip(self._regions, (colours.accent, "#ffffff"), strict=True):
            fill = QColor(colour)
            fill.setAlpha(48)
            region.setBrush(fill)
            for edge in region.lines:
                edge.setPen(colour)

    def _add_lane(self, name: str, lane: Lane, height: int) -> Lane:
        plot = self.add_row(TimeView(), height=height)
        plot.invertY()
        plot.setYRange(0, lane.rows)
        plot.getAxis("left").setTicks([[(0.5, name)]])
        plot.addItem(lane, ignoreBounds=True)
        return lane

    def _fit_rows(self) -> None:
        """A graphics view does not ask for the room that its contents need."""
        gaps = 1 + sum(plot.isVisible() for plot in self.rows)
        self.setMinimumHeight(round(sum(plot.minimumHeight() for plot in self.rows)) + SPACING * gaps)

    def _label_frequencies(self) -> None:
        if self.whole:
            label_frequencies(self._spectrum_row, self.whole.rate_hz)

"""Zooming, scrolling, seeking and selecting a region or a take in a sound's plots."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QScrollBar, QWidget

from act_app.window.tasks import Task
from act_app.window.theme import Theme
from act_app.window.widgets import column, row
from act_core.audio.files.overview import Overview, draw_overview_isolated, find_takes_isolated
from act_core.audio.takes import Take
from act_core.library.edits import with_segment
from act_core.timeline import Segment, Timeline, WordAttention

if TYPE_CHECKING:
    from act_app.window.plots.tracks import Tracks

MIN_VIEW_S = 0.02
MIN_REGION_S = 0.05
CLOSE_UP_DELAY_MS = 120
EDGE_PIXELS = 8


class TimeRange(NamedTuple):
    start_s: float
    end_s: float

    @property
    def length_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def middle_s(self) -> float:
        return (self.start_s + self.end_s) / 2

    def includes(self, time_s: float) -> bool:
        return self.start_s <= time_s <= self.end_s


class _Edge(NamedTuple):
    distance_s: float  # from where a drag began
    segment: Segment
    is_end: bool


class Navigator(QWidget):
    drawn = Signal(object)  # the Overview of the whole sound
    seek_requested = Signal(float)
    region_changed = Signal(object)  # a TimeRange, or None
    segment_opened = Signal(float)  # a time in it
    retimed = Signal(list)  # all the segments
    takes_found = Signal()
    take_chosen = Signal()  # it is now the region
    take_pulled = Signal()  # likewise, and it is being dragged out
    solo_toggled = Signal(int)  # a channel

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._task = Task(self)
        self._takes_task = Task(self)
        self._path = ""
        self.takes: Sequence[Take] = ()
        self.duration_s = 1.0
        self._cursor_s = 0.0
        self.view = TimeRange(0, 1)  # what is visible
        self.region: TimeRange | None = None
        self._timeline: Timeline | None = None
        self._written: set[str] = set()
        self._bar = QScrollBar(Qt.Orientation.Horizontal)
        self._bar.setAccessibleName("Time")
        self._bar.setEnabled(False)
        self._bar.actionTriggered.connect(
            lambda: self._scroll(self._bar.sliderPosition() / 1000 - self.view.start_s)
        )
        self._close_up_timer = QTimer(self, singleShot=True, interval=CLOSE_UP_DELAY_MS)
        self._close_up_timer.timeout.connect(self._draw_close_up)
        self._bar_row = row(self._bar)
        self._layout = column(self._bar_row, spacing=0)
        self.setLayout(self._layout)

    @cached_property
    def tracks(self) -> "Tracks":
        """Made on first use, since pyqtgraph is too slow to load before the first frame."""
        from act_app.window.plots.canvas import OVERHANG
        from act_app.window.plots.tracks import Tracks

        tracks = Tracks(self._theme)
        for plot in tracks.rows:
            if plot.vb is tracks.takes.getViewBox():
                plot.vb.clicked.connect(self._click_take)
                plot.vb.pulled.connect(self._pull_take, Qt.ConnectionType.QueuedConnection)
            elif plot.vb is tracks.captions.getViewBox():
                plot.vb.clicked.connect(self._click_caption)
                plot.vb.dragged.connect(self._drag_caption)
            else:
                plot.vb.clicked.connect(self._click)
                plot.vb.dragged.connect(self._drag)
            plot.vb.zoomed.connect(self._zoom)
            plot.vb.scrolled.connect(self._scroll)
        tracks.captions.getViewBox().double_clicked.connect(self.segment_opened)
        tracks.waveforms.solo_toggled.connect(self.solo_toggled)
        self._bar_row.setContentsMargins(tracks.gutter, 0, OVERHANG, 0)
        self._layout.insertWidget(0, tracks, 1)
        tracks.written = self._written
        tracks.draw_timeline(self._timeline)
        return tracks

    @property
    def _has_tracks(self) -> bool:
        return "tracks" in vars(self)

    @property
    def is_drawn(self) -> bool:
        return self._has_tracks and self.tracks.whole is not None

    @property
    def segments(self) -> Sequence[Segment]:
        return self._timeline.segments if self._timeline else ()

    @property
    def take_index(self) -> int | None:
        """Which take the region is, if it is one."""
        take = Take(*self.region) if self.region else None
        return self.takes.index(take) if take in self.takes else None

    def open(self, path: str | None, track: int | None = None) -> None:
        self.clear_region()
        self._task.cancel()
        self._takes_task.cancel()
        self._show_takes(())
        if self._has_tracks:
            self.tracks.draw_whole(None)
        self._path = path or ""
        if path:
            self._task.start(
                lambda run: draw_overview_isolated(path, 0, None, run.check, track), then=self._show_whole
            )

    def show_solo(self, channels: frozenset[int]) -> None:
        if self._has_tracks:
            self.tracks.waveforms.show_solo(channels)

    def show_timeline(self, timeline: Timeline | None) -> None:
        self._timeline = timeline
        if self._has_tracks:
            self.tracks.draw_timeline(timeline)

    def mark_written(self, captions: set[str]) -> None:
        """The captions of the segments that a person wrote."""
        self._written = captions
        if self._has_tracks:
            self.tracks.written = captions
            self.tracks.draw_segments(self.segments)

    def show_without_audio(self, duration_s: float) -> None:
        """For a file that is offline, whose timeline is still known."""
        self.duration_s = duration_s
        self.show_all()

    def show_attention(self, attention: WordAttention | None) -> None:
        if self._has_tracks:
            self.tracks.draw_attention(attention)

    def set_duration(self, duration_s: float) -> None:
        """Decoding gives the true length, where a header may have been wrong."""
        whole = self.tracks.whole if self._has_tracks else None
        if not whole and self._has_tracks and duration_s > 0:  # or the lanes would have the last sound's axis
            self.duration_s = duration_s
            self.show_all()
        elif whole and abs(whole.end_s - duration_s) > 0.1:
            path = self._path
            self._task.start(
                lambda run: draw_overview_isolated(path, 0, duration_s, run.check, whole.track),
                self._show_whole,
            )

    def zoom_in(self) -> None:
        self._zoom(0.5, (self.region or self.view).middle_s)

    def zoom_out(self) -> None:
        self._zoom(2, self.view.middle_s)

    def show_all(self) -> None:
        self._set_view(0, self.duration_s)

    def follow(self, time_s: float) -> None:
        """Move the cursor, and scroll by a page when it leaves the view."""
        if self._has_tracks:
            self.tracks.draw_cursor(time_s)
        # If the cursor was out of sight already, the user has scrolled away from it.
        if self.is_drawn and self.view.includes(self._cursor_s):
            is_a_step = abs(time_s - self._cursor_s) < max(0.1, 0.05 * self.view.length_s)
            if time_s > self.view.end_s and is_a_step:
                self._scroll(time_s - self.view.start_s)
            elif time_s < self.view.start_s and is_a_step:
                self._scroll(time_s - self.view.end_s)
        self._cursor_s = time_s

    def step(self, from_s: float, direction: int) -> None:
        """Seek forward (1) or back (-1) by a twentieth of the visible length."""
        time_s = self._clamp(from_s + direction * self.view.length_s / 20)
        if self.is_drawn and not self.view.includes(time_s):
            self._scroll(time_s - self.view.middle_s)
        self.seek_requested.emit(time_s)

    def step_to_take(self, from_s: float, direction: int) -> None:
        """Select the next take (1) or the previous (-1), from the selected one or else from this time."""
        if (index := self.take_index) is not None:
            index += direction
        elif direction > 0:
            index = sum(take.end_s <= from_s for take in self.takes)
        else:
            index = sum(take.start_s < from_s for take in self.takes) - 1
        if self.takes:
            self._select_take(min(max(0, index), len(self.takes) - 1))
            self.take_chosen.emit()

    def mark(self, *, start_s: float | None = None, end_s: float | None = None) -> None:
        """Move one end of the region."""
        old_start_s, old_end_s = self.region or (0, self.duration_s)
        start_s = old_start_s if start_s is None else start_s
        end_s = old_end_s if end_s is None else end_s
        self._select(TimeRange(start_s, end_s) if self.is_drawn else None)

    def clear_region(self) -> None:
        self._select(None)

    def _show_whole(self, overview: Overview) -> None:
        self.duration_s = overview.end_s
        self.tracks.draw_whole(overview)
        self.show_all()
        self.drawn.emit(overview)
        path = self._path
        self._takes_task.cancel()
        self._takes_task.start(
            lambda run: find_takes_isolated(path, run.check, overview.track), then=self._show_takes
        )

    def _show_takes(self, takes: Sequence[Take]) -> None:
        self.takes = takes
        if self._has_tracks:
            self.tracks.draw_takes(takes, self.take_index)
        self.takes_found.emit()

    def _select_take(self, index: int) -> None:
        take = TimeRange(*self.takes[index])
        self._select(take)
        if not (self.view.includes(take.start_s) and self.view.includes(take.end_s)):
            length_s = max(self.view.length_s, take.length_s)
            self._set_view(take.middle_s - length_s / 2, length_s)

    def _take_at(self, time_s: float) -> int | None:
        return next(
            (index for index, take in enumerate(self.takes) if TimeRange(*take).includes(time_s)), None
        )

    def _click_take(self, time_s: float) -> None:
        if (index := self._take_at(time_s)) is None:
            self._click(time_s)
        else:
            self._select_take(index)
            self.take_chosen.emit()

    def _pull_take(self, time_s: float) -> None:
        if (index := self._take_at(time_s)) is not None:
            self._select(TimeRange(*self.takes[index]))
            self.take_pulled.emit()
            self.tracks.let_go()

    def _set_view(self, start_s: float, length_s: float) -> None:
        start_s = max(0, min(start_s, self.duration_s - length_s))
        self.view = TimeRange(start_s, start_s + length_s)
        for plot in self.tracks.rows:
            plot.setXRange(*self.view, padding=0)
        self.tracks.draw_attention(None)
        self._bar.setRange(0, round(1000 * (self.duration_s - length_s)))
        self._bar.setPageStep(round(1000 * length_s))
        self._bar.setSingleStep(round(100 * length_s))
        self._bar.setValue(round(1000 * start_s))
        self._bar.setEnabled(length_s < self.duration_s)
        self._close_up_timer.start()

    def _zoom(self, factor: float, around_s: float) -> None:
        length_s = min(self.duration_s, max(MIN_VIEW_S, factor * self.view.length_s))
        share_before = (around_s - self.view.start_s) / self.view.length_s
        self._set_view(around_s - share_before * length_s, length_s)

    def _scroll(self, by_s: float) -> None:
        self._set_view(self.view.start_s + by_s, self.view.length_s)

    def _draw_close_up(self) -> None:
        """Draw the visible part again, in full detail."""
        path = self._path
        start_s, end_s = self.view
        whole = self.tracks.whole
        if whole and end_s - start_s < 0.99 * self.duration_s:
            self._task.cancel()
            self._task.start(
                lambda run: draw_overview_isolated(path, start_s, end_s, run.check, whole.track),
                self.tracks.draw_close_up,
            )
        elif whole:
            self.tracks.draw_close_up(whole)

    def _click(self, time_s: float) -> None:
        if self.region and not self.region.includes(time_s):
            self.clear_region()
        self.seek_requested.emit(self._clamp(time_s))

    def _click_caption(self, time_s: float, height: float) -> None:
        block = self.tracks.captions.block_at(time_s, height)
        self._click(block.start if block and len(self.tracks.captions.blocks) > 1 else time_s)

    def _drag_caption(self, from_s: float, to_s: float, finished: bool) -> None:
        """Dragging a segment's edge moves that edge. Dragging anywhere else selects a region."""
        reach_s = EDGE_PIXELS * self.view.length_s / self.tracks.captions.getViewBox().width()
        edges = [
            _Edge(abs(time_s - from_s), segment, is_end)
            for segment in self.segments
            for time_s, is_end in ((segment.end, True), (segment.start, False))
        ]
        nearest = min(edges, key=lambda edge: edge.distance_s, default=None)
        if nearest is None or nearest.distance_s >= reach_s:
            self._drag(from_s, to_s, finished)
            return
        old = nearest.segment
        to_s = round(self._clamp(to_s), 3)
        if nearest.is_end:
            new = replace(old, end=max(to_s, min(old.end, old.start + MIN_REGION_S)))
        else:
            new = replace(old, start=min(to_s, max(old.start, old.end - MIN_REGION_S)))
        segments = with_segment(self.segments, old, new)
        self.tracks.draw_segments(segments)
        if finished:
            self.retimed.emit(segments)

    def _drag(self, from_s: float, to_s: float, finished: bool) -> None:
        start_s, end_s = sorted(map(self._clamp, (from_s, to_s)))
        self.tracks.draw_region((start_s, end_s))
        if finished:
            self._select(TimeRange(start_s, end_s))
            self.seek_requested.emit(start_s)

    def _select(self, region: TimeRange | None) -> None:
        if region and region.length_s < MIN_REGION_S:
            region = None
        if self._has_tracks:
            self.tracks.draw_region(region)
        if region != self.region:
            self.region = region
            if self.takes:
                self.tracks.draw_takes(self.takes, self.take_index)
            self.region_changed.emit(region)

    def _clamp(self, time_s: float) -> float:
        return min(max(0, time_s), self.duration_s)

"""The selected region's caption and its handle or, with no region, a hint of what can be done."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QFrame

from act_app.window.dragging import is_drag
from act_app.window.inspector.navigator import Navigator
from act_app.window.theme import StyleRole, Theme
from act_app.window.widgets import Label, ShortenedLabel, button, restyle, row, tip
from act_core.formats.times import clock
from act_core.timeline import Failure, Result

HINT = "Drag to select a region  ·  Scroll to zoom"
TAKES_HINT = "{count} takes  ·  Left and Right step through them"


class RegionStrip(QFrame):
    dragged_out = Signal()

    def __init__(self, theme: Theme, plots: Navigator, make_segment: Callable[[], None]) -> None:
        super().__init__()
        self._plots = plots
        self.times = Label(role="heading")
        self.caption = ShortenedLabel()
        self._copy = button(theme, "Copy region caption", "content-copy", self._copy_caption, "flat")
        self._clear = button(theme, "Clear region", "close", plots.clear_region, "flat")
        self._segment = button(
            theme, "Save region as a segment", "tooltip-plus-outline", make_segment, "flat"
        )
        self.handle = button(theme, "Drag out", "drag", lambda: None, "handle")
        self.handle.setToolTip(
            "Drag the region into a DAW or a folder, as a WAV file with this file's metadata"
        )
        self.handle.setCursor(Qt.CursorShape.OpenHandCursor)
        self.handle.installEventFilter(self)
        self._pressed = QPoint()
        self._zoom_buttons = (
            button(theme, "Zoom out", "magnify-minus-outline", plots.zoom_out, "flat"),
            button(theme, "Zoom in", "magnify-plus-outline", plots.zoom_in, "flat"),
            button(theme, "Zoom to fit", "arrow-expand-horizontal", plots.show_all, "flat"),
        )
        controls = (self._copy, self._segment, self.handle, self._clear, *self._zoom_buttons)
        layout = row(self.times, self.caption, *controls, grow=self.caption, spacing=2)
        layout.setContentsMargins(8, 1, 1, 1)
        self.times.setContentsMargins(0, 0, 8, 0)
        self.setLayout(layout)
        plots.region_changed.connect(self._show_region)
        plots.takes_found.connect(self._show_hint)
        self._show_region(None)

    def _show_region(self, region: tuple[float, float] | None) -> None:
        self.model_caption = ""
        times = " – ".join(clock(time_s, decimals=1) for time_s in region or ())
        take = self._plots.take_index
        self.times.say(times if take is None else f"Take {take + 1} of {len(self._plots.takes)}")
        self.times.setToolTip(times)
        self._show_text("Captioning…", "muted")
        self._show_hint()
        for control in (self._clear, self._segment, self.handle):
            control.setVisible(region is not None)
        for control in self._zoom_buttons:
            control.setVisible(region is None)
        restyle(self, "role", "strip" if region else "")

    def _show_hint(self) -> None:
        if self._plots.region is None:
            count = len(self._plots.takes)
            self._show_text(TAKES_HINT.format(count=count) if count else HINT, "muted")

    def show_result(self, result: Result) -> None:
        if isinstance(result, Failure):
            self._show_text(result.error, "error")
        else:
            self.model_caption = result.caption
            self._show_text(result.caption, "")
            self._copy.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent):
            return False
        if event.type() == QEvent.Type.MouseButtonPress:
            self._pressed = event.position().toPoint()
        elif event.type() == QEvent.Type.MouseMove and is_drag(self._pressed, event):
            self.handle.setDown(False)
            self.dragged_out.emit()
        return False

    def _show_text(self, text: str, role: StyleRole) -> None:
        self.caption.say(text, role)
        self.caption.setToolTip(tip(text))
        self._copy.hide()

    def _copy_caption(self) -> None:
        QApplication.clipboard().setText(self.caption.text())

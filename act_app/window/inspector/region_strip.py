"""The selected region's caption or, with no region, a hint of what the mouse can do."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QFrame

from act_app.window.dragging import is_drag
from act_app.window.theme import StyleRole, Theme
from act_app.window.widgets import Label, ShortenedLabel, button, restyle, row, tip
from act_core.formats.times import clock
from act_core.timeline import Failure, Result

HINT = "Drag to caption a region  ·  Scroll to zoom  ·  Point at a word to see where it was heard"


class RegionStrip(QFrame):
    dragged_out = Signal()

    def __init__(self, theme: Theme, clear: Callable[[], None], make_segment: Callable[[], None]) -> None:
        super().__init__()
        self._times = Label(role="heading")
        self.caption = ShortenedLabel()
        self._copy = button(theme, "Copy region caption", "content-copy", self._copy_caption, "flat")
        self._clear = button(theme, "Clear region", "close", clear, "flat")
        self._segment = button(
            theme, "Save region as a segment", "tooltip-plus-outline", make_segment, "flat"
        )
        self.handle = button(theme, "Drag region out as a file", "drag", lambda: None, "flat")
        self.handle.setCursor(Qt.CursorShape.OpenHandCursor)
        self.handle.installEventFilter(self)
        self._pressed = QPoint()
        layout = row(
            self._times, self.caption, self._copy, self._segment, self.handle, self._clear, grow=self.caption
        )
        layout.setContentsMargins(10, 2, 2, 2)
        layout.addStrut(self._clear.sizeHint().height())
        self.setLayout(layout)
        self.show_region(None)

    def show_region(self, region: tuple[float, float] | None) -> None:
        self.model_caption = ""
        self._times.say(" – ".join(clock(time_s, decimals=1) for time_s in region or ()))
        self._show_text("Captioning…" if region else HINT, "muted")
        for control in (self._clear, self._segment, self.handle):
            control.setVisible(region is not None)
        restyle(self, "role", "strip" if region else "")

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

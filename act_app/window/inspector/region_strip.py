"""The caption of the part that was dragged over or, until then, a hint of what the mouse can do."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QFrame

from act_app.window.dragging import is_drag
from act_app.window.theme import Theme
from act_app.window.widgets import Label, ShortenedLabel, button, restyle, row, tip
from act_core.formats.times import clock
from act_core.timeline import Failure, Result

HINT = "Drag to caption a part  ·  Scroll to zoom  ·  Point at a word to see where it was heard"


class RegionStrip(QFrame):
    dragged_out = Signal()

    def __init__(self, theme: Theme, clear: Callable[[], None], make_segment: Callable[[], None]) -> None:
        super().__init__()
        self._times, self.caption = Label(role="heading"), ShortenedLabel()
        self._copy = button(theme, "Copy this part's caption", "content-copy", self._copy_caption, "flat")
        self._clear = button(theme, "Clear the region", "close", clear, "flat")
        self._segment = button(theme, "Make it a segment", "tooltip-plus-outline", make_segment, "flat")
        self.handle = button(theme, "Drag this part out as a file", "drag", lambda: None, "flat")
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
        self.heard = ""
        self._times.say(" – ".join(clock(time_s, decimals=1) for time_s in region or ()))
        self._say("Listening…" if region else HINT, "muted")
        for control in (self._clear, self._segment, self.handle):
            control.setVisible(region is not None)
        restyle(self, "role", "strip" if region else "")

    def show_result(self, result: Result) -> None:
        if isinstance(result, Failure):
            self._say(result.error, "error")
        else:
            self.heard = result.caption
            self._say(result.caption, "")
            self._copy.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonPress:
            self._pressed = event.position().toPoint()
        elif (
            isinstance(event, QMouseEvent)
            and event.type() == QEvent.Type.MouseMove
            and is_drag(self._pressed, event)
        ):
            self.handle.setDown(False)
            self.dragged_out.emit()
        return False

    def _say(self, text: str, role: str) -> None:
        self.caption.say(text, role)
        self.caption.setToolTip(tip(text))
        self._copy.hide()

    def _copy_caption(self) -> None:
        QApplication.clipboard().setText(self.caption.text())

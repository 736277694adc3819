"""What the mouse does on a row of the time axis, as signals in seconds."""

from typing import Any

import pyqtgraph
from PySide6.QtCore import Qt, Signal

WHEEL_NOTCH = 120


class TimeView(pyqtgraph.ViewBox):  # type: ignore[misc]
    clicked = Signal(float, float)  # time, and height in the row's own units
    double_clicked = Signal(float)
    dragged = Signal(float, float, bool)  # from, to, and whether the button is up
    pulled = Signal(float)  # a drag has begun at this time
    zoomed = Signal(float, float)  # the factor on the visible length, and the time that stays put
    scrolled = Signal(float)

    def __init__(self) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        notches = event.delta() / WHEEL_NOTCH
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if shifted or event.orientation() == Qt.Orientation.Horizontal:
            self.scrolled.emit(-0.1 * notches * self.viewRect().width())
        else:
            self.zoomed.emit(0.8**notches, self._time(event.scenePos()))
        event.accept()

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(*self.mapSceneToView(event.scenePos()).toTuple())
            if event.double():
                self.double_clicked.emit(self._time(event.scenePos()))
            event.accept()

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        now = self._time(event.scenePos())
        if event.button() == Qt.MouseButton.LeftButton:
            began = self._time(event.buttonDownScenePos())
            if event.isStart():
                self.pulled.emit(began)
            self.dragged.emit(began, now, event.isFinish())
        else:
            self.scrolled.emit(self._time(event.lastScenePos()) - now)
        event.accept()

    def _time(self, position: Any) -> float:
        return float(self.mapSceneToView(position).x())

"""Layouts that give way on a small screen, so that no control falls off it."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QLayout, QScrollArea, QSizePolicy, QWidget

from act_app.window.widgets import row

WINDOW_FRAME = QSize(16, 40)  # about what a title bar and borders add


def resize_within_screen(window: QWidget, width: int, height: int) -> None:
    window.resize((window.screen().availableSize() - WINDOW_FRAME).boundedTo(QSize(width, height)))


class Scrolled(QScrollArea):
    """A layout that fills the area, and scrolls only once it cannot be made any lower."""

    def __init__(self, layout: QLayout) -> None:
        super().__init__(widgetResizable=True)
        self._content = _Content(layout)
        self.setWidget(self._content)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for widget in (self._content, self.viewport()):
            widget.setAutoFillBackground(False)
        self._kept_in_sight: QWidget | None = None
        self.verticalScrollBar().rangeChanged.connect(self._follow)
        self.verticalScrollBar().valueChanged.connect(self._stop_following)

    def keep_in_sight(self, widget: QWidget) -> None:
        """Scroll to it, and again whenever a height changes, until the user scrolls away."""
        for corner in (widget.rect().topLeft(), widget.rect().bottomLeft()):
            self.ensureVisible(0, widget.mapTo(self._content, corner).y(), 0, 0)
        self._kept_in_sight = widget

    def scroll_to_top(self) -> None:
        self._stop_following()
        self.verticalScrollBar().setValue(0)

    def _follow(self, _top: int, bottom: int) -> None:
        if widget := self._kept_in_sight:
            bar = self.verticalScrollBar()
            bar.setValue(min(bar.value(), bottom))  # if Qt did this next, it would look like scrolling away
            self.keep_in_sight(widget)

    def _stop_following(self) -> None:
        self._kept_in_sight = None

    def minimumSizeHint(self) -> QSize:
        width = self._content.minimumSizeHint().width() + self.verticalScrollBar().sizeHint().width()
        return QSize(width, super().minimumSizeHint().height())

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # the content's minimum width may have changed
            self.updateGeometry()
        return super().viewportEvent(event)


class _Content(QFrame):
    def __init__(self, layout: QLayout) -> None:
        super().__init__()
        self._layout = layout
        self.setLayout(layout)

    def heightForWidth(self, width: int) -> int:
        """With wrapped text in it, a scroll area would scroll to give it its preferred height."""
        return self._layout.minimumHeightForWidth(width)


class WrappingRow(QWidget):
    """Two groups of controls, at the ends of one line or, if it is too short, one under the other."""

    def __init__(self, start: QBoxLayout, end: QBoxLayout) -> None:
        super().__init__()
        self._groups = (start, end)
        self._box = row(start, end, grow=start)
        self._box.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        start.addStretch(1)
        end.addStretch(0)
        self.setLayout(self._box)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def minimumSizeHint(self) -> QSize:
        return QSize(max(self._widths()), self._box.minimumSize().height())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QResizeEvent) or event.type() == QEvent.Type.LayoutRequest:
            fits = sum(self._widths()) + self._box.spacing() <= self.width()
            self._box.setDirection(
                QBoxLayout.Direction.LeftToRight if fits else QBoxLayout.Direction.TopToBottom
            )
        return super().event(event)

    def _widths(self) -> list[int]:
        return [group.minimumSize().width() for group in self._groups]

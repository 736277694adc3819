"""Captions in a strip that stays above other windows."""

from PySide6.QtCore import QByteArray, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QCloseEvent, QColor, QFont, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizeGrip, QWidget

from act_app.window.live.banner import Banner
from act_app.window.live.controller import LiveController
from act_app.window.live.look_dialog import LookDialog
from act_app.window.live.words import Words
from act_app.window.theme import Theme
from act_app.window.widgets import Label, column, geometry_of

NUDGE, MARGIN, SPACING = 20, 14, 6
HELP = (
    "Drag or use the arrow keys to move it; the corner, or Shift and the arrows, to resize it. Esc hides it."
)
_ARROWS = {
    Qt.Key.Key_Left: QPoint(-NUDGE, 0),
    Qt.Key.Key_Right: QPoint(NUDGE, 0),
    Qt.Key.Key_Up: QPoint(0, -NUDGE),
    Qt.Key.Key_Down: QPoint(0, NUDGE),
}


class Overlay(QWidget):
    """It has no parent, so that it stays when the window is minimised."""

    def __init__(self, live: LiveController, theme: Theme) -> None:
        super().__init__(None, Qt.WindowType.FramelessWindowHint | Qt.WindowType.WindowStaysOnTopHint)
        self._live, self._look, self._held = live, live.settings, QPoint()
        self.banner, self.problem = Banner(live, theme), Label(role="problem", wrap=True)
        self.caption, self.words, self._grip = Label(wrap=True), Words(live, rows=1), QSizeGrip(self)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(
            column(
                self.banner,
                self.problem,
                self.caption,
                self.words,
                grow=self.words,
                margin=MARGIN,
                spacing=SPACING,
            )
        )
        self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setWindowTitle("Live captions")
        self.setAccessibleDescription(HELP)
        self.setToolTip(f"{HELP} Right-click for its look.")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction("Font and Colours…", self.ask_about_look)
        self.addAction("Start or Stop Listening", "Ctrl+L", live.toggle)
        self.addAction("Hide", "Esc", self.close)
        stored = QByteArray.fromBase64(live.settings.overlay_geometry.encode(errors="ignore"))
        if not self.restoreGeometry(stored):
            room = self.screen().availableGeometry()
            size = QSize(min(900, room.width() - 40), 170)
            self.setGeometry(QRect(QPoint(room.center().x() - size.width() // 2, room.bottom() - 210), size))
        self._extra = 0
        self.setMinimumSize(320, 90)  # and so the layout does not resize it
        self._restyle()
        live.alerts_changed.connect(self._make_room)
        live.changed.connect(self.refresh)

    def ask_about_look(self) -> LookDialog:
        self._live.change(overlay_shown=True)
        return LookDialog(self._live, self)

    def take_keys(self) -> None:
        self._live.change(overlay_shown=True)
        self.activateWindow()
        self.setFocus()

    def refresh(self) -> None:
        live = self._live
        if self._look is not live.settings:
            self._look = live.settings
            self._restyle()
        self.caption.setText(f"[{live.headline}]")
        self.problem.say(live.status.problem or "")
        self._make_room()
        if live.settings.overlay_shown != self.isVisible():
            self.setVisible(live.settings.overlay_shown)

    def plain_geometry(self) -> str:
        """To be stored: without the room that an alert or a problem has taken."""
        self._make_room(0)
        return geometry_of(self)

    def _make_room(self, extra: int | None = None) -> None:
        """It grows upwards for an alert or a problem, so that the words stay where they are."""
        if extra is None:
            shown = [widget for widget in (self.banner, self.problem) if not widget.isHidden()]
            extra = sum(
                SPACING + max(w.heightForWidth(self.width() - 2 * MARGIN), w.minimumSizeHint().height())
                for w in shown
            )
        if extra != self._extra:
            wanted = self.geometry().adjusted(0, self._extra - extra, 0, 0)
            wanted.moveTop(max(wanted.top(), self.screen().geometry().top()))
            self._extra = extra
            self.setGeometry(wanted)

    def _restyle(self) -> None:
        font = QFont(
            self._look.overlay_font or self.font().family(), self._look.overlay_size, QFont.Weight.DemiBold
        )
        self.caption.setStyleSheet(f"color: {self._look.overlay_text}")
        self.words.colour = QColor(self._look.overlay_text)
        for widget in (self.caption, self.words):
            widget.setFont(font)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._grip.setGeometry(self.width() - 20, self.height() - 20, 20, 20)
        colour = QColor(self._look.overlay_background)
        colour.setAlphaF(self._look.overlay_opacity / 100)  # the text stays solid
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._held = event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton:
            self.windowHandle().startSystemMove()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Where the window manager does not take the drag over."""
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.move(event.globalPosition().toPoint() - self._held)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (step := _ARROWS.get(Qt.Key(event.key()))) is None:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.resize(self.width() + step.x(), self.height() + step.y())
        else:
            self.move(self.pos() + step)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._live.change(overlay_shown=False, overlay_geometry=self.plain_geometry())

"""Captions in a strip that stays above other windows."""

from PySide6.QtCore import QByteArray, QPoint, Qt
from PySide6.QtGui import QCloseEvent, QColor, QFont, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizeGrip, QWidget

from act_app.window.live.banner import Banner
from act_app.window.live.controller import LiveController
from act_app.window.live.overlay_dialog import OverlayDialog
from act_app.window.live.spoken_words import SpokenWords
from act_app.window.theme import Theme
from act_app.window.widgets import Label, column, geometry_of

NUDGE = 20
MARGIN = 14
SPACING = 6
GRIP_SIZE = 20
HELP = (
    "To move it, drag it or use the arrow keys. "
    "To resize it, drag its corner or use Shift with the arrow keys. Esc hides it."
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
        self._live = live
        self._settings = live.settings  # as last applied
        self._drag_offset = QPoint()
        self._extra_height = 0  # taken by an alert or a problem
        self.banner = Banner(live, theme)
        self.problem = Label(role="problem", wrap=True)
        self.caption = Label(wrap=True)
        self.words = SpokenWords(live, min_rows=1)
        self._grip = QSizeGrip(self)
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
        self.setToolTip(f"{HELP} Right-click to change the font and colours.")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction("Font and Colours…", self.ask_about_appearance)
        self.addAction("Start or Stop Listening", "Ctrl+L", live.toggle)
        self.addAction("Hide", "Esc", self.close)
        self._restore_geometry()
        self.setMinimumSize(320, 90)  # this also stops the layout from resizing it
        self._restyle()
        live.alerts_changed.connect(self._fit_messages)
        live.changed.connect(self.refresh)

    def ask_about_appearance(self) -> OverlayDialog:
        self._live.change_settings(overlay_shown=True)
        return OverlayDialog(self._live, self)

    def take_keyboard(self) -> None:
        self._live.change_settings(overlay_shown=True)
        self.activateWindow()
        self.setFocus()

    def refresh(self) -> None:
        live = self._live
        if self._settings is not live.settings:
            self._settings = live.settings
            self._restyle()
        self.caption.setText(f"[{live.headline}]")
        self.problem.say(live.status.problem.message if live.status.problem else "")
        self._fit_messages()
        if live.settings.overlay_shown != self.isVisible():
            self.setVisible(live.settings.overlay_shown)

    def plain_geometry(self) -> str:
        """The geometry to store, without the height that an alert or a problem has added."""
        self._set_extra_height(0)
        return geometry_of(self)

    def _restore_geometry(self) -> None:
        stored = QByteArray.fromBase64(self._settings.overlay_geometry.encode(errors="ignore"))
        if not self.restoreGeometry(stored):
            screen = self.screen().availableGeometry()
            width = min(900, screen.width() - 40)
            self.setGeometry(screen.center().x() - width // 2, screen.bottom() - 210, width, 170)

    def _fit_messages(self) -> None:
        """Grow upwards for an alert or a problem, so that the words stay where they are."""
        width = self.width() - 2 * MARGIN
        shown = [widget for widget in (self.banner, self.problem) if not widget.isHidden()]
        heights = [max(widget.heightForWidth(width), widget.minimumSizeHint().height()) for widget in shown]
        self._set_extra_height(sum(heights) + SPACING * len(heights))

    def _set_extra_height(self, height: int) -> None:
        if height != self._extra_height:
            geometry = self.geometry().adjusted(0, self._extra_height - height, 0, 0)
            geometry.moveTop(max(geometry.top(), self.screen().geometry().top()))
            self._extra_height = height
            self.setGeometry(geometry)

    def _restyle(self) -> None:
        font = QFont(
            self._settings.overlay_font or self.font().family(),
            self._settings.overlay_size,
            QFont.Weight.DemiBold,
        )
        self.caption.setStyleSheet(f"color: {self._settings.overlay_text}")
        self.words.colour = QColor(self._settings.overlay_text)
        for widget in (self.caption, self.words):
            widget.setFont(font)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._grip.setGeometry(self.width() - GRIP_SIZE, self.height() - GRIP_SIZE, GRIP_SIZE, GRIP_SIZE)
        colour = QColor(self._settings.overlay_background)
        colour.setAlphaF(self._settings.overlay_opacity / 100)  # the text stays solid
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drag_offset = event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton:
            self.windowHandle().startSystemMove()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """For window managers that ignore `startSystemMove`."""
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.move(event.globalPosition().toPoint() - self._drag_offset)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = _ARROWS.get(Qt.Key(event.key()))
        if step is None:
            super().keyPressEvent(event)
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.resize(self.width() + step.x(), self.height() + step.y())
        else:
            self.move(self.pos() + step)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._live.change_settings(overlay_shown=False, overlay_geometry=self.plain_geometry())

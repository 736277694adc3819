"""Captions in a strip that stays above other windows."""

from PySide6.QtCore import QByteArray, QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QColor,
    QFont,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QRegion,
    QShowEvent,
)
from PySide6.QtWidgets import QApplication, QDialog, QSizeGrip, QWidget

from act_app.window.live.banner import Banner, small_size
from act_app.window.live.controller import LiveController
from act_app.window.live.overlay_dialog import OverlayDialog
from act_app.window.live.speech_offer import SpeechOffer
from act_app.window.live.spoken_words import SpokenWords
from act_app.window.theme import Theme
from act_app.window.widgets import Label, column, geometry_of

NUDGE = 20
MARGIN = 14
SPACING = 6
GRIP_SIZE = 20
MIN_HEIGHT = 90
MIN_WORD_ROWS = 2
DIALOG_CHECK_MS = 200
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
        # An X11 window manager puts a focused full-screen window above every window that it manages.
        self.setWindowFlag(Qt.WindowType.BypassWindowManagerHint, QApplication.platformName() == "xcb")
        self._live = live
        self._settings = live.settings  # as last applied
        self._drag_offset = QPoint()
        self._extra_height = 0  # beyond the height that the user chose
        self.banner = Banner(live, theme, stacked=True)
        self.problem = Label(role="problem", wrap=True)
        self.speech_offer = SpeechOffer(live, theme)
        self.caption = Label(wrap=True)
        self.words = SpokenWords(live, min_rows=0)
        self._grip = QSizeGrip(self)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._messages = (self.banner, self.problem, self.speech_offer)
        layout = column(
            *self._messages, self.caption, self.words, grow=self.words, margin=MARGIN, spacing=SPACING
        )
        layout.setSizeConstraint(layout.SizeConstraint.SetNoConstraint)  # `_fit_text` resizes it
        self.setLayout(layout)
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
        self._dialog_timer = QTimer(self, interval=DIALOG_CHECK_MS)
        self._dialog_timer.timeout.connect(self._uncover_dialogs)
        self._restyle()
        live.alerts_changed.connect(self._show_alerts)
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
        self._fit_text()
        if live.settings.overlay_shown != self.isVisible():
            self.setVisible(live.settings.overlay_shown)

    def plain_geometry(self) -> str:
        """The geometry to store, without the height that was added to fit the text."""
        self._set_extra_height(0)
        return geometry_of(self)

    def _restore_geometry(self) -> None:
        stored = QByteArray.fromBase64(self._settings.overlay_geometry.encode(errors="ignore"))
        if not self.restoreGeometry(stored):
            screen = self.screen().availableGeometry()
            width = min(900, screen.width() - 40)
            self.setGeometry(screen.center().x() - width // 2, screen.bottom() - 210, width, 170)

    def _show_alerts(self) -> None:
        self._fit_text()
        if self._live.alerts and self.isVisible():
            self.raise_()

    def _fit_text(self) -> None:
        """Grow upwards for a message or for large text, so that the words stay where they are."""
        width = self.width() - 2 * MARGIN

        def height_of(*widgets: QWidget) -> int:
            shown = [widget for widget in widgets if not widget.isHidden()]
            return sum(
                max(one.heightForWidth(width), one.minimumSizeHint().height()) + SPACING for one in shown
            )

        chosen_height = self.height() - self._extra_height
        rows = MIN_WORD_ROWS if self._settings.speech_model else 0
        text_height = height_of(self.caption) + rows * self.words.fontMetrics().lineSpacing() + 2 * MARGIN
        self._set_extra_height(height_of(*self._messages) + max(0, text_height - chosen_height))

    def _uncover_dialogs(self) -> None:
        """Cut the app's dialogs out of the overlay, since none can rise above it."""
        covered = QRegion()
        for window in QApplication.topLevelWidgets():
            is_in_front = QApplication.activeWindow() or window.parent() is self
            if isinstance(window, QDialog) and window.isVisible() and is_in_front:
                covered += window.frameGeometry().translated(-self.pos()) & self.rect()
        # It reaches outside the overlay, because an empty mask would hide nothing.
        mask = covered if covered.isEmpty() else QRegion(self.rect().adjusted(0, 0, 1, 1)) - covered
        if mask != self.mask():
            self.setMask(mask)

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
        self.banner.scale_to(self._settings.overlay_size)
        for note in (self.problem, self.speech_offer):
            note.setStyleSheet(f"font-size: {small_size(self._settings.overlay_size)}pt")
        width = self.banner.minimumSizeHint().width() + 2 * MARGIN
        self.setMinimumSize(min(width, self.screen().geometry().width()), MIN_HEIGHT)
        self.update()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:  # only now are the heights in a new font known
            self._fit_text()
        return super().event(event)

    def showEvent(self, event: QShowEvent) -> None:
        self._dialog_timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._dialog_timer.stop()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._grip.setGeometry(self.width() - GRIP_SIZE, self.height() - GRIP_SIZE, GRIP_SIZE, GRIP_SIZE)
        colour = QColor(self._settings.overlay_background)
        colour.setAlphaF(self._settings.overlay_opacity / 100)  # the text stays solid
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drag_offset = event.position().toPoint()
        if self.windowFlags() & Qt.WindowType.BypassWindowManagerHint:
            self.activateWindow()  # nothing else would give it the keyboard
        elif event.button() == Qt.MouseButton.LeftButton:
            self.windowHandle().startSystemMove()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Where no window manager moves it."""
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

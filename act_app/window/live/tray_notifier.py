"""News for someone who is not looking at the window: the tray icon, notifications, and screen readers."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon, QWidget

from act_app import notifications
from act_app.window.live.controller import LiveController
from act_app.window.tasks import Task
from act_app.window.widgets import announce
from act_core.live.events import LISTENING_AGAIN, NOT_LISTENING, Line
from act_resources import ICON

SHOWN_MS = 20_000


class TrayNotifier(QObject):
    def __init__(
        self, live: LiveController, window: QWidget, actions: list[QAction], show_window: Callable[[], None]
    ) -> None:
        super().__init__(window)
        self._live, self._window, self._task = live, window, Task(self)
        self._state, self._problem = "", ""
        self.tray, self._menu = QSystemTrayIcon(self), QMenu(window)
        self._menu.addAction("Show the Window", show_window)
        self._menu.addActions(actions)
        self.tray.setContextMenu(self._menu)
        self.tray.activated.connect(
            lambda why: show_window() if why == QSystemTrayIcon.ActivationReason.Trigger else None
        )
        self.tray.messageClicked.connect(show_window)
        live.lined.connect(self._tell)
        live.changed.connect(self._refresh)

    def notify(self, title: str, text: str, *, urgent: bool = True) -> None:
        """By the desktop's own service if it has one, since many show no tray."""

        def fall_back(sent: bool) -> None:
            if not sent and self.tray.isVisible():
                self.tray.showMessage(title, text, QSystemTrayIcon.MessageIcon.Warning, SHOWN_MS)

        self._task.start(lambda _: notifications.send(title, text, urgent=urgent), then=fall_back)

    def _tell(self, line: Line) -> None:
        if line.final:
            announce(QApplication.activeWindow() or self._window, line.shown, urgent=line.kind == "alert")
        if line.kind == "alert":
            self.notify(line.text, f"Heard at {line.time:%H:%M:%S}")
        elif line.kind == "notice" and line.text == LISTENING_AGAIN:
            self.notify(line.text, f"Since {line.time:%H:%M:%S}", urgent=False)
        elif line.kind == "notice" and line.text.startswith(NOT_LISTENING):
            self.notify(NOT_LISTENING, line.text.removeprefix(NOT_LISTENING).lstrip(".: "))

    def _refresh(self) -> None:
        live = self._live
        if (problem := live.status.problem or "") != self._problem:
            self._problem = problem
            announce(self._window, problem, urgent=True)
        if (state := "Listening" if live.status.ring else NOT_LISTENING) != self._state:
            self._state, icon = state, QIcon(str(ICON))
            self.tray.setIcon(icon if live.status.ring else QIcon(icon.pixmap(64, QIcon.Mode.Disabled)))
            self.tray.setToolTip(f"ACT Captioner: {state.lower()}")
        if live.task.busy and QSystemTrayIcon.isSystemTrayAvailable():
            self.tray.show()

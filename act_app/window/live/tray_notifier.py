"""Live events for someone who is not looking at the window: tray icon, notifications and screen readers."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon, QWidget

from act_app.notifications import DesktopNotifications
from act_app.window.live.controller import ListeningState, LiveController
from act_app.window.tasks import Task
from act_app.window.widgets import announce
from act_core.live.events import Line, Problem, ProblemKind
from act_core.live.messages import Message
from act_resources import ICON

SHOWN_MS = 20_000


class TrayNotifier(QObject):
    def __init__(
        self, live: LiveController, window: QWidget, actions: list[QAction], show_window: Callable[[], None]
    ) -> None:
        super().__init__(window)
        self._live = live
        self._window = window
        self._show_window = show_window
        self._task = Task(self)
        self._desktop = DesktopNotifications()
        self._alert_subjects: set[str] = set()
        self._shown_state: ListeningState | None = None
        self._announced_problem: Problem | None = None
        self._menu = QMenu(window)
        self._menu.addAction("Show Window", show_window)
        self._menu.addActions(actions)
        self.tray = QSystemTrayIcon(self)
        self.tray.setContextMenu(self._menu)

        self.tray.activated.connect(self._handle_click)
        self.tray.messageClicked.connect(show_window)
        live.line_received.connect(self._announce_line)
        live.messaged.connect(self.notify)
        live.alerts_changed.connect(self._withdraw_dismissed)
        live.changed.connect(self._announce_problem)
        live.changed.connect(self._refresh_icon)

    def notify(self, message: Message) -> None:
        """Use the desktop's notification service if there is one, since many desktops show no tray."""

        def fall_back_to_tray(sent: bool) -> None:
            if not sent and self.tray.isVisible():
                icon = QSystemTrayIcon.MessageIcon.Warning
                self.tray.showMessage(message.title, message.text, icon, SHOWN_MS)

        self._task.start(lambda _: self._desktop.show(message), then=fall_back_to_tray)

    def _withdraw_dismissed(self) -> None:
        subjects = {str(line.alert) for line in self._live.alerts}
        dismissed = self._alert_subjects - subjects
        self._alert_subjects = subjects

        def withdraw(_: object) -> None:
            for subject in dismissed:
                self._desktop.withdraw(subject)

        self._task.start(withdraw)

    def _handle_click(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason == QSystemTrayIcon.ActivationReason.Trigger:
            self._show_window()

    def _announce_line(self, line: Line) -> None:
        if line.final:
            window = QApplication.activeWindow() or self._window
            announce(window, line.display_text, urgent=line.kind == "alert")

    def _announce_problem(self) -> None:
        problem = self._live.status.problem
        if problem and problem != self._announced_problem:
            announce(self._window, problem.message, urgent=problem.kind is not ProblemKind.SPEECH_LOADING)
        self._announced_problem = problem

    def _refresh_icon(self) -> None:
        state = self._live.state
        if state != self._shown_state:
            self._shown_state = state
            icon = QIcon(str(ICON))
            if state is ListeningState.LISTENING:
                self.tray.setIcon(icon)
                self.tray.setToolTip("ACT Captioner: listening")
            else:
                self.tray.setIcon(QIcon(icon.pixmap(64, QIcon.Mode.Disabled)))
                self.tray.setToolTip("ACT Captioner: not listening")
        if state is not ListeningState.STOPPED and QSystemTrayIcon.isSystemTrayAvailable():
            self.tray.show()

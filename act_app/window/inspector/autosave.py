"""When to store text that is being typed."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

from act_core.library.journal import EditSession

INTERVAL_MS = 800  # a crash or a power cut loses at most this much typing


class Autosave(QObject):
    """Calls `save` at intervals while text changes. All that is typed in one visit is one step to undo."""

    def __init__(self, parent: QObject, save: Callable[[], None]) -> None:
        super().__init__(parent)
        self.session = EditSession()
        self._timer = QTimer(self, singleShot=True, interval=INTERVAL_MS)
        self._timer.timeout.connect(save)

    def schedule(self) -> None:
        if not self._timer.isActive():  # if each key restarted it, steady typing would never be stored
            self._timer.start()

    def end_session(self) -> None:
        self.session = EditSession()

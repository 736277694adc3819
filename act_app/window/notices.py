"""Messages that float over the window, and go away once there has been time to read them."""

from collections import deque
from datetime import datetime

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QDialog, QFrame, QMainWindow, QPlainTextEdit

from act_app.window.theme import Theme
from act_app.window.widgets import Label, announce, button, column, row
from act_core.text import printable

MAX_SHOWN = 3
MAX_REMEMBERED = 200
SHORTEST_MS = 5_000
LONGEST_MS = 30_000
MS_PER_CHARACTER = 60
MAX_WIDTH = 430  # pixels, so that it covers the list and not the player
MARGIN = 20
NO_NOTICES = "There have been no notices."


class Notices(QFrame):
    """It lies over the lower left corner of the page, clear of the status bar, and is in no layout."""

    def __init__(self, theme: Theme, window: QMainWindow) -> None:
        super().__init__(window)
        self.messages: list[str] = []
        self.history = deque[str](maxlen=MAX_REMEMBERED)
        self._window = window
        self._replaceable = ""
        self._label = Label(wrap=True)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = row(self._label, button(theme, "Dismiss", "close", self.dismiss, "flat"), grow=self._label)
        layout.setContentsMargins(14, 8, 6, 8)
        self.setLayout(layout)
        self.setProperty("role", "notice")
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self._expire)
        window.installEventFilter(self)
        self.hide()

    def add(self, message: str) -> None:
        """Show a message below the latest few. A repeated one is shown once."""
        others = [other for other in self.messages if other != message]
        self.messages = [*others, message][-MAX_SHOWN:]
        self.history.append(f"{datetime.now():%H:%M}  {printable(message)}")
        self._label.setText("\n\n".join(self.messages))
        self._place()
        self.show()
        self.timer.start(min(LONGEST_MS, SHORTEST_MS + MS_PER_CHARACTER * len(self._label.text())))
        announce(self, message)

    def replace_last(self, message: str) -> None:
        """Like `add`, but it takes the place of the last message that was shown this way."""
        self.messages = [other for other in self.messages if other != self._replaceable]
        self._replaceable = message
        self.add(message)

    def dismiss(self) -> None:
        self.messages = []
        self.timer.stop()
        self.hide()

    def show_history(self) -> None:
        dialog = QDialog(self._window)
        dialog.setWindowTitle("Recent notices")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        text = QPlainTextEdit("\n\n".join(reversed(self.history)) or NO_NOTICES, readOnly=True)
        text.setAccessibleName("Recent notices")
        dialog.setLayout(column(text, margin=10))
        dialog.resize(600, 360)
        dialog.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.messages:
            self._place()
        return False

    def _expire(self) -> None:
        """It waits while it is being read, or cannot be seen."""
        if self.underMouse() or not self.isVisible() or self._window.isMinimized():
            self.timer.start()
        else:
            self.dismiss()

    def _place(self) -> None:
        self.ensurePolished()
        bottom = self._window.height() - self._window.statusBar().sizeHint().height() - MARGIN // 2
        width = min(MAX_WIDTH, self._window.width() - 2 * MARGIN)
        height = min(self.heightForWidth(width), bottom)
        self.setGeometry(MARGIN, bottom - height, width, height)
        self.raise_()

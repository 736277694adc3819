"""A strip for messages, which stay until they are dismissed and never block the window."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from act_app.window.theme import Theme
from act_app.window.widgets import Label, button, row

MAX_SHOWN = 3


class Notices(QFrame):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.messages: list[str] = []
        self._replaceable = ""
        self._label = Label(wrap=True)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = row(self._label, button(theme, "Dismiss", "close", self.dismiss, "flat"), grow=self._label)
        layout.setContentsMargins(14, 6, 6, 6)
        self.setLayout(layout)
        self.setProperty("role", "strip")
        self.hide()

    def add(self, message: str) -> None:
        """Show a message below the latest few. A repeated one is shown once."""
        others = [other for other in self.messages if other != message]
        self.messages = [*others, message][-MAX_SHOWN:]
        self._label.setText("\n".join(self.messages))
        self.show()

    def replace_last(self, message: str) -> None:
        """Like `add`, but it takes the place of the last message that was shown this way."""
        self.messages = [other for other in self.messages if other != self._replaceable]
        self._replaceable = message
        self.add(message)

    def dismiss(self) -> None:
        self.messages = []
        self.hide()

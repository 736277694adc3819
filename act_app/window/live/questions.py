"""Questions that the live widgets ask before they delete something."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget


def ask(parent: QWidget, title: str, question: str, answers: Mapping[str, Callable[[], object]]) -> None:
    """Show a button for each answer, which calls its action, and Cancel, which is the default."""
    box = QMessageBox(QMessageBox.Icon.Question, title, question, QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for text, action in answers.items():
        answer = box.addButton(text, QMessageBox.ButtonRole.AcceptRole)
        answer.clicked.connect(lambda _checked=False, action=action: action())
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.open()

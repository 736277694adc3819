"""What the library's dialogs share."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QWidget

from act_app.window.fitting import resize_within_screen
from act_app.window.widgets import Item, Label, column
from act_core.text import count_of


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str, verb: str = "") -> None:
        """`verb` labels the button that confirms. Without one, there is only a Close button."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.form = QFormLayout(verticalSpacing=10, horizontalSpacing=16)
        self.buttons = QDialogButtonBox()
        self.confirm_button = self.buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.confirm_button.setProperty("role", "primary")
        self.confirm_button.setVisible(bool(verb))
        self.cancel_button = self.buttons.addButton(
            "Cancel" if verb else "Close", QDialogButtonBox.ButtonRole.RejectRole
        )
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def present(
        self, *items: Item, note: str = "", grow: Item = None, then: Callable[[], object] | None = None
    ) -> None:
        """Lay out the form, `items` and `note`, and open. `then` is called if the user confirms."""
        advice = [Label(note, "muted", wrap=True)] if note else []
        self.setLayout(column(self.form, *items, *advice, self.buttons, grow=grow, spacing=12, margin=20))
        self.setMinimumWidth(480)
        if grow:
            resize_within_screen(self, 860, 540)
        if then:
            self.accepted.connect(then)
        self.open()


class Scope(QComboBox):
    """A choice between the selected sounds and all listed sounds."""

    def __init__(self, selected: Sequence[int], listed: Sequence[int], *, all_first: bool = False) -> None:
        """With `all_first`, it starts on all listed sounds unless several are selected."""
        super().__init__()
        self._choices = [list(selected), list(listed)]
        self.addItem(count_of(len(selected), "selected sound"))
        self.addItem(f"All listed sounds ({len(listed):,})")
        if not selected or (all_first and len(selected) == 1):
            self.setCurrentIndex(1)

    @property
    def ids(self) -> list[int]:
        return self._choices[self.currentIndex()]

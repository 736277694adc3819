"""A dialog to edit or delete one segment."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QDialogButtonBox, QDoubleSpinBox, QLineEdit, QWidget

from act_app.window.library.dialog import Dialog
from act_core import Segment
from act_core.formats.times import clock, parse_clock


class SegmentDialog(Dialog):
    edited = Signal(object)  # the Segment; with no caption, it is to be deleted

    def __init__(self, parent: QWidget, segment: Segment, duration_s: float) -> None:
        super().__init__(parent, "Edit segment", "OK")
        self.caption = QLineEdit(segment.caption)
        self.start = _TimeBox(duration_s)
        self.end = _TimeBox(duration_s)
        for label, widget in (("&Caption", self.caption), ("&Start", self.start), ("&End", self.end)):
            self.form.addRow(label, widget)
        for box, value in ((self.start, segment.start), (self.end, segment.end)):
            box.valueChanged.connect(
                lambda: self.confirm_button.setEnabled(self.start.value() < self.end.value())
            )
            box.setValue(value)
        delete = self.buttons.addButton("&Delete", QDialogButtonBox.ButtonRole.DestructiveRole)
        delete.clicked.connect(self.caption.clear)
        delete.clicked.connect(self.accept)

        def confirm() -> None:
            end_s = min(duration_s, self.end.value())  # the box rounds its maximum
            self.edited.emit(Segment(self.start.value(), end_s, self.caption.text(), confidence=1.0))

        self.present(note="Neighbouring segments are adjusted to fit the new times.", then=confirm)
        self.caption.selectAll()


class _TimeBox(QDoubleSpinBox):
    """In minutes and seconds."""

    def __init__(self, duration_s: float) -> None:
        super().__init__(decimals=3, singleStep=0.1, maximum=duration_s)

    def textFromValue(self, value: float) -> str:
        return clock(value, decimals=self.decimals())

    def valueFromText(self, text: str) -> float:
        return parse_clock(text)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        try:
            is_valid = parse_clock(text) <= self.maximum()
        except ValueError:
            is_valid = False
        return QValidator.State.Acceptable if is_valid else QValidator.State.Intermediate, text, position

"""The dialog that edits the catalogue's fields, for one sound or for many."""

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from act_app.window.fitting import Scrolled, resize_within_screen
from act_app.window.library.dialog import Dialog, Scope
from act_app.window.sounds.controller import LibraryController
from act_app.window.widgets import Label, column
from act_core.formats import catalogue
from act_core.formats.catalogue import MAX_NAME_CHARACTERS, field_name, label_of

MAX_COMPARED = 2_000  # for more sounds than this, no field is taken to be the same in all
MAX_CHARACTERS = 2**31 - 1  # Qt's own limit would cut a long note
VARIES = "Differs between the sounds. Leave it to keep each."
_HINTS = {catalogue.DATE: "Such as 1974-05-02", catalogue.PEOPLE: "Such as Ann Lee (interviewer); Bo Diaz"}


class FieldsDialog(Dialog):
    """Only the fields that the user types in are changed."""

    def __init__(self, parent: QWidget, controller: LibraryController, selected: list[int]) -> None:
        super().__init__(parent, "Catalogue fields", "Save")
        self._controller = controller
        self._typed: set[str] = set()
        self.scope = Scope(selected, controller.ids)
        self.boxes: dict[str, QLineEdit] = {}
        self.new_name = QLineEdit(placeholderText="New field's name", maxLength=MAX_NAME_CHARACTERS)
        self.new_name.setAccessibleName("Name of a new field")
        self.new_text = QLineEdit(placeholderText="Its text", maxLength=MAX_CHARACTERS)
        self.new_text.setAccessibleName("Text of the new field")
        self.form.addRow("&Sounds", self.scope)
        rows = QFormLayout(verticalSpacing=8, horizontalSpacing=16)
        for name in controller.library.records.fields.names():
            box = self.boxes[name] = QLineEdit(maxLength=MAX_CHARACTERS)
            box.setAccessibleName(label_of(name))
            box.textEdited.connect(lambda _, name=name: self._typed.add(name))
            rows.addRow(Label(label_of(name)), box)
        rows.addRow(self.new_name, self.new_text)
        for box in (self.new_name, self.new_text):
            box.textChanged.connect(self._enable)
        self.scope.currentIndexChanged.connect(self._show_values)
        self._show_values()
        scrolled = Scrolled(column(rows))
        self.present(scrolled, grow=scrolled, then=self._apply)
        resize_within_screen(self, 680, 520)
        self.boxes[catalogue.IDENTIFIER].setFocus()

    def _show_values(self) -> None:
        ids = self.scope.ids
        each = [record.fields for record in self._controller.editor.records(ids[:MAX_COMPARED])]
        for name in self.boxes.keys() - self._typed:
            texts = {fields.get(name, "") for fields in each}
            is_same = len(texts) == 1 and len(ids) <= MAX_COMPARED
            self.boxes[name].setText(texts.pop() if is_same else "")
            self.boxes[name].setCursorPosition(0)
            self.boxes[name].setPlaceholderText(_HINTS.get(name, "") if is_same else VARIES)

    def _enable(self) -> None:
        """Text without a name would be lost."""
        self.confirm_button.setEnabled(bool(self.new_name.text().strip("= ") or not self.new_text.text()))

    def _apply(self) -> None:
        fields = {name: self.boxes[name].text() for name in self._typed}
        if self.new_text.text():
            fields[field_name(self.new_name.text())] = self.new_text.text()
        revision = self._controller.library.edits.revision(fields=fields)
        self._controller.editor.edit(self.scope.ids, revision, text="; ".join(fields.values()))

"""The dialog that edits many sounds at once, with a preview of what it does to the first of them."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from act_app.window.fitting import resize_within_screen
from act_app.window.library.dialog import Dialog, Scope
from act_app.window.sounds.controller import LibraryController
from act_app.window.widgets import Grid, Label, row
from act_core.library.edits import Changes, split_tags

PREVIEWED = 30
APPEND, REPLACE_CAPTION = "Append", "Replace with"
ADD, REPLACE_TAGS = "Add", "Replace all with"


class EditManyDialog(Dialog):
    def __init__(self, parent: QWidget, controller: LibraryController, selected: list[int]) -> None:
        super().__init__(parent, "Edit multiple sounds", "Apply")
        self._controller = controller
        self.scope = Scope(selected, controller.ids)
        self.caption_mode = _choice("What to do to the caption", REPLACE_CAPTION, APPEND)
        self.caption = _box("Caption", "Leave empty to keep each caption")
        self.tags_mode = _choice("What to do to the tags", ADD, REPLACE_TAGS)
        self.tags = _box("Tags", "dog; garden")
        self.removed_tags = _box("Tags to remove", "")
        self.sought = _box("Find", "In captions and tags")
        self.replacement = _box("Replace with", "Leave empty to delete it")
        self.reviewed = QCheckBox("Mark as reviewed")
        self.preview = Grid("Preview", "File", "Caption", "Tags", stretch_all=True)
        self.caption_mode.setMinimumWidth(self.tags_mode.sizeHint().width())
        self.form.setVerticalSpacing(8)
        self.form.addRow("Sounds", row(self.scope, self.reviewed, grow=self.scope, spacing=16))
        self.form.addRow("Caption", row(self.caption_mode, self.caption, grow=self.caption))
        self.form.addRow("Tags", row(self.tags_mode, self.tags, grow=self.tags))
        self.form.addRow("&Remove tags", self.removed_tags)
        self.form.addRow("Find", row(self.sought, Label("Replace with"), self.replacement))
        for box in (self.caption, self.tags, self.removed_tags, self.sought, self.replacement):
            box.textChanged.connect(self._show_preview)
        for choice in (self.scope, self.caption_mode, self.tags_mode):
            choice.currentIndexChanged.connect(self._show_preview)
        self._show_preview()
        self.present(self.preview, grow=self.preview, then=self._apply)
        resize_within_screen(self, 820, 520)
        self.caption.setFocus()

    def _changes(self) -> Changes:
        caption = self.caption.text().strip()
        tags = split_tags(self.tags.text())
        is_appended = self.caption_mode.currentText() == APPEND
        are_replaced = self.tags_mode.currentText() == REPLACE_TAGS
        return Changes(
            caption=None if is_appended else caption or None,
            append=caption if is_appended else "",
            find_replace=(self.sought.text(), self.replacement.text()),
            tags=tags if are_replaced else None,
            add_tags=[] if are_replaced else tags,
            remove_tags=split_tags(self.removed_tags.text()),
            reviewed=self.reviewed.isChecked() or None,
        )

    def _show_preview(self) -> None:
        revise = self._controller.library.edits.revision(**self._changes())
        records = self._controller.editor.records(self.scope.ids[:PREVIEWED])
        revised = (replace(record, edits=revise(record)) for record in records)
        self.preview.show_rows([(record.name, record.caption, "; ".join(record.tags)) for record in revised])

    def _apply(self) -> None:
        revision = self._controller.library.edits.revision(**self._changes())
        self._controller.editor.edit(self.scope.ids, revision, text=self.caption.text())


def _choice(name: str, *options: str) -> QComboBox:
    choice = QComboBox()
    choice.setAccessibleName(name)
    choice.addItems(options)
    return choice


def _box(name: str, hint: str) -> QLineEdit:
    box = QLineEdit(placeholderText=hint)
    box.setAccessibleName(name)
    return box

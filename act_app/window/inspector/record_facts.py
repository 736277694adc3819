"""A sound's catalogue fields and its other copies, and what to do if its folder has gone."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, ShortenedLabel, button, column, frame, row, tip
from act_core.formats import catalogue
from act_core.library.record import Presence, Record

_SUMMARY = (catalogue.IDENTIFIER, catalogue.TITLE, catalogue.DATE, catalogue.PLACE, catalogue.PEOPLE)


class RecordFacts(QWidget):
    editing_requested = Signal()
    locating_requested = Signal()
    forgetting_requested = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.summary = ShortenedLabel(role="muted")
        self.rights = ShortenedLabel()  # on a line of its own, so that a closure is never cut out
        self.copies = ShortenedLabel(role="muted")
        edit = button(theme, "Edit catalogue fields", "pencil-outline", self.editing_requested.emit, "flat")
        self._fields = frame(row(self.summary, edit, grow=self.summary))
        self.locate_button = button(theme, "Locate Folder…", "", self.locating_requested.emit)
        self.forget_button = button(theme, "Forget Folder…", "", self.forgetting_requested.emit)
        self._offer = frame(row(self.locate_button, self.forget_button, STRETCH))
        layout = column(self._offer, self._fields, self.rights, self.copies, spacing=2)
        layout.setContentsMargins(5, 0, 0, 0)
        self.setLayout(layout)

    def show_record(self, record: Record, other_paths: Sequence[str]) -> None:
        """What a file says of itself is shown only once someone has catalogued it."""
        fields = record.fields if record.edits.fields else {}
        is_gone = record.presence is not Presence.HERE
        brief = [fields[name] for name in _SUMMARY if name in fields]
        whole = [f"{catalogue.label_of(name)}: {text}" for name, text in fields.items()]
        self.summary.setText("  ·  ".join(brief) or "Catalogue fields")
        self.setToolTip(tip("\n".join([*whole, *(f"Also at {path}" for path in other_paths)])))
        self.rights.say(f"Rights: {fields[catalogue.RIGHTS]}" if catalogue.RIGHTS in fields else "")
        self.copies.say(f"The same file is also at {other_paths[0]}" if other_paths else "")
        self._fields.setVisible(bool(fields))
        self._offer.setVisible(is_gone)
        self.setVisible(bool(fields or other_paths or is_gone))

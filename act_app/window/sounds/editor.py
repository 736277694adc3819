"""Edits, removals, undo and redo from the window. An edit is shown at once, even if it must wait."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from act_app.window.sounds.pending_edits import PendingEdit, PendingEdits
from act_core import Library
from act_core.library.edits import Revision
from act_core.library.journal import Action, EditSession, Step
from act_core.library.record import Record
from act_core.text import count_of

MAX_SHORT_EDIT = 50  # sounds
EDITING_IS_OFF = "Editing is off until the library can be opened, because your edits could not be kept."


class LibraryEditor(QObject):
    changed = Signal(object)  # a sound's id, or None for any number of them
    removed = Signal(object)  # ids
    restored = Signal(object)  # ids of the sounds whose removal was undone
    replayed = Signal(int)  # the one sound that an undo or a redo changed
    removal_noticed = Signal(str)  # a message about a removal or its undo, which outdates the last one
    noticed = Signal(str)

    def __init__(self, library: Library, parent: QObject, *, is_enabled: bool) -> None:
        super().__init__(parent)
        self.is_enabled = is_enabled
        self._library = library
        self.pending = PendingEdits(library.database, self)
        self.pending.changed.connect(lambda: self.changed.emit(None))
        self.pending.noticed.connect(self.noticed)

    def records(self, ids: Iterable[int]) -> Iterator[Record]:
        """With the edits that are not stored yet."""
        return map(self.pending.applied_to, self._library.records.each(ids))

    def edit(
        self, ids: Sequence[int], revision: Revision, *, text: str = "", session: EditSession | None = None
    ) -> None:
        """`text` is what the user typed."""
        store = partial(self._library.edits.apply, ids, revision, session)
        is_long = len(ids) > MAX_SHORT_EDIT
        self._add(PendingEdit(store, self._show_edit, is_long, frozenset(ids), revision, text))

    def remove(self, ids: Sequence[int]) -> None:
        store = partial(self._library.edits.remove, ids)
        self._add(PendingEdit(store, self._show_removal, is_long=len(ids) > MAX_SHORT_EDIT))

    def undo(self) -> None:
        self._add(PendingEdit(self._library.edits.journal.undo, self._show_undo, is_long=True))

    def redo(self) -> None:
        self._add(PendingEdit(self._library.edits.journal.redo, self._show_redo, is_long=True))

    def _add(self, edit: PendingEdit) -> None:
        if self.is_enabled:
            self.pending.add(edit)
        else:
            self.noticed.emit(EDITING_IS_OFF)

    def _show_edit(self, ids: list[int]) -> None:
        self.changed.emit(ids[0] if len(ids) == 1 else None)

    def _show_removal(self, ids: list[int]) -> None:
        if ids:
            self.removed.emit(ids)
            self.removal_noticed.emit(
                f"Removed {self._describe(ids)} from the library, but not from the disk. "
                "To take this back, choose Review > Undo."
            )

    def _show_undo(self, step: Step | None) -> None:
        if step and step.action is Action.REMOVAL:
            self.restored.emit(step.ids)
            self.removal_noticed.emit(f"Put {self._describe(step.ids)} back in the library.")
        elif step:
            self._show_replayed_edit(step.ids)

    def _show_redo(self, step: Step | None) -> None:
        if step and step.action is Action.REMOVAL:
            self._show_removal(step.ids)
        elif step:
            self._show_replayed_edit(step.ids)

    def _show_replayed_edit(self, ids: list[int]) -> None:
        self._show_edit(ids)
        if len(ids) == 1:
            self.replayed.emit(ids[0])

    def _describe(self, ids: list[int]) -> str:
        return self._library.records[ids[0]].name if len(ids) == 1 else count_of(len(ids), "sound")

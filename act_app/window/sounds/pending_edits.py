"""Edits on their way to the library. One that cannot be stored yet is kept, and tried again."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from act_core import CaptionerError, LibraryError

Edit = Callable[[], list[int]]  # gives the ids of the sounds that it changed


class PendingEdit(NamedTuple):
    store: Edit
    text: str  # for the user to copy, if it can never be stored


class PendingEdits(QObject):
    changed = Signal(object)  # a sound's id, or None for any number of them
    noticed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.edits: list[PendingEdit] = []

    def add(self, edit: Edit, text: str) -> None:
        self.edits.append(PendingEdit(edit, text))
        if error := self.store():
            self.noticed.emit(f"Your edit could not be stored yet, and will be tried again. {error}")

    def store(self) -> LibraryError | None:
        """Store them in order. Gives the error that stopped this, if any."""
        while self.edits:
            try:
                changed = self.edits[0].store()
            except LibraryError as error:
                return error
            except CaptionerError as error:  # the edit itself is invalid, and must not hold up the rest
                changed = []
                self.noticed.emit(str(error))
            del self.edits[0]
            self.changed.emit(changed[0] if len(changed) == 1 else None)
        return None

"""Which sounds the window lists, and in what order. Searches run off the window's thread."""

from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from act_app.window.tasks import Task
from act_core import Library


@dataclass(frozen=True)
class View:
    query: str = ""
    order: str = "added"
    descending: bool = False
    like: int | None = None  # list by similarity to this sound


class Listing(QObject):
    listed = Signal()
    opened = Signal(int)  # a listed sound to select

    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self.task = Task(self)
        self.view = View()
        self._library = library
        self._to_open: int | None = None
        self._open_first = False
        self.ids, self.total = self._search(self.view)

    def show(self, *, from_top: bool = False, **changes: Any) -> None:
        """List the sounds again, with these changes to the view. `from_top` selects the first."""
        self._open_first |= from_top
        view = replace(self.view, **changes)
        self.view = view
        self.task.cancel()
        self.task.start(lambda _: self._search(view), then=self._list)

    def reveal(self, sound: int) -> None:
        """Clear the search, and select this sound."""
        self._to_open = sound
        self.show(query="", like=None)

    def _search(self, view: View) -> tuple[list[int], int]:
        finder = self._library.finder
        ids = finder.ids(view.query, order=view.order, descending=view.descending, typing=True)
        if view.like is not None:
            ids = finder.like(view.like, among=ids)
        return ids, finder.count()

    def _list(self, found: tuple[list[int], int]) -> None:
        self.ids, self.total = found
        self.listed.emit()
        sound = self.ids[0] if self._open_first and self.ids else self._to_open
        self._open_first = False
        if sound in self.ids:
            self._to_open = None
            self.opened.emit(sound)

"""Which sounds the window lists, and in what order. Searches run off the window's thread."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from act_app.window.tasks import Task
from act_core import Library
from act_core.library.search.query import QueryError


@dataclass(frozen=True)
class View:
    query: str = ""
    order: str = "added"
    descending: bool = False
    like: int | None = None  # list by similarity to this sound


class _Found(NamedTuple):
    view: View
    ids: list[int]
    total: int
    query_error: str = ""
    not_compared: int = 0


class Listing(QObject):
    listed = Signal()
    selection_requested = Signal(int)  # a listed sound

    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self.task = Task(self)
        self.view = View()
        self.current: int | None = None  # the sound that the user is working on
        self._library = library
        self._to_select: int | None = None
        self._select_first = False
        self._found = self._search(self.view)

    @property
    def ids(self) -> list[int]:
        return self._found.ids

    @property
    def total(self) -> int:
        """The number of sounds in the library."""
        return self._found.total

    @property
    def query_error(self) -> str:
        """Why the query was refused, if it was."""
        return self._found.query_error

    @property
    def not_compared(self) -> int:
        """How many sounds a list by similarity leaves out, because another encoder made their embeddings."""
        return self._found.not_compared

    def show(self, *, from_top: bool = False, select: int | None = None, **changes: Any) -> None:
        """List the sounds again, with these changes to the view. `from_top` selects the first."""
        self._select_first |= from_top
        if select is not None:
            self._to_select = select
        view = replace(self.view, **changes)
        self.view = view
        self.task.cancel()
        self.task.start(lambda _: self._search(view), then=self._list)

    def _search(self, view: View) -> _Found:
        finder = self._library.finder
        try:
            ids = finder.ids(view.query, order=view.order, descending=view.descending, typing=True)
        except QueryError as error:
            return _Found(view, [], finder.count(), f"{error}.")
        if view.like is None:
            return _Found(view, ids, finder.count())
        left_out = set(finder.from_other_encoders(finder.encoder_of(view.like))).intersection(ids)
        return _Found(view, finder.like(view.like, among=ids), finder.count(), not_compared=len(left_out))

    def _list(self, found: _Found) -> None:
        if found.view == self._found.view and not self._select_first:
            self._keep_current(found.ids)
        self._found = found
        sound = found.ids[0] if self._select_first and found.ids else self._to_select
        self._select_first = False
        self._to_select = None
        self.listed.emit()
        if sound in found.ids:
            self.selection_requested.emit(sound)

    def _keep_current(self, ids: list[int]) -> None:
        """An edit can stop a sound from matching. It stays until the user moves on, or searches again."""
        sound = self.current
        if sound in self.ids and sound not in ids and self._library.finder.has(sound):
            ids.insert(self.ids.index(sound), sound)

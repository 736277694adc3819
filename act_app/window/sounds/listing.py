"""Which sounds the window lists, and in what order. Searches run off the window's thread."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from act_app.window.tasks import Task
from act_app.wording import no_match
from act_core import Library
from act_core.library.record import Record
from act_core.library.search.example import Example
from act_core.library.search.hits import Hits
from act_core.library.search.query import QueryError
from act_core.options import RELEVANCE


@dataclass(frozen=True)
class View:
    query: str = ""
    order: str = RELEVANCE
    descending: bool = False
    like: Example | None = None  # list by similarity to this sound


class _Found(NamedTuple):
    view: View
    hits: Hits
    total: int
    why_empty: str = ""


class Listing(QObject):
    listed = Signal()
    ranked = Signal()  # after `listed`, if a new query has put its best hit first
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
    def hits(self) -> Hits:
        return self._found.hits

    @property
    def ids(self) -> list[int]:
        return self.hits.ids

    @property
    def total(self) -> int:
        """The number of sounds in the library."""
        return self._found.total

    @property
    def why_empty(self) -> str:
        """With no sounds listed, why the query was refused or what to loosen."""
        return self._found.why_empty

    @property
    def has_reasons(self) -> bool:
        return self.hits.has_reasons

    def why(self, record: Record) -> str:
        """Why a listed sound matched."""
        return " · ".join(self.hits.reasons(record.id))

    @property
    def not_compared(self) -> int:
        """How many sounds a list by similarity leaves out, because another encoder made their embeddings."""
        return self.hits.not_compared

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
        if like := view.like:
            if like.sound is not None and finder.can_compare(like.sound):
                like = finder.example(like.sound)  # it may have been captioned again
            hits = finder.like(like)
            return _Found(
                view, hits, finder.count(), "" if hits.ids else "No sounds can be compared with it."
            )
        try:
            hits = finder.search(
                view.query, order=view.order, descending=view.descending, typing=True, loosely=True
            )
        except QueryError as error:
            return _Found(view, Hits(self._library.records, []), finder.count(), f"{error}.")
        if hits.ids:
            return _Found(view, hits, finder.count())
        return _Found(view, hits, finder.count(), no_match(finder.advice(view.query, typing=True)))

    def _list(self, found: _Found) -> None:
        ids = found.hits.ids
        is_new_query = found.view.query != self._found.view.query
        if found.view == self._found.view and not self._select_first:
            self._keep_current(ids)
        self._found = found
        sound = ids[0] if self._select_first and ids else self._to_select
        self._select_first = False
        self._to_select = None
        self.listed.emit()
        if sound in ids:
            self.selection_requested.emit(sound)
        elif ids and is_new_query and self.has_reasons and found.view.order == RELEVANCE:
            self.ranked.emit()

    def _keep_current(self, ids: list[int]) -> None:
        """An edit can stop a sound from matching. It stays until the user moves on, or searches again."""
        sound = self.current
        if sound in self.ids and sound not in ids and self._library.finder.has(sound):
            ids.insert(self.ids.index(sound), sound)

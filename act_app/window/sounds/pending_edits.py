"""Edits on their way to the library, in order. The window never waits for one, and none is dropped."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

from PySide6.QtCore import QEventLoop, QObject, QTimer, Signal

from act_app.error_log import explain
from act_app.window.tasks import Run, Task
from act_core import LibraryError
from act_core.errors import CaptionerError
from act_core.library.database import Database, LibraryBusy
from act_core.library.edits import Revision
from act_core.library.record import Record

WAIT_S = 0.03  # for another writer, on the window's thread
CLOSING_WAIT_S = 2
RETRY_MS = 500


@dataclass(frozen=True, eq=False)
class PendingEdit:
    store: Callable[[], Any]
    then: Callable[[Any], object]  # gets the result of `store`, on the window's thread
    is_long: bool  # if so, it is stored off the window's thread
    ids: Collection[int] = ()
    revision: Revision | None = None  # of those sounds, to be shown until it is stored
    text: str = ""  # for the user to copy, if it can never be stored


class PendingEdits(QObject):
    changed = Signal()  # an edit has to wait, or no longer does
    delayed = Signal()  # an edit has to wait, and none did before
    noticed = Signal(str)

    def __init__(self, database: Database, parent: QObject) -> None:
        super().__init__(parent)
        self.edits: list[PendingEdit] = []
        self._has_failed = False  # to store the first
        self._database = database
        self._task = Task(self)
        self._is_storing_long_edit = False
        self._settled = Event()  # clear while edits wait for their turn
        self._settled.set()
        self._retry = QTimer(self, singleShot=True, interval=RETRY_MS)
        self._retry.timeout.connect(self._store)

    def add(self, edit: PendingEdit) -> None:
        self.edits.append(edit)
        self._store()
        if edit in self.edits:
            self.changed.emit()

    def applied_to(self, record: Record) -> Record:
        """The record as it will be once every edit is stored."""
        for edit in self.edits:
            if edit.revision and record.id in edit.ids:
                with suppress(CaptionerError):  # an invalid edit is reported when it is stored
                    edits = edit.revision(record)
                    record = replace(record, edits=edits, uncertain=record.uncertain and not edits.reviewed)
        return record

    def wait(self, run: Run) -> None:
        """On a background thread: return once the edits are stored, or have met an error."""
        while not self._settled.wait(0.1):
            run.check()

    def flush(self) -> None:
        """Store all that can be stored before returning. The window is still painted meanwhile."""
        while self.edits:
            first = self.edits[0]
            self._store(CLOSING_WAIT_S)
            while self._is_storing_long_edit:
                loop = QEventLoop()
                self._task.busy_changed.connect(loop.quit)
                loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            if first in self.edits:
                return

    def discard(self) -> None:
        self.edits.clear()
        self._retry.stop()

    def _store(self, wait_s: float = WAIT_S) -> None:
        while self.edits and not self._is_storing_long_edit:
            edit = self.edits[0]
            if edit.is_long:
                self._start_long_edit(edit)
            elif not self._conclude(self._attempt(edit, wait_s)):
                break
        self._update_settled()

    def _attempt(self, edit: PendingEdit, wait_s: float | None) -> Any:
        """The result of storing the edit, or the exception that this raised."""
        try:
            with self._database.transaction(wait_s=wait_s):
                return edit.store()
        except Exception as error:
            return error

    def _start_long_edit(self, edit: PendingEdit) -> None:
        self._is_storing_long_edit = True
        self._task.start(lambda _: self._attempt(edit, None), then=self._end_long_edit)

    def _end_long_edit(self, outcome: Any) -> None:
        self._is_storing_long_edit = False
        if self._conclude(outcome):
            self._store()
        else:
            self._update_settled()

    def _conclude(self, outcome: Any) -> bool:
        """Act on the outcome of the first edit. False if it must be tried again."""
        if isinstance(outcome, LibraryError):
            if not isinstance(outcome, LibraryBusy) and not self._has_failed:
                self._has_failed = True
                self.noticed.emit(f"Your edit could not be stored yet, and will be tried again. {outcome}")
            self._retry.start()
            return False
        edit = self.edits.pop(0)
        self._has_failed = False
        if isinstance(outcome, Exception):  # the edit itself is at fault, and must not hold up the rest
            self.noticed.emit(explain(outcome))
            self.changed.emit()
        else:
            edit.then(outcome)
        return True

    def _update_settled(self) -> None:
        was_settled = self._settled.is_set()
        if self.edits and not self._has_failed:
            self._settled.clear()
            if was_settled:
                self.delayed.emit()
        elif not was_settled:
            self._settled.set()
            self.changed.emit()

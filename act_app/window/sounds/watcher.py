"""Notices other programs' changes to the library, and drives that are plugged in or unplugged."""

from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from act_app.window.tasks import Run, Task
from act_core import Library
from act_core.library.files import is_mounted
from act_core.library.record import State
from act_core.library.scanning import Scanner


class _Snapshot(NamedTuple):
    data_version: int  # SQLite changes it whenever another connection commits
    mounted: list[bool]  # for each of the library's folders


class LibraryWatcher(QObject):
    presence_changed = Signal()
    library_changed = Signal(int, int)  # the number of sounds, and of failures

    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self._task = Task(self)
        self._library = library
        self._last: _Snapshot | None = None

    def poll(self) -> None:
        if not self._task.busy:
            self._task.start(self._compare)

    def _compare(self, run: Run) -> None:
        library = self._library
        mounted = [is_mounted(folder) for folder in library.permissions.paths()]
        if self._drives_may_have_changed(mounted):
            scanner = Scanner(library.records, lambda _: run.check())
            if scanner.check_presence():
                run.tell(self.presence_changed.emit)
        snapshot = _Snapshot(library.database.value("PRAGMA data_version"), mounted)
        if snapshot != self._last:
            self._last = snapshot
            run.tell(self.library_changed.emit, library.finder.count(), library.finder.count(State.FAILED))

    def _drives_may_have_changed(self, mounted: list[bool]) -> bool:
        """A folder that was only just added does not count, since adding it checked its files."""
        if self._last is None:
            return True
        return len(mounted) == len(self._last.mounted) and mounted != self._last.mounted

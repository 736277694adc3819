"""Reads new files' own text and checksums, and updates suggested categories, off the window's thread."""

from PySide6.QtCore import QObject, QTimer, Signal

from act_app.window.tasks import Run, Task
from act_core import Library
from act_core.library.file_reader import read_files

DELAY_MS = 300  # so that a run of edits or results is followed up once


class BackgroundFiler(QObject):
    changed = Signal()

    def __init__(self, library: Library, parent: QObject) -> None:
        super().__init__(parent)
        self._library = library
        self.task = Task(self)
        self.checksums = Task(self)  # apart, since reading a long file would hold up the rest
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._start)
        self._must_read = True

    @property
    def busy(self) -> bool:
        return self.task.busy or self._timer.isActive()

    def schedule(self, *, read: bool = False) -> None:
        """`read` is for after a scan."""
        self._must_read |= read
        if not self._timer.isActive():
            self._timer.start()

    def _start(self) -> None:
        if self.task.busy:
            self._timer.start()
            return
        must_read, self._must_read = self._must_read, False

        def work(run: Run) -> bool:
            has_read = must_read and read_files(self._library.records, run.check)
            return self._library.categories.refresh(run.check) or has_read

        if not self.checksums.busy:
            self.checksums.start(lambda run: self._library.fixity.record_new(checkpoint=run.check))
        self.task.start(work, then=lambda has_changed: self.changed.emit() if has_changed else None)

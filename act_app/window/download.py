"""Fetch the larger model in the background."""

from PySide6.QtCore import QObject, Signal

from act_app.window.tasks import Run, Task


class ModelDownload(QObject):
    progressed = Signal()
    installed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.share = 0.0
        self.task = Task(self)
        self.task.busy_changed.connect(self.progressed)

    def start(self) -> None:
        if not self.task.busy:
            self.share = 0
            self.task.start(self._fetch, then=lambda _: self.installed.emit())

    def _fetch(self, run: Run) -> None:
        from act_core.store.import_efficientat import fetch_efficientat

        fetch_efficientat(lambda done, total: run.tell(self._advance, done / total))

    def _advance(self, share: float) -> None:
        self.share = share
        self.progressed.emit()

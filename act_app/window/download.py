"""Fetch a model in the background."""

from PySide6.QtCore import QObject, Signal

from act_app.window.tasks import Run, Task
from act_core.meaning.models import install_search_model
from act_core.model_store.catalogue import EFFICIENTAT, SEARCH_MODELS
from act_core.model_store.speakers import SPEAKERS


class ModelDownload(QObject):
    progressed = Signal()
    installed = Signal(str)  # the model's name

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.name = ""
        self.fraction = 0.0
        self.task = Task(self)
        self.task.busy_changed.connect(self.progressed)

    def start(self, name: str = EFFICIENTAT) -> None:
        if not (self.task.busy and name == self.name):
            self._set_progress(name, 0)
            self.task.start(lambda run: self._fetch(run, name), then=lambda _: self.installed.emit(name))

    def _fetch(self, run: Run, name: str) -> None:
        from act_core.model_store.import_efficientat import fetch_efficientat
        from act_core.model_store.import_speakers import fetch_speaker_model
        from act_core.model_store.whispers import find_whisper

        def progress(done: int, total: int) -> None:
            run.tell(self._set_progress, name, done / total if total else 0)

        if name == EFFICIENTAT:
            fetch_efficientat(progress)
        elif name == SPEAKERS:
            fetch_speaker_model(progress)
        elif name in SEARCH_MODELS:
            install_search_model(name, progress=progress)
        else:
            find_whisper(name, progress=progress)

    def _set_progress(self, name: str, fraction: float) -> None:
        self.name = name
        self.fraction = fraction
        self.progressed.emit()

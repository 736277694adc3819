"""Plays the selected sound, and keeps the position of the cursor."""

from PySide6.QtCore import QObject, Signal

from act_app.window.tasks import Task
from act_core.audio.devices.playback import play


class Player(QObject):
    moved = Signal(float)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.task = Task(self)
        self.position_s = 0.0
        self._path: str | None = None
        self._track: int | None = None
        self._region: tuple[float, float] | None = None

    def open(self, path: str | None, track: int | None = None) -> None:
        """With no `track`, it plays the one that is captioned by default."""
        self.task.cancel()
        self._path = path
        self._track = track
        self._move(0)

    def set_track(self, track: int) -> None:
        """Name the track that was chosen automatically, so that each playback need not look for it again."""
        self._track = track

    def set_region(self, region: tuple[float, float] | None) -> None:
        self._region = region

    def toggle(self) -> None:
        if self.task.busy:
            self.task.cancel()
        elif path := self._path:
            start_s = self.position_s
            track = self._track
            region_start_s, end_s = self._region or (0, None)
            self.task.start(
                lambda run: play(path, start_s, end_s, lambda time_s: run.tell(self._move, time_s), track),
                then=lambda _: self._move(region_start_s),
            )

    def seek(self, time_s: float) -> None:
        self._move(time_s)
        if self.task.busy:
            self.task.cancel()
            self.toggle()

    def _move(self, time_s: float) -> None:
        self.position_s = time_s
        self.moved.emit(time_s)

"""Plays the selected sound, and keeps the position of the cursor and the state of the controls."""

from dataclasses import replace
from threading import Event
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from act_app.window.tasks import Run, Task
from act_core.audio.devices.playback import Controls, Cue, play
from act_core.audio.devices.speaker import Speaker
from act_core.errors import DeviceError

RELEASE_MS = 60_000  # of silence, after which the loudspeaker is closed, and the default one is found again
HEAD_START_S = 0.04


class Player(QObject):
    moved = Signal(float)
    changed = Signal()  # the controls, the direction or auto-play

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.task = Task(self)
        self.position_s = 0.0
        self.controls = Controls()
        self.reverse = False
        self.auto_play = True
        self.duration_s: float | None = None  # as decoded, since a header may be wrong
        self._opened: tuple[str | None, int | None] = (None, None)
        self._path: str | None = None
        self._track: int | None = None
        self._channels = 1
        self._region: tuple[float, float] | None = None
        self._speaker = Speaker()
        self._speaker_failed = False  # the last time that it was tried
        self._idle = QTimer(self, singleShot=True, interval=RELEASE_MS)
        self._idle.timeout.connect(self.release_speaker)
        self.task.busy_changed.connect(lambda busy: self._idle.stop() if busy else self._idle.start())

    def open(self, path: str | None, track: int | None = None) -> None:
        """With no `track`, it plays the one that is captioned by default."""
        if (path, track) == self._opened:
            return
        self.task.cancel()
        self._opened = self._path, self._track = path, track
        self._channels = 1
        self._region = None
        self.duration_s = None
        self.adjust(solo=frozenset())
        self._move(0)

    def set_track(self, track: int, channels: int) -> None:
        """Name the track that was chosen automatically, so that each playback need not look for it again."""
        self._track = track
        self._channels = channels

    def set_region(self, region: tuple[float, float] | None) -> None:
        if region != self._region:
            self._region = region
            self.seek(self.position_s)

    def adjust(self, **changes: Any) -> None:
        """Change some fields of the controls. A sound that is playing follows them."""
        if (controls := replace(self.controls, **changes)) != self.controls:
            self.controls = controls
            self.changed.emit()

    def toggle_loop(self) -> None:
        self.adjust(loop=not self.controls.loop)

    def toggle_solo(self, channel: int) -> None:
        self.adjust(solo=self.controls.solo ^ {channel})

    def solo_next(self) -> None:
        """Solo each channel in turn, and then none."""
        channel = max(self.controls.solo, default=-1) + 1
        self.adjust(solo=frozenset({channel} if self._channels > max(1, channel) else ()))

    def toggle_reverse(self) -> None:
        self.reverse = not self.reverse
        self.changed.emit()
        self.seek(self.position_s)

    def toggle_auto_play(self) -> None:
        self.auto_play = not self.auto_play
        self.changed.emit()

    def toggle(self) -> None:
        if self.task.busy:
            self.task.cancel()
        else:
            self._start()

    def audition(self) -> None:
        """Play a sound or a take that the user has stepped to, if auto-play is on.

        It waits a moment for the sound to begin, which drawing would delay by holding the GIL.
        """
        if self.auto_play and self._path:
            self._start(is_automatic=True).wait(HEAD_START_S)

    def seek(self, time_s: float) -> None:
        self._move(time_s)
        if self.task.busy:
            self._start()

    def release_speaker(self) -> None:
        self._speaker.release()

    def _start(self, *, is_automatic: bool = False) -> Event:
        """Returns an event that is set once the sound is under way."""
        self.task.cancel()
        under_way = Event()
        if self._path is None:
            return under_way
        start_s, end_s = self._region or (0, self.duration_s if self.reverse else None)
        is_inside = start_s < self.position_s < (end_s or self.duration_s or float("inf"))
        from_s = self.position_s if is_inside else None
        cue = Cue(self._path, self._track, start_s, end_s, from_s, self.reverse)

        def work(run: Run) -> None:
            try:
                play(
                    cue,
                    self._speaker,
                    controls=lambda: self.controls,
                    position=lambda time_s: run.offer(self._move, time_s),
                    buffered=under_way.set,
                    stop=run.stop,
                )
                self._speaker_failed = False
            except DeviceError:
                is_repeat = is_automatic and self._speaker_failed  # say it once, and not at every step
                self._speaker_failed = True
                if not is_repeat:
                    raise
            finally:
                under_way.set()

        self._speaker.hold()
        self.task.start(work, then=lambda _: self._move(start_s))
        return under_way

    def _move(self, time_s: float) -> None:
        self.position_s = time_s
        self.moved.emit(time_s)

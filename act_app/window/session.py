"""The files that are open, and the work on them. Every widget of the Sounds page shows this."""

import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from act_app.edits import load_edit, save_edit
from act_app.settings import Settings
from act_app.sounds import Sound, State
from act_app.window.tasks import Run, Task
from act_app.window.worker import CaptionWorker, Job
from act_core.audio.discovery import find_recordings
from act_core.errors import CaptionerError
from act_core.exports import Result, save

SCAN_REPORT_S = 0.2


class Session(QObject):
    added = Signal(list)
    removed = Signal(list)
    changed = Signal(object)  # a Sound, or None for any number of them
    opened = Signal(object)  # the first Sound of a drop, which may have been open already
    region_captioned = Signal(object)  # Result
    progressed = Signal()
    noticed = Signal(str)

    def __init__(self, settings: Settings, parent: QObject) -> None:
        super().__init__(parent)
        self.sounds: dict[str, Sound] = {}
        self.unstored_edits: set[Sound] = set()
        self.scanner, self.worker = Task(self), CaptionWorker(settings, self)
        self._jobs: dict[Sound, Job] = {}
        self._region: Job | None = None
        self.batch_done, self.batch_fraction = 0, 0.0
        self.scanner.failed.connect(self.noticed)
        self.scanner.busy_changed.connect(self.progressed)
        self.worker.noticed.connect(self.noticed)
        self.worker.progressed.connect(self._progress)
        self.worker.finished.connect(self._finish)

    @property
    def batch_left(self) -> int:
        return len(self._jobs)

    def open(self, paths: Sequence[str]) -> None:
        self.scanner.start(lambda run: self._scan(run, paths))

    def caption(self, sounds: Iterable[Sound]) -> None:
        if not self._jobs:
            self.batch_done, self.batch_fraction = 0, 0
        jobs = {sound: Job(sound) for sound in sounds if sound not in self._jobs}
        for sound in jobs:
            sound.state, sound.progress = State.WAITING, 0
        self._jobs |= jobs
        self.worker.submit(list(jobs.values()))
        self._announce(None)

    def hurry(self, sound: Sound) -> None:
        if sound in self._jobs:
            self.worker.hurry(self._jobs[sound])

    def caption_region(self, sound: Sound, region: tuple[float, float] | None) -> None:
        """A region replaces the one before it. None only withdraws that."""
        if self._region:
            self._region.withdrawn = True
        self._region = region and Job(sound, region)
        if self._region:
            self.worker.submit([self._region])
            self.worker.hurry(self._region)

    def use(self, settings: Settings) -> None:
        """Load a model, and caption again whatever the last one did or had yet to do."""
        self.worker.load(settings)
        self._jobs.clear()
        self.caption(sound for sound in self.sounds.values() if sound.pending or sound.timeline)
        if self._region:
            self.caption_region(self._region.sound, self._region.region)

    def cancel(self) -> None:
        self.scanner.cancel()
        for sound, job in self._jobs.items():
            job.withdrawn = True
            sound.cancel()
        self._jobs.clear()
        self._announce(None)

    def remove(self, sounds: list[Sound]) -> None:
        """From the table only: the files and their edits stay."""
        for sound in sounds:
            del self.sounds[sound.path]
            if job := self._jobs.pop(sound, None):
                job.withdrawn = True
        self.removed.emit(sounds)
        self.progressed.emit()

    def edit(self, sound: Sound, caption: str) -> None:
        """An empty caption, or the model's own, ends the edit."""
        caption = " ".join(caption.split())
        edit = caption if caption and not (sound.timeline and caption == sound.timeline.caption) else None
        if edit != sound.edit:
            sound.edit = edit
            try:
                save_edit(sound.path, edit)
                self.unstored_edits.discard(sound)
            except CaptionerError as error:
                self.unstored_edits.add(sound)
                self.noticed.emit(str(error))
            self.changed.emit(sound)

    def save_csv(self, sounds: Sequence[Sound], path: Path) -> None:
        save((sound.result() for sound in sounds), "csv", path)
        self.unstored_edits.difference_update(sounds)

    def _scan(self, run: Run, paths: Sequence[str]) -> None:
        found: list[Sound] = []
        first, reported_at = True, time.monotonic()
        for given in map(os.path.abspath, paths):
            path = None
            for path in find_recordings([given]):
                run.check()
                found.append(Sound(path, load_edit(path)))
                if time.monotonic() - reported_at > SCAN_REPORT_S:
                    run.tell(self._add, found, first)
                    found, first, reported_at = [], False, time.monotonic()
            if path is None:
                run.tell(self.noticed.emit, f"{given}: there are no sounds in this folder")
        if found:
            run.tell(self._add, found, first)

    def _add(self, found: list[Sound], first: bool) -> None:
        if new := {sound.path: sound for sound in found if sound.path not in self.sounds}:
            self.sounds |= new
            self.added.emit(list(new.values()))
        sounds = [self.sounds[sound.path] for sound in found]
        self.caption(sound for sound in sounds if sound.state is not State.DONE)
        if first:
            self.opened.emit(sounds[0])

    def _progress(self, job: Job, fraction: float) -> None:
        if self._jobs.get(job.sound) is job:
            job.sound.state, job.sound.progress, self.batch_fraction = State.LISTENING, fraction, fraction
            self._announce(job.sound)

    def _finish(self, job: Job, result: Result) -> None:
        if job is self._region:
            self.region_captioned.emit(result)
        elif self._jobs.get(job.sound) is job:
            del self._jobs[job.sound]
            job.sound.finish(result)
            self.batch_done, self.batch_fraction = self.batch_done + 1, 0
            self._announce(job.sound)

    def _announce(self, sound: Sound | None) -> None:
        self.changed.emit(sound)
        self.progressed.emit()

"""Run the queue's jobs, each with its own settings. Urgent requests interrupt the job in progress.

A job that is stopped, by a pause or by the end of the process, resumes from its checkpoint.
"""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from queue import LifoQueue
from typing import TYPE_CHECKING

from act_core.errors import CaptionerError, LibraryError, unexpected
from act_core.library import transcripts
from act_core.library.batch import BatchProgress, FileInHand
from act_core.library.checkpoints import Checkpoints
from act_core.library.files import Stamp, digest_of, stamp_of
from act_core.library.jobs import Job, JobQueue, JobSettings, Owner
from act_core.library.record import Record
from act_core.library.records import Records
from act_core.options import Options
from act_core.runtime.checkpoint import Checkpoint
from act_core.speech import TAGGING_SHARE, WINDOW_S
from act_core.timeline import Failure, Result, Speech, Stage, Timeline

if TYPE_CHECKING:
    from act_core.captioner import Captioner

MAX_INTERRUPTED = 3  # each file that is interrupted holds its buffers
MAX_REREADS = 2  # of a file that changes while it is read. One that is being recorded may never stop.
STILL_CHANGING = (
    "it was still being written, so only a part was captioned. The next scan will caption it again"
)

log = logging.getLogger(__name__)


@dataclass(eq=False)
class RegionRequest:
    """A part of a sound to caption at once. The result is not stored."""

    sound: int
    start_s: float
    end_s: float
    settings: JobSettings
    withdrawn: bool = False


class RunObserver:
    """Receives a run's events, on the thread that runs it. Raising from any method stops the run."""

    def check(self) -> None:
        """Called often, as a chance to stop."""

    def batch_changed(self, batch: BatchProgress) -> None:
        """The waiting jobs were counted, one ended, or the time left was estimated again."""

    def sound_progressed(self, sound: int, share: float | None) -> None:
        """`share` is from 0 to 1, and None once the sound is no longer being worked on."""

    def job_ended(self, record: Record, batch: BatchProgress) -> None:
        """Its result or its failure has been stored."""

    def region_captioned(self, request: RegionRequest, result: Result) -> None:
        """Not called for a request that was withdrawn."""

    def settings_failed(self, settings: JobSettings, error: CaptionerError) -> None:
        """Their model or Whisper cannot be used. If this returns, their jobs stay waiting for their owner."""
        raise error


@dataclass(eq=False)
class _StartedJob:
    job: Job
    path: str
    stamp: Stamp | None  # from before the file was read
    withdrawn: bool = False
    # Only for a file that is captioned on its own:
    checkpoint: Checkpoint | None = None
    in_hand: FileInHand | None = None


class _Withdrawn(Exception):
    """The work in progress is no longer wanted."""


class _Stopped(Exception):
    """Carries an error from a progress callback through the captioner, so that no job is blamed for it."""

    def __init__(self, error: Exception) -> None:
        self.error = error


class JobRunner:
    """One thread calls `run`. Any may set `paused`, and call `prioritise`, `recount` and `withdraw`."""

    def __init__(self, queue: JobQueue, records: Records) -> None:
        self.unusable: set[JobSettings] = set()  # their jobs are skipped
        self._queue = queue
        self._records = records
        self._checkpoints = Checkpoints(records.database)
        self._is_paused = False
        self._asked_while_paused: set[int] = set()
        self._urgent = LifoQueue[int | RegionRequest]()
        self._started: set[_StartedJob] = set()
        self._interrupted = 0
        self._must_recount = False

    def run(
        self,
        load: Callable[[JobSettings], "Captioner"],
        observer: RunObserver,
        *,
        among: Collection[int] | None = None,
        current: JobSettings | None = None,
    ) -> BatchProgress:
        """Run jobs until none is waiting, or none of the sounds `among`.

        `load` gives the captioner for a job's settings, or raises `CaptionerError`. `current` replaces the
        settings of all its owner's jobs. A file's fault is stored with the file. A fault of the library,
        such as a full disk, is raised.
        """
        self._load = load
        self._observer = observer
        self._batch = BatchProgress()
        self._rereads = Counter[int]()
        while True:
            waiting = self._count(among, current)
            if not waiting and not self.has_urgent_work:
                return self._batch
            self._serve_urgent()
            self._run_jobs(self._claim_until_recount(waiting))

    @property
    def paused(self) -> bool:
        """A pause stops every job in progress. What is prioritised during it is still served."""
        return self._is_paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._asked_while_paused.clear()
        self._is_paused = paused

    @property
    def has_urgent_work(self) -> bool:
        return not self._urgent.empty()

    def prioritise(self, request: int | RegionRequest) -> None:
        """Put a sound's waiting job, or a region, before everything else."""
        if self.paused and isinstance(request, int):
            self._asked_while_paused.add(request)
        self._urgent.put(request)

    def recount(self) -> None:
        """Read the queue again before starting another job, because it has changed."""
        self._must_recount = True

    def withdraw(self, sounds: Collection[int] | None = None) -> None:
        """Stop work on these sounds, or on all. Their jobs stay as they are."""
        for started in self._started.copy():
            if sounds is None or started.job.sound in sounds:
                started.withdrawn = True

    def _count(self, among: Collection[int] | None, current: JobSettings | None) -> list[int]:
        """Read the queue, and update the batch's totals. Gives the sounds whose jobs can run."""
        self._must_recount = False
        if current:
            self._queue.update_owned(current)
        groups = {} if self.paused else self._queue.waiting(among)
        waiting = []
        for settings, ids in groups.items():
            if settings not in self.unusable:
                waiting += ids
        self._checkpoints.discard_unwanted()
        self._batch.expect(len(waiting), self._queue.bytes_of(waiting))
        self._observer.batch_changed(self._batch)
        return waiting

    def _claim_until_recount(self, sounds: list[int]) -> Iterator[Job]:
        jobs = self._queue.claim_each(sounds)
        while not (self._must_recount or self.paused) and (job := next(jobs, None)):
            yield job

    def _serve_urgent(self) -> None:
        while self._interrupted < MAX_INTERRUPTED and self.has_urgent_work:
            request = self._urgent.get()
            self._interrupted += 1
            try:
                if isinstance(request, RegionRequest):
                    self._caption_region(request)
                elif not self._is_started(request) and (job := self._queue.claim(request)):
                    self._run_jobs([job])
            finally:
                self._interrupted -= 1

    def _is_started(self, sound: int) -> bool:
        return any(started.job.sound == sound for started in self._started)

    def _run_jobs(self, jobs: Iterable[Job]) -> None:
        for (settings, options), alike in groupby(jobs, key=self._how_to_run):
            if settings in self.unusable:
                continue
            with closing(self._caption(alike, settings, options)) as records:
                for record, file in records:
                    self._batch.count(record, file.recalled_share if file else 0)
                    self._observer.job_ended(record, self._batch)
                    self._observer.batch_changed(self._batch)
                    self._serve_urgent()

    def _how_to_run(self, job: Job) -> tuple[JobSettings, Options]:
        transcript = self._records.stages.provenance(job.sound).get(Stage.SPEECH)
        options = transcripts.options_to_run(job.settings, transcript)
        # A sound keeps the track that was chosen for it, until a job names another.
        return job.settings, replace(options, track=options.track or self._records[job.sound].track)

    def _caption(
        self, jobs: Iterable[Job], settings: JobSettings, options: Options
    ) -> Generator[tuple[Record, FileInHand | None], None, None]:
        """Caption jobs that share their settings, giving each record once it is stored."""
        by_path: dict[str, _StartedJob] = {}
        reading: set[_StartedJob] = set()  # not those that are only being prefetched

        def paths() -> Iterator[str]:
            for job in jobs:
                path = self._records[job.sound].path
                if path not in by_path:
                    by_path[path] = _StartedJob(job, path, stamp_of(path))
                    yield path

        def progress(path: str, done_s: float, total_s: float | None) -> None:
            reading.add(by_path[path])
            self._started.add(by_path[path])
            share = min(1, done_s / total_s) if total_s else 0
            if total_s:
                self._estimate(by_path[path], share, total_s, options)
            self._report(by_path[path], share)

        def checkpoint_of(path: str) -> Checkpoint:
            started = by_path[path]
            started.checkpoint = self._checkpoints.of(started.job.sound)
            return started.checkpoint

        def known_speech(path: str) -> tuple[Speech, ...]:
            return self._records.stages.speech(by_path[path].job.sound)

        def release(started: _StartedJob) -> None:
            del by_path[started.path]
            reading.discard(started)
            self._started.discard(started)
            self._observer.sound_progressed(started.job.sound, None)

        try:
            captioner = self._load(settings)
            results = captioner.caption_each(
                paths(), options, progress, known_speech=known_speech, checkpoint_of=checkpoint_of
            )
            with closing(results):
                for result in results:
                    started = by_path[result.path or ""]
                    has_ended = self._store(started, result, captioner)
                    release(started)
                    if has_ended:
                        self._checkpoints.discard(started.job.sound)
                        yield self._records[started.job.sound], started.in_hand
        except _Withdrawn:
            self.recount()
        except _Stopped as stopped:
            raise stopped.error from None
        except LibraryError:
            raise
        except CaptionerError as error:  # a model or a Whisper that cannot be loaded
            self._observer.settings_failed(settings, error)
            self.unusable.add(settings)
            self.recount()
        except Exception as error:  # a bug must not end the batch, nor be met again for ever
            if not reading:
                raise
            log.error("unexpected error", exc_info=error)
            self.recount()
            for started in reading:
                self._queue.fail(started.job, f"{started.path}: {unexpected(error)}")
                yield self._records[started.job.sound], started.in_hand
        finally:
            for started in list(reading):
                release(started)

    def _estimate(self, started: _StartedJob, share: float, duration_s: float, options: Options) -> None:
        started.in_hand = started.in_hand or FileInHand(started.stamp.size if started.stamp else 0)
        recalled = started.checkpoint.recalled if started.checkpoint else 0
        # Tagging is many times as quick as Whisper, and Whisper's first window waits for it to load.
        is_typical = not options.speech or (share - TAGGING_SHARE) * duration_s > WINDOW_S
        started.in_hand.advance(share, duration_s, recalled=recalled, is_typical=is_typical)
        self._batch.estimate(started.in_hand)
        with _passed_through():
            self._observer.batch_changed(self._batch)

    def _report(self, started: _StartedJob, share: float) -> None:
        """Also the chance to withdraw the job, or to put something more urgent before it."""
        if started.withdrawn or (self.paused and started.job.sound not in self._asked_while_paused):
            raise _Withdrawn
        with _passed_through():
            self._observer.check()
            self._observer.sound_progressed(started.job.sound, share)
            self._serve_urgent()

    def _store(self, started: _StartedJob, result: Result, captioner: "Captioner") -> bool:
        """Whether the job has ended. It has not if its settings changed meanwhile, or it must run again."""
        job = started.job
        digest = None
        if isinstance(result, Timeline):
            digest = digest_of(started.path, partial(self._report, started, 1))
        has_changed = stamp_of(started.path) != started.stamp
        if has_changed and self._rereads[job.sound] < MAX_REREADS:
            self._rereads[job.sound] += 1
            return False
        if isinstance(result, Failure):
            self._queue.fail(job, result.error)
            return self._queue.job_of(job.sound) in (job, None)
        if has_changed:
            digest = None  # with the stamp from before it was read, the next scan sees a changed file
            result = replace(result, warnings=(*result.warnings, STILL_CHANGING))
        with self._records.database.transaction():
            current = self._queue.job_of(job.sound)
            if current != job:
                return current is None  # if so, another process finished it first
            renewal = self._renewal(job, result, digest, captioner)
            self._records.store(job.sound, result, digest)
            if started.stamp:
                self._records.update(job.sound, **started.stamp._asdict())
            if renewal:
                self._queue.add([job.sound], renewal, replacing=tuple(Owner))
            else:
                self._queue.finish(job)
        return renewal is None

    def _renewal(
        self, job: Job, timeline: Timeline, digest: bytes | None, captioner: "Captioner"
    ) -> JobSettings | None:
        """The settings for a second run, if this one relied on the transcript of other audio.

        Whether the audio has changed is known only once it has been decoded.
        """
        transcript = self._records.stages.provenance(job.sound).get(Stage.SPEECH)
        if not transcript or Stage.SPEECH in timeline.provenance:
            return None
        if not self._records.is_outdated_by(job.sound, timeline, digest):
            return None
        options = transcripts.options_to_renew(job.settings.options, transcript)
        if options == job.settings.options:
            return job.settings
        return replace(job.settings, owner=Owner.LIBRARY, model=captioner.choice, options=options)

    def _caption_region(self, request: RegionRequest) -> None:
        def progress(*_: object) -> None:
            if request.withdrawn:
                raise _Withdrawn
            with _passed_through():
                self._observer.check()
                self._serve_urgent()

        path = self._records[request.sound].path
        options = request.settings.options
        result: Result
        try:
            progress()
            result = self._load(request.settings).caption(
                path,
                start_s=request.start_s,
                end_s=request.end_s,
                track=self._records[request.sound].track,
                beam_size=options.beam_size,
                style=options.style,
                progress=progress,
            )
        except _Withdrawn:
            return
        except _Stopped as stopped:
            raise stopped.error from None
        except CaptionerError as error:
            result = Failure(path, str(error))
        self._observer.region_captioned(request, result)


@contextmanager
def _passed_through() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise _Stopped(error) from error

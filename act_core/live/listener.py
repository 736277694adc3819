"""The live loop. It runs until it is stopped, reopens a device that is lost, and reports every problem."""

import time
from threading import Event

from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.captioner import Captioner
from act_core.errors import AudioError, DeviceError
from act_core.live.alerts.learner import HomeLearner
from act_core.live.alerts.scorer import AlertScorer
from act_core.live.alerts.settings import AlertSettings
from act_core.live.alerts.words import WordAlerts
from act_core.live.captioner import LiveCaptioner
from act_core.live.events import InputLost, InputRestored, Problem, ProblemKind, Report, Status
from act_core.live.inputs import LiveInput
from act_core.live.scheduler import LiveScheduler
from act_core.live.speech_thread import SpeechThread
from act_core.options import Options
from act_core.runtime.threads import on_one_core
from act_core.timeline import STEP_S

STALL_S = 2.0  # an unplugged device often just stops delivering
RETRY_S = 2.0
SLEEP_S = 5  # if the clock jumps this far ahead of the audio, the computer slept
MUTED_AFTER_S = 3
GATED_MUTED_AFTER_S = 30  # a microphone that has delivered sound may only have a noise gate
BEHIND_SHOWN_S = 5

STALLED = Problem(ProblemKind.INPUT_STALLED, "No sound is arriving from the input.")
SLEPT = Problem(ProblemKind.COMPUTER_SLEPT, "The computer was asleep.")
FALLING_BEHIND = Problem(
    ProblemKind.FALLING_BEHIND,
    "This computer is not keeping up. Alerts come first, so some captions and words are skipped.",
)


class Listener:
    """`report` is called from several threads. Any may set `alert_settings` or reload the taught sounds."""

    def __init__(
        self, captioner: Captioner, options: Options, alert_settings: AlertSettings, report: Report
    ) -> None:
        self.alert_settings = alert_settings
        self._pipeline = captioner.pipeline
        self._options = options
        self._report = report
        self._scorer = AlertScorer.for_captioner(captioner)
        self._word_alerts = WordAlerts(lambda: self.alert_settings, report)
        self._speech: SpeechThread | None = None
        self._learner = HomeLearner(self._scorer, lambda: self.alert_settings, report)
        self._input_is_lost = False

    @property
    def speech_failed(self) -> bool:
        return self._speech is not None and not self._speech.works

    def reload_taught_sounds(self) -> None:
        """Also the answers to alerts. It returns at once."""
        self._learner.reload()

    @on_one_core()
    def run(self, live_input: LiveInput, stop: Event) -> None:
        self.reload_taught_sounds()
        if self._options.speech:
            device = self._pipeline.executor.placement.device
            self._speech = SpeechThread(self._options, device, self._word_alerts)
        try:
            if live_input.is_device:
                self._listen_to_device(live_input, stop)
            else:
                self._listen_to_recording(live_input, stop)
        finally:
            self._learner.stop()
            if self._speech:
                self._speech.finish()
            self._learner.wait()

    def _listen_to_recording(self, live_input: LiveInput, stop: Event) -> None:
        # Unlike a device, a file or a pipe can wait until everything is loaded.
        while self._speech and not self._speech.ready and not stop.is_set():
            stop.wait(0.05)
        self._learner.wait()
        with live_input.open() as ring:
            problem = self._listen(live_input, ring, stop)
        if problem:
            raise AudioError(problem.message)

    def _listen_to_device(self, live_input: LiveInput, stop: Event) -> None:
        while not stop.is_set():
            try:
                with live_input.open() as ring:
                    problem = self._listen(live_input, ring, stop)
                    if problem:
                        self._report_loss(problem)  # before closing the device, which can hang
                if problem:
                    stop.wait(RETRY_S / 4)
            except DeviceError as error:
                self._report_loss(Problem(ProblemKind.INPUT_FAILED, str(error)))
                stop.wait(RETRY_S)

    def _report_loss(self, problem: Problem, ring: RingBuffer | None = None) -> None:
        self._report(Status(ring, problem))
        if not self._input_is_lost:
            self._input_is_lost = True
            self._report(InputLost(problem))

    def _listen(self, live_input: LiveInput, ring: RingBuffer, stop: Event) -> Problem | None:
        """Process one open input until it ends or is stopped, or return the problem that interrupts it."""
        speech = self._speech
        captioner = LiveCaptioner(self._pipeline, self._options)
        scheduler = LiveScheduler(ring, self._scorer, captioner, self._report)
        self._word_alerts.restart()
        if speech:
            speech.follow(ring)

        problem = None
        overflows = 0
        sleep_detector = _SleepDetector(ring)
        while not (stop.is_set() or ring.ended or ring.failure or problem):
            if live_input.is_device and sleep_detector.has_slept():
                problem = SLEPT
            elif scheduler.next_step_in_s > 0:
                stop.wait(max(0.01, scheduler.next_step_in_s))
                problem = self._check_for_stall(live_input, ring)
            else:
                if self._input_is_lost:
                    self._input_is_lost = False
                    self._report(InputRestored())
                captioner.omits_speech = speech is not None and speech.works
                scheduler.step(self.alert_settings)
                if not (speech and speech.works and speech.problem):  # a backlog waits for the words too
                    ring.wanted_s = scheduler.processed_s + 2 * STEP_S
                if ring.overflows > overflows:
                    overflows = ring.overflows
                    scheduler.last_behind_s = ring.now_s
                impairment = self._current_problem(live_input, ring, scheduler)
                self._report(Status(ring, impairment, scheduler.tags, captioner.current))

        if ring.written:  # the sound just before a stop is processed too
            scheduler.step(self.alert_settings, last=True)
        while ring.ended and scheduler.processed_s < ring.now_s:
            scheduler.step(self.alert_settings, last=True)
        if ring.failure and not problem:
            return Problem(ProblemKind.INPUT_FAILED, ring.failure)
        return problem

    def _check_for_stall(self, live_input: LiveInput, ring: RingBuffer) -> Problem | None:
        """A stalled device has to be opened again. A pipe is waited for."""
        if time.monotonic() - ring.written_at <= STALL_S:
            return None
        if live_input.is_device:
            return STALLED
        self._report_loss(STALLED, ring)
        return None

    def _current_problem(
        self, live_input: LiveInput, ring: RingBuffer, scheduler: LiveScheduler
    ) -> Problem | None:
        """The most serious of the problems that do not interrupt listening."""
        muted_after_s = GATED_MUTED_AFTER_S if ring.last_nonzero_s else MUTED_AFTER_S
        if live_input.muted_advice and ring.now_s - ring.last_nonzero_s > muted_after_s:
            return Problem(ProblemKind.INPUT_MUTED, live_input.muted_advice)
        if ring.now_s - scheduler.last_behind_s < BEHIND_SHOWN_S:
            return FALLING_BEHIND
        if self._speech is None:
            return None
        kind = ProblemKind.SPEECH_IMPAIRED if self._speech.ready else ProblemKind.SPEECH_LOADING
        message = self._speech.problem
        return Problem(kind, message) if message else None


class _SleepDetector:
    """While the computer sleeps, the wall clock runs on and the audio does not."""

    def __init__(self, ring: RingBuffer) -> None:
        self._ring = ring
        self._clock_lead_s = time.time() - ring.now_s

    def has_slept(self) -> bool:
        """Since the last call."""
        previous_lead_s = self._clock_lead_s
        self._clock_lead_s = time.time() - self._ring.now_s
        return self._clock_lead_s - previous_lead_s > SLEEP_S

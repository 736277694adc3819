"""Listen until told to stop. A source that is lost is opened again, and whatever goes wrong is reported."""

import time
from functools import partial
from threading import Event, Thread

from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.captioner import Captioner
from act_core.errors import AudioError, CaptionerError, DeviceError
from act_core.live.alerts.teaching import learn
from act_core.live.captioner import LiveCaptioner
from act_core.live.events import LISTENING_AGAIN, NOT_LISTENING, Line, Report, Status
from act_core.live.alerts.scorer import AlertScorer
from act_core.live.sources import Source
from act_core.live.speech_thread import SpeechThread
from act_core.live.alerts.taught import taught_sounds
from act_core.live.scheduler import LiveScheduler
from act_core.live.alerts.settings import AlertSettings
from act_core.live.alerts.words import WordAlerts
from act_core.model_store.catalogue import BUILTIN
from act_core.options import Options
from act_core.pipeline import Pipeline
from act_core.runtime.threads import lower_priority, on_one_core

STALLED_S = 2.0  # an unplugged device often just stops delivering
RETRY_S = 2.0
ASLEEP_S = 5
ZEROS_S, GATED_ZEROS_S = 3, 30  # a microphone that has worked may only have a noise gate
STRUGGLE_SHOWN_S = 5
STRUGGLING = "This computer is not keeping up. Alerts come first, so some captions and words are skipped."
STALLED = "The sound has stopped arriving."


class Listener:
    """`report` is called from several threads. Any may set `watch`, or call `recall`."""

    def __init__(self, captioner: Captioner, options: Options, watch: AlertSettings, report: Report) -> None:
        self._pipeline, self._options, self.watch, self._report = captioner.pipeline, options, watch, report
        self._sentry = AlertScorer(captioner.pipeline if captioner.name == BUILTIN else _builtin(captioner))
        self._speech: SpeechThread | None = None
        self._learner: Thread | None = None
        self._words = WordAlerts(lambda: self.watch, report)

    @property
    def failed(self) -> bool:
        return bool(self._speech and not self._speech.works)

    def recall(self) -> None:
        """Take up the taught sounds, on a thread of its own, since that takes a second for each."""
        self._learner = Thread(target=self._learn, args=[self._learner], name="act-learn", daemon=True)
        self._learner.start()

    @on_one_core()
    def run(self, source: Source, stop: Event) -> None:
        self.recall()
        if self._options.speech:
            self._speech = SpeechThread(self._options, self._pipeline.executor.placement.device, self._words)
        try:
            if source.is_device:
                self._keep_listening(source, stop)
            else:
                self._listen_once(source, stop)
        finally:
            if self._speech:
                self._speech.finish()
            if self._learner:
                self._learner.join()

    def _listen_once(self, source: Source, stop: Event) -> None:
        """A recording can wait until everything is loaded."""
        while self._speech and not self._speech.ready and not stop.wait(0.05):
            pass
        if self._learner:
            self._learner.join()
        with source.open() as ring:
            problem = self._follow(source, ring, stop)
        if problem:
            raise AudioError(problem)

    def _keep_listening(self, source: Source, stop: Event) -> None:
        lost = False
        while not stop.is_set():
            try:
                with source.open() as ring:
                    if problem := self._follow(source, ring, stop, again=lost):
                        # Before closing it, which can hang.
                        lost = self._lose(problem, told=lost and not ring.written)
                stop.wait(0 if problem is None else RETRY_S / 4)
            except DeviceError as error:
                lost = self._lose(str(error), told=lost)
                stop.wait(RETRY_S)

    def _lose(self, problem: str, *, told: bool) -> bool:
        self._report(Status(None, problem))
        if not told:
            self._report(Line("notice", f"{NOT_LISTENING}. {problem}"))
        return True

    def _follow(self, source: Source, ring: RingBuffer, stop: Event, *, again: bool = False) -> str | None:
        """Until it is stopped or the sound ends, or else until the problem that it gives."""
        speech, narrator = self._speech, LiveCaptioner(self._pipeline, self._options)
        noticed = partial(speech.notice, ring) if speech else lambda _: None
        turns, overflows, problem = LiveScheduler(ring, self._sentry, narrator, self._report, noticed), 0, None
        self._words.restart()
        last_opened = time.time() - ring.now_s  # it jumps when the wall clock goes on without the sound
        if speech:
            speech.follow(ring)
        while not (stop.is_set() or ring.ended or (problem := ring.failure)):
            missed_s = (opened := time.time() - ring.now_s) - last_opened
            last_opened = opened
            if source.is_device and missed_s > ASLEEP_S:
                problem = "The computer slept."
                break
            if turns.due_in_s <= 0:
                if again:
                    again = False
                    self._report(Line("notice", LISTENING_AGAIN))
                narrator.leaves_out_speech = bool(speech and speech.works)
                turns.take(self.watch)
                if overflows < (overflows := ring.overflows):
                    turns.struggled_s = ring.now_s
                self._report(Status(ring, self._trouble(source, ring, turns), turns.tags))
            elif (problem := self._wait(source, ring, turns, stop)) is not None:
                break
        if ring.written:  # the audio before a stop still gets its turn
            turns.take(self.watch, last=True)
        while ring.ended and turns.heard_s < ring.now_s:
            turns.take(self.watch, last=True)
        return problem or ring.failure

    def _wait(self, source: Source, ring: RingBuffer, turns: LiveScheduler, stop: Event) -> str | None:
        stop.wait(max(0.01, turns.due_in_s))
        if time.monotonic() - ring.written_at > STALLED_S:
            if source.is_device:
                return STALLED
            self._report(Status(ring, STALLED))
        return None

    def _trouble(self, source: Source, ring: RingBuffer, turns: LiveScheduler) -> str | None:
        if ring.now_s - turns.struggled_s < STRUGGLE_SHOWN_S:
            return STRUGGLING
        deaf = source.if_only_zeros and ring.now_s - ring.sounded_s > (
            GATED_ZEROS_S if ring.sounded_s else ZEROS_S
        )
        return source.if_only_zeros if deaf else self._speech.problem if self._speech else None

    @on_one_core()
    def _learn(self, earlier: Thread | None) -> None:
        if earlier:
            earlier.join()
        lower_priority()
        heads = {}
        sounds, problems = taught_sounds()
        for sound in sounds:
            try:
                heads[sound.name] = learn(sound.takes(), self._sentry)
            except CaptionerError as error:
                problems.append(str(error))
        self._sentry.taught = heads
        for problem in problems:
            self._report(Line("notice", f"A taught sound will not alert: {problem}"))


def _builtin(captioner: Captioner) -> Pipeline:
    return Captioner(BUILTIN, device=captioner.placement.device).pipeline

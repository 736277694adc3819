"""Live listening as fast as it can run, timed by the audio and not by the clock."""

from collections.abc import Iterable, Iterator

from act_core import Captioner
from act_core.audio.acoustics import RATE_HZ
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.stream import Samples
from act_core.live.alerts.detector import AlertDetector
from act_core.live.alerts.keys import AlertKey
from act_core.live.alerts.scorer import AlertScorer, ScoredWindow
from act_core.live.alerts.settings import AlertSettings
from act_core.live.alerts.words import WordAlerts
from act_core.live.captioner import LiveCaptioner
from act_core.live.events import Line
from act_core.live.scheduler import LiveScheduler
from act_core.live.speech_thread import load_transcriber
from act_core.live.transcriber import LiveTranscriber
from act_core.options import Options
from act_core.runtime.threads import on_one_core
from act_core.timeline import STEP_S
from benchmarks.live.streams import ALL_SOUNDS

BLOCK_SAMPLES = RATE_HZ // 25


class Simulation:
    def __init__(
        self,
        *,
        speech_model: str | None = None,
        alerts: AlertSettings = ALL_SOUNDS,
    ) -> None:
        captioner = Captioner("builtin")
        options = Options(speech=bool(speech_model), speech_model=speech_model)
        self.ring = RingBuffer(RATE_HZ, 1)
        self.lines: list[Line] = []
        self._alerts = alerts
        self._transcriber = None
        if speech_model:
            word_alerts = WordAlerts(lambda: alerts, self.lines.append)
            self._transcriber = LiveTranscriber(load_transcriber(options, "cpu"), self.ring, word_alerts)
        scorer = AlertScorer.for_captioner(captioner)
        live_captioner = LiveCaptioner(captioner.pipeline, options)
        self._scheduler = LiveScheduler(self.ring, scorer, live_captioner, self.lines.append)

    @on_one_core()
    def play(self, waves: Iterable[Samples]) -> None:
        for wave in waves:
            for start in range(0, len(wave), BLOCK_SAMPLES):
                self.ring.write(wave[start : start + BLOCK_SAMPLES, None])
                while self._scheduler.next_step_in_s <= 0:
                    self._scheduler.step(self._alerts)
                    if self._transcriber:
                        self._transcriber.step()


def score_stream(
    waves: Iterable[Samples], scorer: AlertScorer, *, from_s: float = 0
) -> Iterator[ScoredWindow]:
    """The windows that live listening would score, of those that end after `from_s`."""
    ring = RingBuffer(RATE_HZ, 1)
    step = int(from_s / STEP_S) + 1
    for wave in waves:
        for start in range(0, len(wave), RATE_HZ):
            ring.write(wave[start : start + RATE_HZ, None])
            while step * STEP_S <= ring.now_s:
                yield scorer.score(ring, step * STEP_S)
                step += 1


def detect(windows: Iterable[ScoredWindow], alerts: AlertSettings) -> list[tuple[AlertKey, float]]:
    """The key and the time of each alert that these windows raise."""
    detector = AlertDetector()
    lines = (line for window in windows for line in detector.update(window, alerts))
    return [(line.alert, line.start) for line in lines if line.alert]

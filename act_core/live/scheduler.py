"""One source's turns, by the audio's own clock: alerts first, and captions if there is time."""

from collections.abc import Callable

import numpy as np

from act_core.audio.devices.ring_buffer import RING_S, RingBuffer
from act_core.live.captioner import LiveCaptioner
from act_core.live.events import Line
from act_core.live.alerts.scorer import WINDOW_S, Alerting, Glance, AlertScorer
from act_core.live.alerts.settings import AlertSettings
from act_core.speech.gate import SPEECH_THRESHOLD, speech_classes
from act_core.tagging.scores import ClassScores
from act_core.timeline import STEP_S, Tag

BEHIND_S = 3 * STEP_S
STALE_S = RING_S / 3
TAGS_SHOWN = 8


class LiveScheduler:
    def __init__(
        self,
        ring: RingBuffer,
        sentry: AlertScorer,
        narrator: LiveCaptioner,
        report: Callable[[Line], None],
        speech_heard: Callable[[float], None],
    ) -> None:
        self._ring, self._sentry, self._narrator = ring, sentry, narrator
        self._report, self._speech_heard, self._alerting = report, speech_heard, Alerting()
        self._classes = sentry.pipeline.ontology
        self._spoken, self._scores = speech_classes(self._classes), np.zeros(len(self._classes), np.float32)
        self.heard_s = 0.0
        self.struggled_s = -np.inf  # when it last fell behind

    @property
    def due_in_s(self) -> float:
        return self.heard_s + STEP_S - self._ring.now_s - 1e-6

    @property
    def tags(self) -> tuple[Tag, ...]:
        """Smoothed, so that they can be read."""
        return ClassScores(self._classes.ids, self._scores).best_tags(self._classes, TAGS_SHOWN)

    def take(self, watch: AlertSettings, *, last: bool = False) -> None:
        """When it is behind, glances stop overlapping, so that all of the sound is still heard for alerts."""
        now_s = self._ring.now_s
        if (lost_s := now_s - self.heard_s - STALE_S) > 0:
            self._report(
                Line("notice", f"{lost_s:.0f} s of sound were skipped to keep up", self.heard_s, now_s)
            )
            self.heard_s += lost_s
        behind = now_s - self.heard_s > BEHIND_S
        self.struggled_s = now_s if behind else self.struggled_s
        self.heard_s = min(now_s, self.heard_s + (WINDOW_S if behind or last else STEP_S))
        glance = self._sentry.glance(self._ring, self.heard_s)
        for alert in self._alerting.weigh(glance, watch):
            self._report(alert)
        self._attend(glance)
        caught_up = self._ring.now_s - self.heard_s < BEHIND_S
        if caught_up and (line := self._narrator.follow(self._ring, glance, last=last)):
            self._report(line)

    def _attend(self, glance: Glance) -> None:
        self._scores += 0.4 * (glance.hearing.scores.vector - self._scores)
        if glance.hearing.scores.max(self._spoken) >= SPEECH_THRESHOLD:
            self._speech_heard(glance.end_s)

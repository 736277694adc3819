"""The work done for each step of one input: alerts first, and captions if there is time."""

import math
from collections.abc import Callable

import numpy as np

from act_core.audio.devices.ring_buffer import RING_S, RingBuffer
from act_core.live.alerts.detector import AlertDetector
from act_core.live.alerts.scorer import AlertScorer
from act_core.live.alerts.settings import AlertSettings
from act_core.live.captioner import LiveCaptioner
from act_core.live.events import Line
from act_core.tagging.alert_head import WINDOW_S
from act_core.tagging.scores import ClassScores
from act_core.timeline import STEP_S, Tag

BEHIND_S = 3 * STEP_S  # with this much sound waiting, captions are skipped
MAX_BACKLOG_S = RING_S / 3  # sound older than this is skipped altogether
TAGS_SHOWN = 8
TAG_SMOOTHING = 0.4  # the newest window's share of the scores that are shown


class LiveScheduler:
    """Times are those of the audio, not of the clock."""

    def __init__(
        self,
        ring: RingBuffer,
        scorer: AlertScorer,
        captioner: LiveCaptioner,
        report: Callable[[Line], None],
    ) -> None:
        self._ring = ring
        self._scorer = scorer
        self._captioner = captioner
        self._report = report
        self._detector = AlertDetector()
        self._smoothed_scores = np.zeros(len(scorer.taggers.class_ids), np.float32)
        self.processed_s = 0.0
        self.last_behind_s = -math.inf

    @property
    def next_step_in_s(self) -> float:
        """Zero or less when a step is due."""
        return self.processed_s + STEP_S - self._ring.now_s - 1e-6

    @property
    def tags(self) -> tuple[Tag, ...]:
        """The top tags, smoothed over time so that they can be read."""
        scores = ClassScores(self._scorer.taggers.class_ids, self._smoothed_scores)
        return scores.best_tags(self._scorer.ontology, TAGS_SHOWN)

    def step(self, settings: AlertSettings, *, last: bool = False) -> None:
        self._advance(last=last)
        window = self._scorer.score(self._ring, self.processed_s)
        for alert in self._detector.update(window, settings):
            self._report(alert)

        self._smoothed_scores += TAG_SMOOTHING * (window.scores.vector - self._smoothed_scores)

        self._captioner.follow(self._ring, window)
        if self._ring.now_s - self.processed_s < BEHIND_S:
            caption = self._captioner.write(self._ring, last=last)
            if caption:
                self._report(caption)

    def _advance(self, *, last: bool) -> None:
        """Choose where the next window ends. To catch up, windows stop overlapping before any is skipped."""
        now_s = self._ring.now_s
        skipped_s = now_s - self.processed_s - MAX_BACKLOG_S
        if skipped_s > 0:
            text = f"{skipped_s:.0f} s of sound were skipped to keep up"
            self._report(Line("notice", text, self.processed_s, now_s))
            self.processed_s += skipped_s
        is_behind = now_s - self.processed_s > BEHIND_S
        if is_behind:
            self.last_behind_s = now_s
        hop_s = WINDOW_S if is_behind or last else STEP_S
        self.processed_s = min(now_s, self.processed_s + hop_s)

"""Decide from one input's successive windows when a sound raises an alert."""

import math
from collections import defaultdict
from dataclasses import dataclass

from act_core.live.alerts.keys import AlertKey
from act_core.live.alerts.kinds import Sensitivity
from act_core.live.alerts.scorer import ScoredWindow
from act_core.live.alerts.settings import AlertSettings
from act_core.live.events import Line

# Evidence is a decaying sum of logits, so a clear sound alerts at once, and a doubtful one if it lasts.
EVIDENCE_DECAY = 0.75
EVIDENCE_THRESHOLD = 2.0
MAX_EVIDENCE = 2 * EVIDENCE_THRESHOLD
SENSITIVITY_BIAS: dict[Sensitivity, float] = {"low": -1.5, "normal": 0.0, "high": 1.5}
NEW_EVENT_GAP_S = 8  # a sound that comes back after this long alerts again
REMINDER_S = 60  # a sound that goes on alerts this often


@dataclass
class _SoundState:
    evidence: float = 0
    detected_s: float = -math.inf
    alerted_s: float = -math.inf


class AlertDetector:
    def __init__(self) -> None:
        self._states = defaultdict[AlertKey, _SoundState](_SoundState)

    def update(self, window: ScoredWindow, settings: AlertSettings) -> list[Line]:
        """Add the next window's evidence, and return the alerts that it raises."""
        now_s = window.end_s
        alerts = []
        for key, sensitivity in settings.active().items():
            state = self._states[key]
            logit = window.alert_logits.get(key, -math.inf)
            evidence = EVIDENCE_DECAY * state.evidence + logit + SENSITIVITY_BIAS[sensitivity]
            state.evidence = min(max(0, evidence), MAX_EVIDENCE)
            if evidence < EVIDENCE_THRESHOLD:
                continue
            is_new_event = now_s - state.detected_s >= NEW_EVENT_GAP_S
            state.detected_s = now_s
            if is_new_event or now_s - state.alerted_s >= REMINDER_S:
                state.alerted_s = now_s
                alerts.append(Line("alert", key.display_name, now_s, now_s, alert=key))
        return alerts

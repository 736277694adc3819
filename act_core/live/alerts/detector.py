"""Decide from one input's successive windows when a sound raises an alert."""

import math
from collections import defaultdict
from dataclasses import dataclass

from act_core.live.alerts.chirps import ChirpCounter
from act_core.live.alerts.keys import LOW_BATTERY, AlertKey
from act_core.live.alerts.masking import MaskingMeter
from act_core.live.alerts.scorer import ScoredWindow
from act_core.live.alerts.settings import AlertSettings
from act_core.live.events import Line
from act_core.tagging.alert_kinds import AlertKind, Sensitivity

# Evidence is a decaying sum of logits, so a clear sound alerts at once, and a doubtful one if it lasts.
EVIDENCE_DECAY = 0.75
EVIDENCE_THRESHOLD = 2.0
MAX_EVIDENCE = 2 * EVIDENCE_THRESHOLD
SENSITIVITY_BIAS: dict[Sensitivity, float] = {"low": -1.5, "normal": 0.0, "high": 1.5}
WRONG_CORRECTION = -5  # the sound is surely one that was called wrong. No urgent alert is corrected so far.
WRONG_PAUSE_S = 3  # after which it has ended


@dataclass
class _SoundState:
    evidence: float = 0
    began_s: float = -math.inf
    heard_s: float = -math.inf
    alerted_s: float = -math.inf
    wrong_s: float = -math.inf


class AlertDetector:
    def __init__(self) -> None:
        self._states = defaultdict[AlertKey, _SoundState](_SoundState)
        self._chirps = ChirpCounter()
        self._masking = MaskingMeter()

    def update(self, window: ScoredWindow, settings: AlertSettings) -> list[Line]:
        """Add the next window's evidence, and return the alerts that it raises."""
        now_s = window.end_s
        margins = dict(window.margins)
        if self._chirps.completes_series(window.chirp, now_s):
            margins[LOW_BATTERY] = math.inf
        masking = self._masking.update(window.scores)
        alerts = []
        for key, sensitivity in settings.active().items():
            state = self._states[key]
            bias = SENSITIVITY_BIAS[sensitivity]
            logit = window.logit(key) + masking.bias(key) + bias
            is_matched = margins.get(key, -math.inf) + bias > 0
            correction = window.corrections.get(key, 0)
            evidence = EVIDENCE_DECAY * state.evidence + logit + correction
            state.evidence = min(max(0, evidence), MAX_EVIDENCE)
            if (is_matched or logit > 0) and _was_called_wrong(state, correction, now_s):
                state.evidence = 0
            elif (is_matched or evidence >= EVIDENCE_THRESHOLD) and _is_due(state, key.kind, now_s):
                alerts.append(Line("alert", key.display_name, now_s, now_s, alert=key))
        return alerts


def _was_called_wrong(state: _SoundState, correction: float, now_s: float) -> bool:
    """An answer teaches only how a sound begins, so the verdict holds for as long as the sound goes on."""
    is_wrong = correction <= WRONG_CORRECTION or now_s - state.wrong_s < WRONG_PAUSE_S
    if is_wrong:
        state.wrong_s = now_s
    return is_wrong


def _is_due(state: _SoundState, kind: AlertKind, now_s: float) -> bool:
    """Note that the sound is heard now, and say whether that calls for an alert."""
    if now_s - state.heard_s >= kind.pause_s:
        state.began_s = now_s
        state.alerted_s = -math.inf
    state.heard_s = now_s
    if now_s - state.began_s < kind.lasts_s or now_s - state.alerted_s < kind.reminder_s:
        return False
    state.alerted_s = now_s
    return True

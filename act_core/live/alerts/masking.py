"""Music and talk weaken the evidence for most sounds and imitate a few, so they move the thresholds."""

from collections import deque
from typing import NamedTuple

import numpy as np

from act_core import class_ids as ids
from act_core.live.alerts.keys import AlertKey, Trigger
from act_core.live.alerts.scorer import kinds_of
from act_core.tagging.alert_kinds import BIASES
from act_core.tagging.scores import ClassScores

# They are judged over several windows, because the sound that is listened for lowers their scores.
MEMORY_WINDOWS = 9
FULL_SCORE = 0.5


class Masking(NamedTuple):
    """How surely each has been going on, from 0 to 1."""

    music: float
    speech: float

    def bias(self, key: AlertKey) -> float:
        """What to add to the alert's logit, which already has its bias for a quiet room."""
        if key.trigger is not Trigger.BUILTIN_SOUND or key.name not in BIASES:
            return 0
        quiet, music, speech = BIASES[key.name]
        return (self.music * (music - quiet) + self.speech * (speech - quiet)) / max(1, sum(self))


class MaskingMeter:
    def __init__(self) -> None:
        self._scores = deque[list[float]](maxlen=MEMORY_WINDOWS)

    def update(self, scores: ClassScores) -> Masking:
        """Take the next window's scores."""
        self._scores.append([scores.max(kinds_of(class_id)) for class_id in (ids.MUSIC, ids.SPEECH)])
        means = np.sum(self._scores, axis=0) / MEMORY_WINDOWS
        return Masking(*np.minimum(1, means / FULL_SCORE).tolist())

"""Speech given to the wrong speaker: python -m benchmarks.speakers SPEECH_FOLDER."""

import numpy as np
from scipy.optimize import linear_sum_assignment

FRAME_S = 0.01
COLLAR_S = 0.25


def confusion(truth, found):
    times = np.arange(0, max(turn.end for turn in truth), FRAME_S)
    true, given = _activity(truth, times), _activity(found, times)
    scored = true.sum(0) == 1
    for turn in truth:
        scored &= (np.abs(times - turn.start) > COLLAR_S) & (np.abs(times - turn.end) > COLLAR_S)
    shared = true[:, scored] @ given[:, scored].T
    right = shared[linear_sum_assignment(shared, maximize=True)].sum()
    return (shared.sum() - right) * FRAME_S, shared.sum() * FRAME_S, scored.sum() * FRAME_S


def _activity(turns, times):
    speakers = sorted({turn.speaker for turn in turns})
    active = np.zeros((len(speakers), len(times)))
    for turn in turns:
        active[speakers.index(turn.speaker), (turn.start <= times) & (times < turn.end)] = 1
    return active

"""Dry or echoing, from how fast short sounds die away."""

import math

import numpy as np

from act_core import class_ids as ids
from act_core.attributes.excerpt import FRAME_S, Excerpt, quantile
from act_core.attributes.hits import LONGEST_HIT_S, Hit
from act_core.audio.stream import Samples

# A decay is timed between two levels below its peak.
DRY_FROM_DB, DRY_TO_DB = 6, 36
DRY_S = 0.13
ECHO_FROM_DB, ECHO_TO_DB = 10, 25
ECHO_S = 0.2  # a reverberation time of 0.8 s
FLOOR_MARGIN_DB = 5

# A bell or an explosion dies away slowly wherever it is. These do so only in a room that echoes.
DAMPED = (ids.SPEECH, ids.DOG, ids.KNOCK, ids.CLAPPING, ids.COUGH, ids.WALK)
DAMPED_SCORE = 0.3


def space(excerpt: Excerpt, hits: list[Hit]) -> str | None:
    if not hits:
        return None
    level_db = excerpt.level_db
    tails = [level_db[hit.peak :] - level_db[hit.peak] for hit in hits]
    # A long sound that stops at once was more likely cut off.
    if max(len(hit.body) for hit in hits) * FRAME_S <= LONGEST_HIT_S:
        decays_s = _decays_s(tails, DRY_FROM_DB, DRY_TO_DB)
        if 2 * sum(decay_s <= DRY_S for decay_s in decays_s) > len(decays_s):
            return "dry"
    above_noise = quantile(level_db, 0.02) < -ECHO_TO_DB - FLOOR_MARGIN_DB
    if above_noise and excerpt.score_of(*DAMPED) >= DAMPED_SCORE:
        fastest_s = min(_decays_s(tails, ECHO_FROM_DB, ECHO_TO_DB), default=math.inf)
        if ECHO_S <= fastest_s < math.inf:
            return "echoing"
    return None


def _decays_s(tails: list[Samples], from_db: float, to_db: float) -> list[float]:
    """How long each tail takes from one level to the other. One that never gets there takes for ever."""
    decays_s = []
    for tail_db in tails:
        below = np.flatnonzero(tail_db < -to_db)
        if len(below):
            decays_s.append(float(below[0] - np.flatnonzero(tail_db[: below[0]] >= -from_db)[-1]) * FRAME_S)
        else:
            decays_s.append(math.inf)
    return decays_s

"""The broad shape of a sound: in level over time, in frequency, and between left and right."""

from statistics import median

import numpy as np

from act_core.attributes.excerpt import BAND_HZ, FRAME_S, RUMBLE_HZ, Excerpt, mean_level_db
from act_core.audio.loudness import TICK_S

AUDIBLE_DB = -45
MIN_DURATION_S = 1.5  # a shorter sound has no course to speak of
PARTS = 6
TREND_DB = 9  # from the first part to the last
SETBACK_DB = 2  # against the trend
STEADY_DB = 5
STEADY_FRAMES = 15

LOW_HZ = 400
HIGH_HZ = 2_000
PITCH_SHARE = 0.88  # of the power

PASS_DB = 3  # towards each side
PASS_RANGE_DB = 20
MIN_PASS_TICKS = 5
FULL_SIDE_DB = 15


def level_course(excerpt: Excerpt) -> str | None:
    audible = np.flatnonzero(excerpt.level_db > AUDIBLE_DB)
    level_db = excerpt.level_db[audible[0] : audible[-1] + 1]
    if len(level_db) * FRAME_S < MIN_DURATION_S:
        return None
    parts_db = mean_level_db(level_db, len(level_db) // PARTS)
    moments_db = mean_level_db(level_db, STEADY_FRAMES)[1:-1]  # a fade at either end does not count
    if np.ptp(moments_db) < STEADY_DB and np.ptp(parts_db) < STEADY_DB / 2 + 1:
        return "steady"
    for course, ascending_db in (("rising", parts_db), ("fading", parts_db[::-1])):
        steps_db = np.diff(ascending_db)
        # One large step is a sound that starts or stops.
        is_gradual = steps_db.sum() - steps_db.max() >= max(TREND_DB * 2 / 3, steps_db.max())
        if steps_db.sum() >= TREND_DB and steps_db.min() > -SETBACK_DB and is_gradual:
            return course
    return None


def pitch_range(excerpt: Excerpt) -> str | None:
    power = excerpt.bands.sum(0)
    # The ear is far less keen in the bass, so a little treble is enough to make a sound something else.
    heard = power * BAND_HZ**2 / (BAND_HZ**2 + RUMBLE_HZ**2)
    if heard[BAND_HZ < LOW_HZ].sum() > PITCH_SHARE * heard.sum():
        return "low"
    return "high" if heard[BAND_HZ > HIGH_HZ].sum() > PITCH_SHARE * heard.sum() else None


def movement(excerpt: Excerpt) -> str | None:
    level_db = mean_level_db(excerpt.level_db, round(TICK_S / FRAME_S))[: len(excerpt.balance_db)]
    loud = np.flatnonzero(level_db > level_db.max(initial=-np.inf) - PASS_RANGE_DB)
    if len(loud) < MIN_PASS_TICKS:
        return None
    balance_db = excerpt.balance_db[loud].clip(-FULL_SIDE_DB, FULL_SIDE_DB)
    first, *_, last = (median(quarter.tolist()) for quarter in np.array_split(balance_db, 4))
    if first * last > 0 or min(abs(first), abs(last)) < PASS_DB:
        return None
    # Two sounds, one on each side, leave the middle empty.
    in_middle = np.abs(balance_db - (first + last) / 2) < abs(last - first) / 3
    if (
        in_middle.sum() >= max(2, 0.1 * len(loud))
        and np.sign(last) * np.corrcoef(loud, balance_db)[0, 1] > 0.85
    ):
        return "left to right" if last > 0 else "right to left"
    return None

"""Separate short sounds, such as knocks, barks and steps: how many there are, and how fast they come."""

import math
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from act_core.attributes.excerpt import FRAME_S, WINDOW_S, Excerpt, quantile
from act_core.attributes.names import COUNT, MAX_COUNT, PACE, REPETITION, Attributes
from act_core.audio.stream import Samples

# A hit is clear if it is this near the loudest, with a dip this deep on each side.
CLEAR_RANGE_DB = 14
CLEAR_DIP_DB = 11
# A count is sure only if laxer rules find no more.
POSSIBLE_RANGE_DB = 20
POSSIBLE_DIP_DB = 7
MIN_GAP_S = 0.07  # nearer peaks are heard as one sound

BODY_DB = 10  # a hit lasts while it is this near its peak
LONGEST_HIT_S = 1.0
ABOVE_FLOOR_DB = 14

# Hits that fail these are more likely the parts of one sound, such as a rustle or a roll of thunder.
ALIKE = 0.78  # the cosine between two hits' spectra
LENGTH_RATIO = 2  # to the usual length
MIN_PAIR_GAP_S = 0.18  # heel and toe are one step
MIN_QUIET_SHARE = 0.25  # of the time from one hit to the next

MOST = 0.75
FAST_S = 0.33  # between hits
SLOW_S = 0.75
MIN_HITS_FOR_PACE = 3


class Hit(NamedTuple):
    peak: int
    body: range  # of frames


def find_hits(excerpt: Excerpt) -> list[Hit]:
    level_db = excerpt.level_db.tolist()
    return [Hit(peak, _body(level_db, peak)) for peak in _find_peaks(excerpt, CLEAR_RANGE_DB, CLEAR_DIP_DB)]


def describe_hits(excerpt: Excerpt, hits: list[Hit]) -> Attributes:
    """The count, repetition and pace, if `hits` are short sounds of one kind."""
    if not hits or max(len(hit.body) for hit in hits) * FRAME_S > LONGEST_HIT_S:
        return {}
    if len(hits) == 2 and (hits[1].peak - hits[0].peak) * FRAME_S < MIN_PAIR_GAP_S:
        return {}
    is_alike = _are_alike(excerpt, hits)
    is_apart = np.array([_are_apart(excerpt.level_db, *pair) for pair in pairwise(hits)], bool)
    possible = _find_peaks(excerpt, POSSIBLE_RANGE_DB, POSSIBLE_DIP_DB)
    attributes: dict[str, float | str] = {}
    if is_alike.all() and is_apart.all() and len(possible) == len(hits) <= MAX_COUNT:
        attributes = {COUNT: len(hits), REPETITION: "single" if len(hits) == 1 else "repeated"}
    if len(hits) >= MIN_HITS_FOR_PACE and min(is_alike.mean(), is_apart.mean()) >= MOST:
        attributes[REPETITION] = "repeated"
        if (pace := _pace([hit.peak for hit in hits])) and pace == _pace(possible):
            attributes[PACE] = pace
    return attributes


def _find_peaks(excerpt: Excerpt, range_db: float, dip_db: float) -> list[int]:
    level_db = excerpt.level_db
    # Only a longer excerpt shows what lies between sounds: a short one may be a hit from end to end.
    floor_db = quantile(level_db, 0.1) if excerpt.duration_s > LONGEST_HIT_S else -math.inf
    if floor_db > -ABOVE_FLOOR_DB:
        return []
    peaks: list[int] = []
    for peak in _tops([floor_db, *level_db.tolist(), floor_db], dip_db):
        if level_db[peak - 1] < max(-range_db, floor_db + dip_db):
            continue
        if peaks and (peak - 1 - peaks[-1]) * FRAME_S < MIN_GAP_S:
            peaks[-1] = max(peaks[-1], peak - 1, key=level_db.__getitem__)
        else:
            peaks.append(peak - 1)
    return peaks


def _tops(level_db: list[float], dip_db: float) -> list[int]:
    """The highest frame between each two dips."""
    peaks = []
    is_rising, extreme = False, 0
    for frame, level in enumerate(level_db):
        if (level > level_db[extreme]) == is_rising:
            extreme = frame
        elif abs(level - level_db[extreme]) >= dip_db:
            if is_rising:
                peaks.append(extreme)
            is_rising, extreme = not is_rising, frame
    return peaks


def _body(level_db: list[float], peak: int) -> range:
    lowest_db = level_db[peak] - BODY_DB
    start = stop = peak
    while start and level_db[start - 1] >= lowest_db:
        start -= 1
    while stop < len(level_db) and level_db[stop] >= lowest_db:
        stop += 1
    return range(start, stop)


def _are_apart(level_db: Samples, hit: Hit, following: Hit) -> bool:
    quiet_db = min(level_db[hit.peak], level_db[following.peak]) - BODY_DB
    return bool(np.mean(level_db[hit.peak : following.peak] < quiet_db) >= MIN_QUIET_SHARE)


def _are_alike(excerpt: Excerpt, hits: list[Hit]) -> NDArray[np.bool_]:
    """Whether each hit has the spectrum and the length of the typical one."""
    if len(hits) == 1:
        return np.array([True])
    spectra = np.sqrt([excerpt.bands[hit.body.start : hit.body.stop].sum(0) for hit in hits])
    spectra /= np.linalg.norm(spectra, axis=1, keepdims=True)
    cosines = spectra @ spectra.T
    lengths = np.array([len(hit.body) for hit in hits]) + WINDOW_S / FRAME_S
    octaves = np.abs(np.log2(lengths / median_low(lengths)))
    are_alike: NDArray[np.bool_] = (cosines[cosines.sum(1).argmax()] >= ALIKE) & (2**octaves <= LENGTH_RATIO)
    return are_alike


def _pace(peaks: list[int]) -> str | None:
    if len(peaks) < MIN_HITS_FOR_PACE:
        return None
    gaps_s = np.diff(peaks) * FRAME_S
    if np.mean(gaps_s <= FAST_S) >= MOST:
        return "fast"
    return "slow" if np.mean(gaps_s >= SLOW_S) >= MOST else None

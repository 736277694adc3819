"""Tell an alarm's low battery from other chirps and clinks: it comes again, the same, like clockwork."""

import math
from collections import deque
from itertools import combinations
from typing import NamedTuple

from act_core.live.alerts.patterns import Match

PERIODS_S = (15, 75)
PERIOD_TOLERANCE = 0.015
SAME_CHIRP_S = 0.5  # several windows report each chirp
SAME_PITCH_HZ = 100
SAME_LEVEL_DB = 4


class _Chirp(NamedTuple):
    time_s: float
    pitch_hz: float
    level_db: float
    margin_db: float


class ChirpCounter:
    def __init__(self) -> None:
        self._chirps = deque[_Chirp]()

    def completes_series(self, match: Match, now_s: float) -> bool:
        """Take the next window's match, and say whether it is the third chirp of its kind."""
        chirp = _Chirp(now_s - match.began_s_ago, match.pitch_hz, match.level_db, match.margin_db)
        if chirp.margin_db <= 0:
            return False
        if self._chirps and chirp.time_s - self._chirps[-1].time_s < SAME_CHIRP_S:
            if chirp.margin_db < self._chirps[-1].margin_db:
                return False
            self._chirps.pop()  # a window that matches only its edge gets its pitch and level wrong
        while self._chirps and chirp.time_s - self._chirps[0].time_s > 3 * PERIODS_S[1]:
            self._chirps.popleft()
        times_s = [earlier.time_s for earlier in self._chirps if _are_alike(earlier, chirp)]
        self._chirps.append(chirp)
        # Few of the earlier ones may be passed over, or any busy kitchen would hold a series by chance.
        return any(_are_evenly_spaced(*pair, chirp.time_s) for pair in combinations(times_s[-3:], 2))


def _are_alike(one: _Chirp, other: _Chirp) -> bool:
    has_pitch = abs(one.pitch_hz - other.pitch_hz) <= SAME_PITCH_HZ
    return has_pitch and abs(one.level_db - other.level_db) <= SAME_LEVEL_DB


def _are_evenly_spaced(first_s: float, second_s: float, third_s: float) -> bool:
    """One gap may be twice the other, where a chirp was drowned."""
    period_s, longer_s = sorted([second_s - first_s, third_s - second_s])
    is_even = any(math.isclose(longer_s, count * period_s, rel_tol=PERIOD_TOLERANCE) for count in (1, 2))
    return is_even and PERIODS_S[0] <= period_s <= PERIODS_S[1]

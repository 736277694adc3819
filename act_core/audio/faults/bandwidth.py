"""A spectrum that ends in a cliff far below half the sample rate, as after a telephone line or upsampling."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from statistics import median

import numpy as np
from numpy.typing import NDArray

from act_core.audio.faults.check import AUDIBLE_POWER, Second, stretches
from act_core.audio.spectrum import rfft
from act_core.audio.stream import Samples
from act_core.timeline import TechnicalNote

FFT_SIZE = 1_024
FRAMES_EACH_SECOND = 6
PASSAGE_S = 10  # whose mean spectrum is judged
LOWEST_HZ = 2_500  # a lower cliff is more likely the sound's own
HIGHEST_SHARE = 0.55  # of half the sample rate
CLIFF_DB = 20
CLIFF_WIDTH = 0.12  # on each side, as a share of its frequency
LEAST_BACKGROUND_DB = -60  # in a bin, where rounding to 16 bits leaves -77
LEAST_FALL_DB, GENTLE_FALL_DB = 2, 10  # in each third of an octave above the cliff
STEADY_DB = 3.5  # between the quartiles of the frames' levels there
TONAL_DB = 18  # over the median of the octave below the cliff

_WINDOW = np.kaiser(FFT_SIZE, 12).astype(np.float32)
_SMOOTHING = np.full(5, 1 / 5)
_SHARES_BELOW = (0.5, 0.6, 0.7, 0.8, 1 - CLIFF_WIDTH)  # of the cliff's frequency
_SHARES_ABOVE = (1 + CLIFF_WIDTH, 1.4, 1.75)


class Bandwidth:
    def __init__(self, rate_hz: int) -> None:
        self._rate_hz = rate_hz
        self._seconds = 0
        self._frames: list[Samples] = []  # of each of the passage's audible seconds
        self._cliffs_hz: list[float] = []  # of each passage, or 0

    def add(self, second: Second) -> None:
        wave = second.samples[second.loudest]
        if max(second.powers) > AUDIBLE_POWER and len(wave) >= FFT_SIZE:
            frames = wave[: len(wave) // FFT_SIZE * FFT_SIZE].reshape(-1, FFT_SIZE)
            self._frames.append(frames[:: max(1, len(frames) // FRAMES_EACH_SECOND)] * _WINDOW)
        self._seconds += 1
        if self._seconds % PASSAGE_S == 0:
            self._cliffs_hz.append(self._find_cliff_hz())
            self._frames = []

    def notes(self) -> Iterator[TechnicalNote]:
        rest_s = self._seconds % PASSAGE_S
        is_own_passage = rest_s > PASSAGE_S / 2 or not self._cliffs_hz
        last_hz = self._find_cliff_hz() if is_own_passage else self._cliffs_hz[-1]
        passages_hz = [*self._cliffs_hz, last_hz]
        cliffs_hz = [passages_hz[second // PASSAGE_S] for second in range(self._seconds)]
        for start, end in stretches(cliffs_hz, gap_s=2 * PASSAGE_S):
            kilohertz = median(filter(None, cliffs_hz[start:end])) / 1000
            text = f"Low bandwidth: about {kilohertz:.2g} kHz of a possible {self._rate_hz / 2000:.3g} kHz"
            yield TechnicalNote(start, end, "low bandwidth", text)

    def _find_cliff_hz(self) -> float:
        bins_below, bins_above = _candidates(self._rate_hz)
        if not self._frames or not bins_below.size:
            return 0
        powers = np.abs(rfft(np.concatenate(self._frames))) ** 2 + 1e-12
        bounds = pairwise([0, *accumulate(map(len, self._frames))])
        seconds_db = 10 * np.log10([powers[start:end].sum(0) / (end - start) for start, end in bounds])
        level_db = np.convolve(seconds_db.mean(0), _SMOOTHING, "same")[:-2]  # the last two lack neighbours
        highest_above_db = np.maximum.accumulate(level_db[::-1])[::-1]
        # The lowest of several levels below, since a tone has a cliff on both sides.
        below_db = level_db[bins_below].min(0)
        above_db = highest_above_db[bins_above]
        drops_db = below_db - above_db[0]
        best = drops_db.argmax()
        # A tone that glides, such as a siren, also fills the mean spectrum up to a cliff.
        under, over = (powers[:, bins[0, best] : bins[-1, best]] for bins in (bins_below, bins_above))
        if _is_background(over, above_db[:, best]) and _is_tonal(under):
            drops_db[bins_below[-1] < bins_above[0, best]] = 0  # a filter may yet cut the background off
            best = drops_db.argmax()
        if drops_db[best] < CLIFF_DB:
            return 0
        edge = np.flatnonzero(highest_above_db > below_db[best] - CLIFF_DB / 2)[-1]
        return float(edge * self._rate_hz / FFT_SIZE)


@lru_cache(maxsize=16)
def _candidates(rate_hz: int) -> tuple[NDArray[np.int_], NDArray[np.int_]]:
    """For each bin at which a cliff may lie, the bins below and above it that are compared."""
    bins = np.arange(round(LOWEST_HZ * FFT_SIZE / rate_hz), round(HIGHEST_SHARE * FFT_SIZE / 2))
    return np.outer(_SHARES_BELOW, bins).astype(int), np.outer(_SHARES_ABOVE, bins).astype(int)


def _is_background(powers: Samples, levels_db: NDArray[np.float64]) -> bool:
    """Whether a steady sound slopes gently on above a cliff, given [frames, bins] and three levels there.

    A filter leaves a steep skirt or a flat floor instead, and what leaks through it comes and goes.
    """
    is_gentle = all(LEAST_FALL_DB < fall_db < GENTLE_FALL_DB for fall_db in -np.diff(levels_db))
    if levels_db[0] < LEAST_BACKGROUND_DB or not is_gentle:
        return False
    quiet_db, loud_db = 10 * np.log10(np.quantile(powers.mean(1), [0.25, 0.75]))
    return bool(loud_db - quiet_db < STEADY_DB)


def _is_tonal(powers: Samples) -> bool:
    """Whether most of [frames, bins] have a peak that stands out."""
    ordered = np.sort(powers)
    return bool(np.mean(ordered[:, -1] > 10 ** (TONAL_DB / 10) * ordered[:, ordered.shape[1] // 2]) > 0.5)

"""A spectrum that ends in a cliff far below half the sample rate, as after a telephone line or upsampling."""

from collections.abc import Iterator

import numpy as np

from act_core.audio.faults.check import AUDIBLE_POWER, Second, stretches
from act_core.audio.spectrum import rfft
from act_core.timeline import TechnicalNote

FFT_SIZE = 1_024
FRAMES_EACH_SECOND = 6
PASSAGE_S = 10  # whose mean spectrum is judged
LOWEST_HZ = 2_500  # a lower cliff is more likely the sound's own
HIGHEST_SHARE = 0.55  # of half the sample rate
CLIFF_DB = 20
CLIFF_WIDTH = 0.12  # on each side, as a share of its frequency

_WINDOW = np.kaiser(FFT_SIZE, 12).astype(np.float32)


class Bandwidth:
    def __init__(self, rate_hz: int) -> None:
        self._rate_hz = rate_hz
        self._seconds = 0
        self._spectra_db: list[np.ndarray] = []  # of the passage's audible seconds
        self._cliffs_hz: list[float] = []  # of each passage, or 0

    def add(self, second: Second) -> None:
        wave = second.samples[second.powers.argmax()]
        if second.powers.max() > AUDIBLE_POWER and len(wave) >= FFT_SIZE:
            frames = wave[: len(wave) // FFT_SIZE * FFT_SIZE].reshape(-1, FFT_SIZE)
            frames = frames[:: max(1, len(frames) // FRAMES_EACH_SECOND)]
            self._spectra_db.append(10 * np.log10((np.abs(rfft(frames * _WINDOW)) ** 2).mean(0) + 1e-12))
        self._seconds += 1
        if self._seconds % PASSAGE_S == 0:
            self._cliffs_hz.append(self._find_cliff_hz())
            self._spectra_db = []

    def notes(self) -> Iterator[TechnicalNote]:
        rest_s = self._seconds % PASSAGE_S
        is_own_passage = rest_s > PASSAGE_S / 2 or not self._cliffs_hz
        last_hz = self._find_cliff_hz() if is_own_passage else self._cliffs_hz[-1]
        cliffs_hz = np.repeat([*self._cliffs_hz, last_hz], PASSAGE_S)[: self._seconds]
        for start, end in stretches(cliffs_hz, gap_s=2 * PASSAGE_S):
            found_hz = cliffs_hz[start:end]
            kilohertz = np.median(found_hz[found_hz > 0]) / 1000
            text = f"Low bandwidth: about {kilohertz:.2g} kHz of a possible {self._rate_hz / 2000:.3g} kHz"
            yield TechnicalNote(start, end, "low bandwidth", text)

    def _find_cliff_hz(self) -> float:
        if not self._spectra_db:
            return 0
        level_db = np.convolve(np.mean(self._spectra_db, axis=0), np.full(5, 1 / 5), "valid")
        bin_hz = self._rate_hz / FFT_SIZE
        bins = np.arange(round(LOWEST_HZ / bin_hz), round(HIGHEST_SHARE * FFT_SIZE / 2))
        highest_above_db = np.maximum.accumulate(level_db[::-1])[::-1]
        # The lowest of several levels below, since a tone has a cliff on both sides.
        below_db = level_db[np.outer([0.5, 0.6, 0.7, 0.8, 1 - CLIFF_WIDTH], bins).astype(int) - 2].min(0)
        drops_db = below_db - highest_above_db[(bins * (1 + CLIFF_WIDTH)).astype(int) - 2]
        if not len(bins) or drops_db.max() < CLIFF_DB:
            return 0
        best = drops_db.argmax()
        edge = np.flatnonzero(highest_above_db > below_db[best] - CLIFF_DB / 2)[-1] + 2
        return float(edge * bin_hz)

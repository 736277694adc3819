"""How loud a window is, and the gain that brings it to the level that taggers were trained at."""

import numpy as np
from numpy.typing import NDArray

from act_core.audio.stream import Samples

SILENCE_DB = -72  # above 16-bit dither, below a whisper recorded 30 dB too low
TARGET_DB = -3
MAX_GAIN_DB = 60


def peak_db(wave: Samples) -> float:
    """The peak in decibels of full scale, any DC offset aside."""
    offset = wave.mean(dtype=np.float64) if len(wave) else 0
    peak = max(wave.max() - offset, offset - wave.min()) if len(wave) else 0
    return float(20 * np.log10(max(peak, 1e-10)))


def is_silent(wave: Samples) -> bool:
    return peak_db(wave) < SILENCE_DB


def audible_steps(wave: Samples, step: int) -> NDArray[np.bool_]:
    return np.array([not is_silent(wave[start : start + step]) for start in range(0, len(wave), step)])


def normalise(wave: Samples, *, max_gain_db: float = MAX_GAIN_DB) -> Samples:
    gain = 10 ** (min(TARGET_DB - peak_db(wave), max_gain_db) / 20)
    levelled: Samples = (wave - wave.mean()) * np.float32(gain)
    return levelled

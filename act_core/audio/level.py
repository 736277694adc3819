"""How loud a window is, and the gain that brings it to the level that taggers were trained at."""

import numpy as np
from numpy.typing import NDArray

from act_core.audio.stream import Samples

SILENCE_DB = -72  # above 16-bit dither, below a whisper recorded 30 dB too low
FLOOR_DB = -200.0  # stands for minus infinity
TARGET_DB = -3
MAX_GAIN_DB = 60


def peak_db(wave: Samples) -> float:
    """The peak in dBFS, after any DC offset is removed."""
    if not len(wave):
        return FLOOR_DB
    top, bottom = float(wave.max()), float(wave.min())
    offset = min(max(float(wave.mean()), bottom), top)  # rounding must not make a constant into a sound
    peak = max(top - offset, offset - bottom)
    return float(20 * np.log10(peak)) if peak > 10 ** (FLOOR_DB / 20) else FLOOR_DB


def rms(waves: Samples) -> Samples:
    """Along the last axis, after any DC offset is removed. It is `np.std`, in half the time."""
    count = waves.shape[-1]
    centred = waves - waves.sum(-1, keepdims=True) / count
    deviations: Samples = np.sqrt(np.vecdot(centred, centred) / count)
    return deviations


def is_silent(wave: Samples) -> bool:
    return peak_db(wave) < SILENCE_DB


def audible_steps(wave: Samples, step: int) -> NDArray[np.bool_]:
    """Whether each `step` samples are more than silence, as `is_silent` judges it."""
    starts = np.arange(0, len(wave), step)
    tops, bottoms = np.maximum.reduceat(wave, starts), np.minimum.reduceat(wave, starts)
    offsets = (np.add.reduceat(wave, starts) / np.minimum(step, len(wave) - starts)).clip(bottoms, tops)
    is_audible: NDArray[np.bool_] = np.maximum(tops - offsets, offsets - bottoms) >= 10 ** (SILENCE_DB / 20)
    return is_audible


def normalise(wave: Samples, *, max_gain_db: float = MAX_GAIN_DB) -> Samples:
    gain = 10 ** (min(TARGET_DB - peak_db(wave), max_gain_db) / 20)
    normalised: Samples = (wave - wave.mean()) * np.float32(gain)
    return normalised

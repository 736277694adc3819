"""Augmented copies of the user's examples."""

import numpy as np
import soxr
from scipy.signal import lfilter

from act_core.audio.acoustics import loud_crop, simulate_recording
from act_core.audio.stream import Samples
from act_core.audio.windows import WINDOW_S

MIN_CROP_S = 1.5


def loudest(wave: Samples, length: int) -> Samples:
    """The `length` consecutive samples with the most energy."""
    if len(wave) <= length:
        return wave
    cumulative_energy = np.append(0, np.cumsum(wave.astype(np.float64) ** 2))
    start = (cumulative_energy[length:] - cumulative_energy[:-length]).argmax()
    return wave[start : start + length]


def augment(wave: Samples, rate_hz: int, random: np.random.Generator) -> Samples:
    """A loud part of the wave, with a random speed, spectral tilt and recording chain."""
    crop_s = min(WINDOW_S, len(wave) / rate_hz) * random.uniform(0.45, 0.85)
    crop = loud_crop(wave, round(max(MIN_CROP_S, crop_s) * rate_hz), random)
    speed = np.exp(random.uniform(-0.15, 0.15))
    resampled = soxr.resample(np.pad(crop, (0, 160)), rate_hz * speed, rate_hz, quality="QQ")
    tilted = lfilter([1, random.uniform(-0.6, 0.6)], [1, random.uniform(-0.5, 0.2)], resampled)
    normalised = (tilted / max(tilted.std(), 1e-9)).astype(np.float32)
    return simulate_recording(normalised, random)[: WINDOW_S * rate_hz]

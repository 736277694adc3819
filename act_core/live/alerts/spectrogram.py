"""The short-time spectrum in which alerts look for tones."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from act_core.audio.stream import Samples

FLOOR_POWER = 1e-11  # -110 dBFS in a bin, so that digital silence has a level


def power_spectrogram(wave: Samples, size: int, hop: int) -> Samples:
    """[frames, bins], where a sine at full scale has a power of one. The last frame ends with the wave."""
    wave = np.pad(wave, (max(0, size - len(wave)), 0))
    frames = sliding_window_view(wave[(len(wave) - size) % hop :], size)[::hop]
    spectrum = np.fft.rfft(frames * (np.hanning(size) * 4 / size).astype(np.float32))
    power: Samples = (spectrum.real**2 + spectrum.imag**2 + FLOOR_POWER).astype(np.float32, copy=False)
    return power


def decibels(power: Samples) -> Samples:
    levels: Samples = 10 * np.log10(power)
    return levels

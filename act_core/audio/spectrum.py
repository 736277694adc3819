"""Spectra for measuring and for display. The models have their own."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from act_core.audio.stream import Samples

BANDS = 192
FRAME_S = 0.032


def to_mel(hertz: ArrayLike) -> NDArray[np.float64]:
    return 2595 * np.log10(1 + np.asarray(hertz, np.float64) / 700)


def to_hertz(mel: ArrayLike) -> NDArray[np.float64]:
    return 700 * (10 ** (np.asarray(mel, np.float64) / 2595) - 1)


@lru_cache(maxsize=16)
def hann(size: int) -> Samples:
    return np.hanning(size).astype(np.float32)


def rfft(frames: Samples, size: int | None = None) -> NDArray[np.complex64]:
    """NumPy's, at twice the speed. Only when it has to scale does it stay in single precision."""
    spectra = np.fft.rfft(frames, size, norm="forward").astype(np.complex64, order="C", copy=False)
    parts = spectra.view(np.float32)
    parts *= size or frames.shape[-1]
    return spectra


class MelAnalyser:
    """`BANDS` bands of equal width in mels, from 0 Hz to half the sample rate."""

    def __init__(self, rate_hz: int) -> None:
        self.size = 1 << round(math.log2(FRAME_S * rate_hz))  # of the FFT
        window = np.hanning(self.size)
        self._window = (2 * window / window.sum()).astype(np.float32)  # a full-scale sine reads 0 dB
        edges_hz = to_hertz(np.linspace(0, float(to_mel(rate_hz / 2)), BANDS + 1))
        self._edges = edges_hz * self.size / rate_hz + 0.5  # in bins, each centred on its frequency

    def __call__(self, wave: Samples) -> Samples:
        """The level of each band in decibels, averaged over the whole frames of `wave`."""
        if len(wave) < self.size:
            wave = np.pad(wave, (0, self.size - len(wave)))
        frames = wave[: len(wave) // self.size * self.size].reshape(-1, self.size)
        power = (np.abs(rfft(frames * self._window)).astype(np.float64) ** 2).mean(0)
        cumulative_power = np.append(0, power.cumsum())
        band_power = np.diff(np.interp(self._edges, np.arange(len(cumulative_power)), cumulative_power))
        decibels: Samples = 10 * np.log10(band_power.clip(1e-14), dtype=np.float32)
        return decibels

"""More to learn from than the user gave: the examples varied, and synthetic sounds that are none of them."""

import numpy as np
import soxr
from numpy.typing import NDArray
from scipy.signal import lfilter

from act_core.audio.acoustics import loud_crop, record
from act_core.audio.stream import Samples
from act_core.audio.windows import WINDOW_S

Signal = NDArray[np.float64]


def loudest(wave: Samples, length: int) -> Samples:
    if len(wave) <= length:
        return wave
    energy = np.append(0, np.cumsum(wave.astype(np.float64) ** 2))
    return wave[(energy[length:] - energy[:-length]).argmax() :][:length]


def vary(wave: Samples, rate_hz: int, random: np.random.Generator) -> Samples:
    """A loud part of it, a little faster or slower, brighter or duller, in some room."""
    seconds = min(WINDOW_S, len(wave) / rate_hz) * random.uniform(0.45, 0.85)
    part = loud_crop(wave, round(max(1.5, seconds) * rate_hz), random)
    part = soxr.resample(
        np.pad(part, (0, 160)), rate_hz * np.exp(random.uniform(-0.15, 0.15)), rate_hz, quality="QQ"
    )
    tilted = lfilter([1, random.uniform(-0.6, 0.6)], [1, random.uniform(-0.5, 0.2)], part)
    return record((tilted / max(tilted.std(), 1e-9)).astype(np.float32), random)[: WINDOW_S * rate_hz]


def synthesise(rate_hz: int, random: np.random.Generator) -> Samples:
    """One or two voices, each a noise or a tone, under an envelope that is steady, swelling or struck."""
    times = np.arange(round(random.uniform(2, 5) * rate_hz)) / rate_hz
    wave = np.zeros(len(times))
    for _ in range(random.integers(1, 3)):
        voice = (_noise if random.random() < 0.55 else _tone)(times, rate_hz, random) * _envelope(
            times, random
        )
        wave += voice / max(voice.std(), 1e-9) * random.uniform(0.2, 1)
    return record(wave.astype(np.float32), random)


def _wander(times: Signal, per_s: float, random: np.random.Generator) -> Signal:
    knots = 2 + int(per_s * times[-1])
    return np.interp(times, np.linspace(0, times[-1], knots), random.standard_normal(knots))


def _noise(times: Signal, rate_hz: int, random: np.random.Generator) -> Signal:
    octaves = np.log2(np.fft.rfftfreq(len(times), 1 / rate_hz) + 40)
    knots = random.integers(3, 40)
    decibels = (
        np.interp(octaves, np.linspace(5, 14, knots), random.normal(0, 9, knots))
        - random.uniform(0, 7) * octaves
    )
    return np.fft.irfft(np.fft.rfft(random.standard_normal(len(times))) * 10 ** (decibels / 20), len(times))


def _tone(times: Signal, rate_hz: int, random: np.random.Generator) -> Signal:
    pitch_hz = (
        50
        * 70 ** random.random()
        * np.exp(0.3 * random.random() ** 2 * _wander(times, 12 * random.random() ** 2, random))
    )
    phase, stretch = 2 * np.pi * np.cumsum(pitch_hz) / rate_hz, random.choice([1, random.uniform(1, 1.5)])
    partials = [
        n**stretch
        for n in range(1, random.integers(2, 16))
        if n == 1 or n**stretch * pitch_hz.max() < rate_hz / 2
    ]
    tone: Signal = np.sum([random.random() / ratio * np.sin(ratio * phase) for ratio in partials], axis=0)
    return tone


def _envelope(times: Signal, random: np.random.Generator) -> Signal:
    if random.random() < 0.5:
        return np.exp(2 * random.random() ** 2 * _wander(times, 20 * random.random() ** 2, random))
    onsets = np.cumsum(np.append(0, random.gamma(random.uniform(1, 20), size=400)))
    onsets *= 400 * 0.02 * 100 ** random.random() / onsets[-1]
    since_s = times - onsets[np.searchsorted(onsets, times, "right") - 1]
    struck: Signal = np.exp(-since_s / (0.004 * 100 ** random.random()))
    return struck

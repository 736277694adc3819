"""Data augmentation that imitates recording: reverberation, noise, clipping and a limited bandwidth."""

import numpy as np
import soxr
from scipy.signal import fftconvolve

from act_core.audio.stream import Samples

RATE_HZ = 16_000
FRAME = 160  # samples over which loudness is measured


def simulate_recording(wave: Samples, random: np.random.Generator) -> Samples:
    """Apply each effect at random, and scale the peak to between -6 and 0 dBFS."""
    level = wave.std()
    if random.random() < 0.2:
        wave = add_reverb(wave, random.uniform(0.1, 1), random.uniform(0.2, 1.5), random)
    if random.random() < 0.4:
        snr_db = random.uniform(8, 45)
        background = noise(len(wave), random.uniform(-0.3, 2), random)
        wave = wave + background * level * 10 ** (-snr_db / 20)
    if random.random() < 0.04:  # an overloaded input
        wave = np.tanh(wave * random.uniform(1, 6) / max(np.abs(wave).max(), 1e-6))
    if random.random() < 0.15:
        wave = limit_bandwidth(wave, int(random.choice([8_000, 8_000, 11_025, 12_000])))
    peak = 10 ** (random.uniform(-6, 0) / 20)
    scaled: Samples = wave * peak / max(np.abs(wave).max(), 1e-6)
    return scaled.astype(np.float32)


def add_reverb(wave: Samples, decay_s: float, wet: float, random: np.random.Generator) -> Samples:
    """Diffuse reverberation with an RT60 of `decay_s`, and `wet` times the level of the direct sound."""
    length = int(RATE_HZ * decay_s)
    impulse_response = noise(length, random.uniform(0, 0.7), random) * 1000 ** (-np.arange(length) / length)
    impulse_response *= wet / np.linalg.norm(impulse_response)
    impulse_response[0] = 1
    reverberant: Samples = fftconvolve(wave, impulse_response.astype(np.float32))[: len(wave)]
    return reverberant


def limit_bandwidth(wave: Samples, rate_hz: int) -> Samples:
    """As if it had been stored at a lower sample rate."""
    stored = soxr.resample(np.pad(wave, (0, 8)).astype(np.float32), RATE_HZ, rate_hz)
    restored: Samples = soxr.resample(stored, rate_hz, RATE_HZ)[: len(wave)]
    return restored


def noise(length: int, slope: float, random: np.random.Generator) -> Samples:
    """Unit noise whose power falls as frequency to the `slope`: 0 is white and 1 is pink."""
    size = 1 << length.bit_length()
    hertz = np.maximum(np.fft.rfftfreq(size, 1 / RATE_HZ), 30)
    spectrum = random.standard_normal((len(hertz), 2)).view(complex)[:, 0] * hertz ** (-slope / 2)
    wave = np.fft.irfft(spectrum)[:length]
    unit: Samples = (wave / wave.std()).astype(np.float32)
    return unit


def loud_crop(wave: Samples, length: int, random: np.random.Generator) -> Samples:
    """A random crop that holds a loud moment, since much of a clip may lack its labelled sound."""
    if len(wave) <= length:
        return wave
    frames = wave[: len(wave) // FRAME * FRAME].astype(np.float64).reshape(-1, FRAME)
    loudness = np.abs(frames).mean(1) ** 2 + 1e-12
    moment = FRAME * random.choice(len(loudness), p=loudness / loudness.sum())
    start = np.clip(moment - int(length * random.uniform(0.05, 0.8)), 0, len(wave) - length)
    return wave[start : start + length]

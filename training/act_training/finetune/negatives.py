"""Random synthetic sounds, which stand in for the negative examples that a model has no recordings of."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from act_core.audio.acoustics import simulate_recording
from act_core.audio.stream import Samples

Signal = NDArray[np.float64]

NOISE_SHARE = 0.55  # of layers; the rest are tones
EFFECT_NOISE_SHARE = 0.7
IMPACT_COUNT = 400  # enough to fill a sound at the shortest interval


def synthesise_negative(rate_hz: int, random: Generator) -> Samples:
    """One or two layers, each a noise or a tone under an envelope."""
    times = np.arange(round(random.uniform(2, 5) * rate_hz)) / rate_hz
    wave = np.zeros(len(times))
    for _ in range(random.integers(1, 3)):
        carrier = _noise if random.random() < NOISE_SHARE else _tone
        layer = carrier(times, rate_hz, random) * _envelope(times, random)
        wave += layer / max(layer.std(), 1e-9) * random.uniform(0.2, 1)
    return simulate_recording(wave.astype(np.float32), random)


def synthesise_effect(rate_hz: int, random: Generator) -> Samples:
    """A hit, a swish or a blip of 0.1 to 2 s, as dry as a sound library's."""
    duration_s = 0.1 * 20 ** random.random()
    times = np.arange(round(duration_s * rate_hz)) / rate_hz
    wave = np.zeros(len(times))
    for _ in range(random.integers(1, 4)):
        carrier = _noise if random.random() < EFFECT_NOISE_SHARE else _tone
        attack_s = 1e-3 + 0.4 * duration_s * random.random() ** 3
        decay = np.exp(-(times - attack_s).clip(min=0) / duration_s * random.uniform(2, 14))
        layer = carrier(times, rate_hz, random) * (times / attack_s).clip(max=1) ** 2 * decay
        if random.random() < 0.5:
            layer *= _envelope(times, random)
        wave += layer / max(layer.std(), 1e-9) * random.uniform(0.2, 1)
    effect: Samples = (0.7 * wave / max(np.abs(wave).max(), 1e-9)).astype(np.float32)
    return effect


def _noise(times: Signal, rate_hz: int, random: Generator) -> Signal:
    """With a random spectrum that tends to fall with frequency."""
    octaves = np.log2(np.fft.rfftfreq(len(times), 1 / rate_hz) + 40)
    knot_count = random.integers(3, 40)
    ripple_db = np.interp(octaves, np.linspace(5, 14, knot_count), random.normal(0, 9, knot_count))
    gain_db = ripple_db - random.uniform(0, 7) * octaves
    spectrum = np.fft.rfft(random.standard_normal(len(times)))
    return np.fft.irfft(spectrum * 10 ** (gain_db / 20), len(times))


def _tone(times: Signal, rate_hz: int, random: Generator) -> Signal:
    """With a drifting pitch, and partials that are harmonic or stretched."""
    centre_hz = 50 * 70 ** random.random()
    drift_depth = 0.3 * random.random() ** 2
    drift_rate_hz = 12 * random.random() ** 2
    pitch_hz = centre_hz * np.exp(drift_depth * _random_curve(times, drift_rate_hz, random))
    phase = 2 * np.pi * np.cumsum(pitch_hz) / rate_hz

    stretch = random.choice([1, random.uniform(1, 1.5)])
    overtones = [number**stretch for number in range(2, random.integers(2, 16))]
    ratios = [1, *(ratio for ratio in overtones if ratio * pitch_hz.max() < rate_hz / 2)]
    tone: Signal = np.sum([random.random() / ratio * np.sin(ratio * phase) for ratio in ratios], axis=0)
    return tone


def _envelope(times: Signal, random: Generator) -> Signal:
    """Either a slow swell or a series of decaying impacts."""
    if random.random() < 0.5:
        depth = 2 * random.random() ** 2
        rate_hz = 20 * random.random() ** 2
        return np.exp(depth * _random_curve(times, rate_hz, random))

    regularity = random.uniform(1, 20)
    onsets_s = np.cumsum(np.append(0, random.gamma(regularity, size=IMPACT_COUNT)))
    onsets_s *= IMPACT_COUNT * 0.02 * 100 ** random.random() / onsets_s[-1]  # 0.02 to 2 s apart
    since_onset_s = times - onsets_s[np.searchsorted(onsets_s, times, "right") - 1]
    decay_s = 0.004 * 100 ** random.random()
    impacts: Signal = np.exp(-since_onset_s / decay_s)
    return impacts


def _random_curve(times: Signal, knots_per_s: float, random: Generator) -> Signal:
    knot_count = 2 + int(knots_per_s * times[-1])
    return np.interp(times, np.linspace(0, times[-1], knot_count), random.standard_normal(knot_count))

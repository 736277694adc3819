"""Music to hear other sounds under."""

import numpy as np

RATE_HZ = 16_000
BEAT_S = 0.25


def song(length, seed=0):
    """Chords of bright notes over a drum, at an RMS of one."""
    random = np.random.default_rng(seed)
    times = np.arange(round(BEAT_S * RATE_HZ)) / RATE_HZ
    beats = []
    for _ in range(length // len(times) + 1):
        pitches_hz = 110 * 2 ** (random.integers(0, 30, 3) / 12)
        notes = sum(
            np.sin(2 * np.pi * n * pitch_hz * times) / n for pitch_hz in pitches_hz for n in range(1, 8)
        )
        beats.append(notes * np.exp(-3 * times) + random.normal(0, 1.5, len(times)) * np.exp(-25 * times))
    wave = np.concatenate(beats)[:length]
    return (wave / wave.std()).astype(np.float32)

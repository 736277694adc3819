"""Synthesise the sample sounds, so that they are free of others' rights and are in no training set.

python scripts/make_samples.py
"""

import numpy as np
import soundfile
from numpy.typing import NDArray
from scipy.signal import butter, fftconvolve, sosfilt

from act_resources import SAMPLES

RATE_HZ = 44_100
Wave = NDArray[np.float64]
random = np.random.default_rng(0)


def times(seconds: float) -> Wave:
    return np.arange(round(seconds * RATE_HZ)) / RATE_HZ


def noise(seconds: float, low_hz: float, high_hz: float) -> Wave:
    band = butter(2, (low_hz, high_hz), "bandpass", fs=RATE_HZ, output="sos")
    wave: Wave = sosfilt(band, random.standard_normal(len(times(seconds))))
    return wave / float(wave.std())


def glide(pitch_hz: Wave, harmonics: list[float]) -> Wave:
    phase = 2 * np.pi * np.cumsum(pitch_hz) / RATE_HZ
    wave: Wave = np.sum([level * np.sin(n * phase) for n, level in enumerate(harmonics, start=1)], axis=0)
    return wave


def struck(seconds: float, partials: list[tuple[float, float, float]]) -> Wave:
    """Partials given as frequency, level and decay time."""
    t = times(seconds)
    modes = [
        level * np.exp(-t / decay_s) * np.sin(2 * np.pi * hertz * t) for hertz, level, decay_s in partials
    ]
    wave: Wave = np.sum(modes, axis=0) * np.minimum(1, 500 * t) * np.minimum(1, 20 * (seconds - t))
    return wave


def arrange(seconds: float, sounds: list[tuple[float, Wave]]) -> Wave:
    scene = np.zeros(len(times(seconds)))
    for start_s, wave in sounds:
        room = scene[round(start_s * RATE_HZ) :][: len(wave)]
        room += wave[: len(room)]
    return scene


def with_reverb(wave: Wave, decay_time_s: float, wet: float) -> Wave:
    tail = noise(decay_time_s, 100, 6_000) * np.exp(-6 * times(decay_time_s) / decay_time_s)
    mixed: Wave = wave + wet * fftconvolve(wave, tail / np.linalg.norm(tail))[: len(wave)]
    return mixed / float(np.abs(mixed).max()) + 0.002 * noise(len(wave) / RATE_HZ, 40, 3_000)


def siren(seconds: float) -> Wave:
    t = times(seconds)
    wail = glide(
        1_050 - 400 * np.cos(2 * np.pi * t / 3.4 + 0.6 * np.sin(2 * np.pi * t / 3.4)),
        [1, 0.25, 0.35, 0.06, 0.1],
    )
    return with_reverb(wail, 1.2, 0.9) + 0.05 * noise(seconds, 50, 700)


def birds(seconds: float) -> Wave:
    notes = []
    start_s = 0.1
    while start_s < seconds - 0.5:
        pitch_hz, sweep_hz, length_s = random.uniform((2_800, -1_800, 0.05), (5_200, 1_400, 0.14))
        for _ in range(random.integers(3, 8)):
            x = times(length_s) / length_s
            contour = pitch_hz * random.uniform(0.96, 1.04) + sweep_hz * x**2 + 350 * np.sin(7 * x)
            notes.append(
                (start_s, random.uniform(0.5, 1) * np.sin(np.pi * x) ** 2 * glide(contour, [1, 0.05]))
            )
            start_s += length_s * random.uniform(1.3, 1.7)
        start_s += random.uniform(0.1, 0.4)
    return with_reverb(arrange(seconds, notes), 0.5, 0.4) + 0.008 * noise(seconds, 60, 2_500)


def guitar(seconds: float) -> Wave:
    def pluck(hertz: float) -> Wave:
        return struck(3, [(n * hertz, np.sin(0.17 * np.pi * n) / n, 1.6 / n**0.7) for n in range(1, 25)])

    chords = ((0, 7, 12, 15, 19), (8, 12, 15, 20, 24), (3, 7, 10, 15, 19), (10, 14, 17, 22, 26))
    notes = [
        (0.1 + 1.8 * bar + 0.3 * beat, random.uniform(0.7, 1) * pluck(82.4 * 2 ** (chord[string] / 12)))
        for bar, chord in enumerate(chords)
        for beat, string in enumerate((0, 2, 3, 4, 3, 2))
    ]
    return with_reverb(arrange(seconds, notes), 0.6, 0.3)


def knocks(seconds: float) -> Wave:
    door = [(hertz, 150 / (hertz + 100), 6 / (hertz + 80)) for hertz in random.uniform(70, 1_500, 40)]
    blows = [
        (start_s + 0.19 * blow, random.uniform(0.7, 1) * struck(0.4, door))
        for start_s in np.arange(0.3, seconds - 1, 1.7)
        for blow in range(4)
    ]
    return with_reverb(arrange(seconds, blows), 0.35, 0.5)


def main() -> None:
    scenes = {
        "birds": birds(7),
        "guitar": guitar(8),
        "knocking": knocks(5),
        "siren": siren(8),
        "three-in-a-row": np.concatenate([birds(6), knocks(5), siren(7)]),
    }
    SAMPLES.mkdir(exist_ok=True)
    for name, wave in scenes.items():
        fade = np.minimum(1, np.minimum(np.arange(len(wave)), np.arange(len(wave))[::-1]) / 2_000)
        soundfile.write(SAMPLES / f"{name}.ogg", 0.6 * wave * fade / np.abs(wave).max(), RATE_HZ)


if __name__ == "__main__":
    main()

"""The key of music, from how much of each of the twelve notes it has."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from act_core.attributes.excerpt import Excerpt
from act_core.audio.spectrum import hann, rfft

MAJOR_NAMES = ("C", "Db", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
MINOR_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "G#", "A", "Bb", "B")
KEYS = (*(f"{name} major" for name in MAJOR_NAMES), *(f"{name} minor" for name in MINOR_NAMES))
# The weight of each note above the tonic, in major and in minor. The two studies err on different music.
ALBRECHT_SHANAHAN = (
    (0.238, 0.006, 0.111, 0.006, 0.137, 0.094, 0.016, 0.214, 0.009, 0.080, 0.008, 0.081),
    (0.220, 0.006, 0.104, 0.123, 0.019, 0.103, 0.012, 0.214, 0.062, 0.022, 0.061, 0.052),
)
KRUMHANSL_KESSLER = (
    (6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88),
    (6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17),
)
PROFILES = [np.roll(mode, tonic) for mode in (*ALBRECHT_SHANAHAN, *KRUMHANSL_KESSLER) for tonic in range(12)]

MIN_DURATION_S = 3
WINDOW_S = 0.256
LOWEST_HZ, HIGHEST_HZ = 60, 1_400
PEAK_RATIO = 3  # over the bins around it
MIN_IN_TUNE = 0.4  # 1 if every peak lies on one grid of semitones
MIN_NOTES = 5
MIN_FIT = 0.78
MIN_LEAD = 0.06  # over the second best key, by each study


def key(excerpt: Excerpt) -> str | None:
    if excerpt.duration_s < MIN_DURATION_S:
        return None
    pitches, weights = _partials(excerpt)
    tuning = weights @ np.exp(2j * np.pi * pitches) / max(weights.sum(), 1e-20)
    if abs(tuning) < MIN_IN_TUNE:
        return None
    notes = np.round(pitches - np.angle(tuning) / (2 * np.pi)).astype(int) % 12
    chroma = np.bincount(notes, weights, 12)
    if np.sum(chroma > 0.15 * chroma.max()) < MIN_NOTES:  # a note or a chord is in several keys
        return None
    fits = np.corrcoef(chroma, PROFILES)[0, 1:].reshape(2, len(KEYS))
    best = int(fits.mean(0).argmax())
    leads = fits[:, best] - np.delete(fits, best, axis=1).max(1)
    return KEYS[best] if fits[:, best].mean() >= MIN_FIT and leads.min() >= MIN_LEAD else None


def _partials(excerpt: Excerpt) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The pitch, as a MIDI number, and the weight of each peak in each frame's spectrum."""
    size = round(WINDOW_S * excerpt.rate_hz)
    frames = sliding_window_view(excerpt.wave, size)[:: 3 * size // 4] * hann(size)
    first, last = round(LOWEST_HZ * WINDOW_S), round(HIGHEST_HZ * WINDOW_S)
    spectra = np.abs(rfft(frames)[:, first - 5 : last + 5]).astype(float) + 1e-12
    spectra /= spectra.max(1, keepdims=True) + 0.1 * spectra.max()
    neighbours = sliding_window_view(spectra, 11, axis=1)
    below, middle, above = np.moveaxis(neighbours[..., 4:7], 2, 0)
    around = np.minimum(neighbours[..., :3].sum(2), neighbours[..., -3:].sum(2)) / 3
    is_peak = (middle > below) & (middle >= above) & (middle > PEAK_RATIO * around) & (middle > 0.03)

    a, b, c = np.log([below[is_peak], middle[is_peak], above[is_peak]])
    hertz = (first + np.nonzero(is_peak)[1] + (a - c) / (2 * (a - 2 * b + c))) / WINDOW_S
    return 69 + 12 * np.log2(hertz / 440), middle[is_peak]

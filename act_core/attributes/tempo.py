"""The tempo of music, from the autocorrelation of its onsets."""

import numpy as np

from act_core.attributes.excerpt import FRAME_S, Excerpt
from act_core.audio.stream import Samples

TEMPOS_BPM = np.geomspace(60, 200, 1_200)
USUAL_BPM = 115  # of two tempos an octave apart, listeners mostly tap the one nearer this
USUAL_OCTAVES = 0.9
MIN_DURATION_S = 3
MIN_LOOP_S = 1.5
LOOP_BEATS = (4, 8, 16)
LOOP_TOLERANCE = 0.05  # in beats
LONGEST_LAG_S = 6
# Lags, in beats, at which music in two or four repeats itself.
BEATS = np.array([0.5, 1, 2, 3, 4, 8])
BEAT_WEIGHTS = np.array([0.5, 1, 1, 0.5, 1, 1])
MIN_STRENGTH = 0.2
RIVAL_SHARE = 0.87
SAME_TEMPO = 0.04  # in octaves
ONSET_RANGE_DB = 50


def tempo_bpm(excerpt: Excerpt) -> float | None:
    """A loop lasts a whole number of bars, which gives its tempo exactly, however short it is."""
    if excerpt.duration_s < MIN_LOOP_S or not (bpm := _strongest_tempo(excerpt)):
        return None
    for beats in LOOP_BEATS:
        loop_bpm = 60 * beats / excerpt.duration_s
        if abs(bpm / loop_bpm - 1) < LOOP_TOLERANCE / beats:
            return float(round(loop_bpm))
    return float(round(bpm)) if excerpt.duration_s >= MIN_DURATION_S else None


def _strongest_tempo(excerpt: Excerpt) -> float | None:
    correlation = _autocorrelation(_onset_strength(excerpt.bands))
    lags = 60 / TEMPOS_BPM[:, None] * BEATS / FRAME_S
    weights = BEAT_WEIGHTS * (lags * FRAME_S < min(LONGEST_LAG_S, 0.7 * excerpt.duration_s))
    strength = (np.interp(lags, np.arange(len(correlation)), correlation) * weights).sum(1) / weights.sum(1)
    salience = strength * np.exp(-0.5 * (np.log2(TEMPOS_BPM / USUAL_BPM) / USUAL_OCTAVES) ** 2)
    best = salience.argmax()

    octaves = np.log2(TEMPOS_BPM / TEMPOS_BPM[best])
    is_rival = np.abs(octaves - octaves.round()) > SAME_TEMPO
    if strength[best] < MIN_STRENGTH or salience[is_rival].max() > RIVAL_SHARE * salience[best]:
        return None
    return float(TEMPOS_BPM[best])


def _onset_strength(bands: Samples) -> Samples:
    """How much the bands rise in each frame, more than they do around it."""
    level = np.log(bands + bands.max() * 10 ** (-ONSET_RANGE_DB / 10))
    rise = np.maximum(level[2:] - level[:-2], 0).sum(1)
    around = np.convolve(np.pad(rise, 15, "reflect"), np.full(31, 1 / 31), "valid")
    strength: Samples = np.convolve(rise - around, [0.25, 0.5, 0.25], "same")
    return strength


def _autocorrelation(values: Samples) -> Samples:
    """From -1 to 1 at each lag, however few frames overlap there."""
    sums = np.fft.irfft(np.abs(np.fft.rfft(values, 2 << len(values).bit_length())) ** 2)[: len(values)]
    squares = np.square(values)
    norms = np.sqrt(squares.cumsum()[::-1] * squares[::-1].cumsum()[::-1])
    correlation: Samples = sums / (norms + 1e-9)
    return correlation

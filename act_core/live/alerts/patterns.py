"""Hear smoke and carbon monoxide alarms by their tone and rhythm, with no model.

An alarm puts its power into a narrow band, where it stands out even when music is louder overall. So the
level of each such band is followed, and compared with the standard rhythms at every plausible tempo.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from act_core.audio.stream import Samples
from act_core.live.alerts.recordings import RATE_HZ
from act_core.live.alerts.spectrogram import decibels, power_spectrogram
from act_core.tagging.scores import Floats

HISTORY_S = 9.6  # the longest rhythm at its slowest, and the time in which it may have ended
ENDED_WITHIN_S = 1.3  # live listening looks at least this often
FFT_SIZE = 512
FRAME_RATE_HZ = 100
BIN_HZ = RATE_HZ / FFT_SIZE
LOWEST_BIN = 6  # from 190 Hz
BINS = 182  # up to 5.7 kHz
SHOULDER_BINS = range(2, 9)  # beyond the drift
PITCHES_FOLLOWED = 3  # of each tone: the most prominent
# A bird slides in pitch and a cricket trills. Clarity is a tone's height over the pitches just beside it,
# less a multiple of the change in its level from frame to frame.
FLUTTER_WEIGHT = 4
GLIDE_REACH_BINS = 4  # either way
GLIDE_HZ_PER_DB = 4  # puts its margin on the scale of the others
MIN_LEVEL_DB = -80
NEAR_MISS_DB = 2  # more than high sensitivity forgives

Span = tuple[float, float]  # in seconds, at the standard tempo


class Tone(NamedTuple):
    pitches_hz: range
    harmonics: tuple[int, ...]
    drift_bins: int  # either way
    surround_hz: int  # either way: the band that it must stand out from


@dataclass(frozen=True)
class Pattern:
    """Reverberation fills the start of each gap, so only the end of one is listed."""

    tone: Tone
    pulses: Sequence[Span]
    gaps: Sequence[Span]  # one after each pulse
    rests: Sequence[Span] = ()  # the longer silences, before or after
    stretches: Sequence[float] = (0.86, 0.9, 0.95, 1, 1.05, 1.1, 1.16)  # of the times
    contrast_db: float = 7  # from each pulse to its gap
    rest_contrast_db: float = 7
    prominence_db: float = 11  # of each pulse, over the surrounding band
    clarity_db: float = -4
    share_db: float = -22  # of all that is heard: an overtone can be prominent, but it is faint
    unevenness_db: float = 6.5  # at most, between the loudest pulse and the quietest
    fading_db: float = math.inf  # at most, within the pulses: a short beep or a chime dies away
    glide_hz: float = math.inf  # at most, within the pulses: a bird slides in pitch


class Match(NamedTuple):
    margin_db: float = -math.inf  # by which its weakest condition is met: below zero, it is no match
    began_s_ago: float = 0
    pitch_hz: float = 0
    level_db: float = 0


class AlarmPatterns(NamedTuple):
    smoke: Match
    carbon_monoxide: Match
    short_pulses: Match  # as carbon monoxide's rhythm begins, which it is too soon to tell from smoke's
    chirp: Match


def _repeated(span: Span, count: int, period_s: float) -> list[Span]:
    return [(span[0] + number * period_s, span[1] + number * period_s) for number in range(count)]


def _temporal_three(tone: Tone, **limits: Any) -> Pattern:
    """ISO 8201: three pulses of half a second, half a second apart, and then a pause of 1.5 s."""
    pulses, gaps = _repeated((0.06, 0.42), 3, 1), _repeated((0.76, 0.95), 3, 1)
    return Pattern(tone, pulses, gaps, [(-1, -0.8), (-0.8, -0.12), (3.05, 3.4)], fading_db=9, **limits)


def _beeping(count: int, shortest_period_s: float, longest_period_s: float) -> Pattern:
    """Older smoke alarms, and most in Europe, beep evenly and without a pause."""
    steps = math.ceil(3 * count * math.log(longest_period_s / shortest_period_s)) * 2
    periods_s = np.geomspace(shortest_period_s, longest_period_s, steps).tolist()
    pulses, gaps = _repeated((0.1, 0.5), count, 1), _repeated((0.8, 0.97), count, 1)
    return Pattern(
        PIEZO,
        pulses,
        gaps,
        stretches=periods_s,
        contrast_db=5,
        prominence_db=16,
        unevenness_db=3.5,
        share_db=-9,
        fading_db=6,
    )


def _short_pulses(tone: Tone, count: int, rests: Sequence[Span], **limits: Any) -> Pattern:
    """UL 2034's temporal four: four pulses of 0.1 s, 0.1 s apart, and then a pause of 5 s."""
    pulses, gaps = _repeated((0.03, 0.09), count, 0.2), _repeated((0.14, 0.19), count, 0.2)
    return Pattern(tone, pulses, gaps, [(-1.2, -0.15), *rests], unevenness_db=9, glide_hz=25, **limits)


PIEZO = Tone(range(2_750, 3_800, 30), (1,), drift_bins=2, surround_hz=700)
HIGH_PIEZO = Tone(range(3_800, 4_950, 30), (1,), drift_bins=2, surround_hz=700)  # the horns of buildings
LOW_SQUARE = Tone(range(465, 575, 5), (1, 3, 5), drift_bins=0, surround_hz=300)  # 520 Hz, for bedrooms
LOW_SINE = Tone(range(485, 560, 15), (1,), drift_bins=0, surround_hz=300)

SMOKE = (
    _temporal_three(PIEZO),
    _temporal_three(HIGH_PIEZO, share_db=-10),
    _temporal_three(LOW_SQUARE, prominence_db=9, clarity_db=-10),
    _temporal_three(LOW_SINE, contrast_db=9, prominence_db=14),
    _beeping(5, 0.45, 0.86),
    _beeping(8, 0.17, 0.45),
)
CARBON_MONOXIDE = (
    # Birds sing four notes at this pitch and tempo, so these must be clearer than any other pattern's.
    _short_pulses(
        PIEZO,
        4,
        [(1.1, 1.5)],
        contrast_db=3,
        rest_contrast_db=12,
        prominence_db=17,
        clarity_db=4,
        share_db=-20,
    ),
    _short_pulses(LOW_SQUARE, 4, [(1.1, 1.5)], contrast_db=4, rest_contrast_db=10, prominence_db=12),
    # From another room the four pulses blur into one, which comes again after the pause.
    Pattern(
        PIEZO,
        pulses=[(0.1, 0.7), (5.8, 6.4)],
        gaps=[(1.2, 1.7), (6.9, 7.1)],
        rests=[(-0.7, -0.15), (1.7, 3.5), (3.5, 5.5)],
        stretches=np.linspace(0.9, 1.1, 13).tolist(),
        contrast_db=12,
        rest_contrast_db=14,
        prominence_db=18,
        clarity_db=0,
    ),
)
SHORT_PULSES = _short_pulses(PIEZO, 2, [], contrast_db=8, rest_contrast_db=12, prominence_db=15)
SHORT_PULSES_WITHIN_S = 1.8  # until the whole rhythm has left an alert window
CHIRP = Pattern(
    Tone(range(2_750, 4_200, 30), (1,), drift_bins=2, surround_hz=700),
    pulses=[(0, 0.04)],
    gaps=[(0.45, 0.6)],
    rests=[(-1.2, -0.06), (0.6, 1.4)],
    stretches=[1],
    contrast_db=12,
    rest_contrast_db=14,
    prominence_db=16,
    clarity_db=-math.inf,  # it is too brief to tell
    unevenness_db=math.inf,  # on one pulse, a limit only makes the best match tie with worse ones
)


class _Tracks(NamedTuple):
    """Running sums over frames, each [1 + frames, pitches], so that a span's mean is one subtraction."""

    pitches_hz: Floats
    power: Floats
    level_db: Floats
    prominence_db: Floats
    clarity_db: Floats
    share_db: Floats
    centre_hz: Floats


def find_patterns(wave: Samples) -> AlarmPatterns:
    """The best match of each kind that has just ended, in the latest `HISTORY_S` at `RATE_HZ`."""
    power = power_spectrogram(wave, FFT_SIZE, RATE_HZ // FRAME_RATE_HZ)
    spectrogram_db = np.ascontiguousarray(decibels(power[:, :BINS]).T)
    total_db = decibels(power[:, LOWEST_BIN:BINS].sum(1))
    tones = {pattern.tone for pattern in (*SMOKE, *CARBON_MONOXIDE, CHIRP)}
    tracks = {tone: _follow(tone, spectrogram_db, total_db) for tone in tones}

    def best(*patterns: Pattern, within_s: float = ENDED_WITHIN_S) -> Match:
        return max(_match(pattern, tracks[pattern.tone], within_s) for pattern in patterns)

    short_pulses = best(SHORT_PULSES, within_s=SHORT_PULSES_WITHIN_S)
    return AlarmPatterns(best(*SMOKE), best(*CARBON_MONOXIDE), short_pulses, best(CHIRP))


def _follow(tone: Tone, spectrogram_db: Floats, total_db: Floats) -> _Tracks:
    """A tone with harmonics has the mean of their levels in decibels, so that no one of them is enough."""
    pitches_hz = np.array(tone.pitches_hz, np.float32)
    bins = np.rint(np.outer(tone.harmonics, pitches_hz) / BIN_HZ).astype(int)
    drifts = np.arange(-tone.drift_bins, tone.drift_bins + 1)[:, None, None]
    level_db = spectrogram_db[bins + drifts].max(0).mean(0)  # [pitches, frames]
    reach = round(tone.surround_hz / BIN_HZ)
    surrounds_db = [spectrogram_db[max(1, each[0] - reach) : each[-1] + reach].mean(0) for each in bins]
    prominence_db = level_db - np.mean(surrounds_db, axis=0)

    chosen = _most_prominent(prominence_db)
    level_db = level_db[chosen]
    shoulders = np.outer([-1, 1], tone.drift_bins + np.array(SHOULDER_BINS)).reshape(-1, 1, 1)
    purity_db = level_db - spectrogram_db[bins[:, chosen] + shoulders].max(0).mean(0)
    flutter_db = abs(np.diff(level_db, prepend=level_db[:, :1]))
    clarity_db = purity_db - FLUTTER_WEIGHT * flutter_db
    rows = (
        10 ** (level_db / 10),
        level_db,
        prominence_db[chosen],
        clarity_db,
        level_db - total_db,
        _centre_hz(spectrogram_db, bins[0, chosen]),
    )
    sums = np.pad(np.cumsum(rows, axis=2, dtype=np.float64), ((0, 0), (0, 0), (1, 0))).swapaxes(1, 2)
    return _Tracks(pitches_hz[chosen], *sums)


def _centre_hz(spectrogram_db: Floats, bins: NDArray[np.int_]) -> Floats:
    """How far above each of these bins the centre of the power around it lies, in each frame."""
    offsets = np.arange(-GLIDE_REACH_BINS, GLIDE_REACH_BINS + 1)[:, None]
    weights = 10 ** (spectrogram_db[bins + offsets] / 5)  # squared, so that the peak outweighs the music
    centres_hz: Floats = BIN_HZ * (weights * offsets[..., None]).sum(0) / weights.sum(0)
    return centres_hz


def _most_prominent(prominence_db: Floats) -> list[int]:
    """Pitches that stood out in the last three seconds, and that are not merely beside a stronger one."""
    strength = np.exp(prominence_db[:, -3 * FRAME_RATE_HZ :] / 4).mean(1)
    chosen = []
    for _ in range(PITCHES_FOLLOWED):
        pitch = int(strength.argmax())
        chosen.append(pitch)
        strength[max(0, pitch - 3) : pitch + 4] = 0
    return chosen


def _match(pattern: Pattern, tracks: _Tracks, within_s: float) -> Match:
    stretches = np.array(pattern.stretches)[:, None, None]
    spans = np.array([*pattern.pulses, *pattern.gaps, *pattern.rests])
    lengths = np.rint(FRAME_RATE_HZ * stretches * spans.max()).astype(int)
    ends = len(tracks.power) - 1 - np.arange(0, round(within_s * FRAME_RATE_HZ), 2)
    starts = ends[:, None, None, None] - lengths  # [ends, stretches, 1, 1]

    def means(sums: Floats, spans: Sequence[Span]) -> Floats:
        """[ends, stretches, spans, pitches]"""
        frames = (starts + np.rint(FRAME_RATE_HZ * stretches * spans).astype(int)).clip(min=0)
        first, last = frames[..., 0], frames[..., 1]
        span_means: Floats = (sums[last] - sums[first]) / (last - first).clip(min=1)[..., None]
        return span_means

    def wavering(sums: Floats) -> Floats:
        """The range of the mean pulse's quarters: [ends, stretches, pitches]"""
        starts, ends = np.transpose(pattern.pulses)
        quarters = pairwise(np.linspace(starts, ends, 5))
        ranges: Floats = np.ptp([means(sums, list(zip(*each, strict=True))).mean(2) for each in quarters], 0)
        return ranges

    # Nearly always there is no such tone, and the rest can be spared.
    if means(tracks.prominence_db, pattern.pulses[-1:]).max() < pattern.prominence_db - NEAR_MISS_DB:
        return Match()
    # A pulse must last, so its mean is of decibels. A gap must be empty throughout, so its mean is of power.
    pulses_db = means(tracks.level_db, pattern.pulses)
    quietest_db = pulses_db.min(2)
    silences_db = decibels(means(tracks.power, [*pattern.gaps, *pattern.rests]).clip(min=1e-12))
    gaps_db, rests_db = np.split(silences_db, [len(pattern.gaps)], axis=2)
    margins_db = np.minimum.reduce(
        [
            (pulses_db - gaps_db).min(2) - pattern.contrast_db,
            quietest_db - rests_db.max(2, initial=-math.inf) - pattern.rest_contrast_db,
            means(tracks.prominence_db, pattern.pulses).min(2) - pattern.prominence_db,
            means(tracks.clarity_db, pattern.pulses).mean(2) - pattern.clarity_db,
            pattern.unevenness_db - np.ptp(pulses_db, axis=2),
            means(tracks.share_db, pattern.pulses).mean(2) - pattern.share_db,
            quietest_db - MIN_LEVEL_DB,
            pattern.fading_db - wavering(tracks.level_db),
            (pattern.glide_hz - wavering(tracks.centre_hz)) / GLIDE_HZ_PER_DB,
        ]
    )
    end, stretch, pitch = best = np.unravel_index(margins_db.argmax(), margins_db.shape)
    began_s_ago = (len(tracks.power) - starts[end, stretch].item()) / FRAME_RATE_HZ
    return Match(
        float(margins_db[best]), began_s_ago, float(tracks.pitches_hz[pitch]), float(quietest_db[best])
    )

"""Match a taught sound that is the same every time, such as an electronic doorbell, note by note.

Music masks the sound as a whole, but seldom the exact pitches that it rings at. So each piece of each
partial is looked for: it must stand out from the pitches beside it, and from the moment before it began.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from act_core.audio.stream import Samples
from act_core.live.alerts.patterns import ENDED_WITHIN_S
from act_core.live.alerts.recordings import RATE_HZ
from act_core.live.alerts.spectrogram import decibels, power_spectrogram
from act_core.tagging.scores import Floats

FFT_SIZE = 1_024
FRAME_RATE_HZ = 50
LOWEST_BIN = 16  # 250 Hz: below it, a room hums
SURROUND_BINS = 12  # either way
TEMPLATE_S = 1.8  # from the start of a take, which is a little before its sound
HEARD_S = TEMPLATE_S + ENDED_WITHIN_S + 0.1  # what `Template.margin` needs
PIECE_FRAMES = 6
QUIET_FRAMES = 10  # before a note

# What makes a piece of a take part of its template:
RANGE_DB = 28  # below the loudest
TONAL_DB = 14  # above the pitches beside it
RISE_DB = 14  # above the quiet before it
PARTIALS_PER_PIECE = 4
MIN_PIECES = 5

# A piece is heard in part at the first of these, and in full at the second.
HEARD_DB = (4, 10)
# Music imitates a sound of few partials more easily, but each of them holds more of the sound's power.
PARTIAL_COUNTS = (1, 2, 4, 7)
EXTRA_DB = (11, 8, 4, 0)  # for each of those counts
MATCH_SHARES = (0.86, 0.85, 0.8, 0.72)  # of the pieces
MARGIN_PER_SHARE = 25  # so that a step of sensitivity is six pieces in a hundred
SAME_TAKE_SHARE = 0.85
MAX_TAKES = 8  # the latest are compared, each with each


class Spectrum(NamedTuple):
    level_db: Floats  # [bins, frames]
    prominence_db: Floats

    @classmethod
    def of(cls, wave: Samples) -> Self:
        level_db = decibels(power_spectrogram(wave, FFT_SIZE, RATE_HZ // FRAME_RATE_HZ)).T
        sums = np.pad(level_db, ((SURROUND_BINS + 1, SURROUND_BINS), (0, 0)), "edge").cumsum(0)
        width = 2 * SURROUND_BINS + 1
        return cls(level_db, level_db - (sums[width:] - sums[:-width]) / width)


class Template(NamedTuple):
    bins: NDArray[np.int_]  # [pieces]
    sounding: Floats  # [pieces, frames]: the weights of a mean over the piece
    quiet: Floats  # and over the quiet before its note
    weights: Floats  # [pieces], which sum to one

    @property
    def partial_count(self) -> int:
        """Neighbouring bins are one partial."""
        return 1 + int(np.sum(np.diff(np.sort(self.bins)) > 1))

    def margin(self, heard: Spectrum) -> float:
        """Above zero if the sound has just been heard."""
        latest = round(ENDED_WITHIN_S * FRAME_RATE_HZ)
        needed = np.interp(self.partial_count, PARTIAL_COUNTS, MATCH_SHARES)
        return MARGIN_PER_SHARE * float(self.shares(heard)[-latest:].max() - needed)

    def shares(self, heard: Spectrum) -> Floats:
        """How much of the template is heard, for each frame at which it may begin."""

        def mean(values: Floats, frames: Floats) -> Floats:
            windows = sliding_window_view(values[self.bins], frames.shape[1], axis=1)
            means: Floats = np.einsum("psf,pf->ps", windows, frames)
            return means

        rise_db = mean(heard.level_db, self.sounding - self.quiet)
        clearance_db = np.minimum(rise_db, mean(heard.prominence_db, self.sounding))
        extra_db = np.interp(self.partial_count, PARTIAL_COUNTS, EXTRA_DB)
        heard_shares = np.interp(clearance_db - extra_db, HEARD_DB, (0, 1))
        shares: Floats = (self.weights @ heard_shares).astype(np.float32)
        return shares


def make_template(takes: Sequence[Samples]) -> Template | None:
    """From the take that is most like the others. None unless the sound is tonal, and most takes agree."""
    takes = takes[-MAX_TAKES:]
    length = round(TEMPLATE_S * RATE_HZ)
    padded = [np.pad(take, (RATE_HZ // 2, length), "constant") for take in takes]
    spectra = [Spectrum.of(take) for take in padded]
    best, best_share = None, SAME_TAKE_SHARE
    for number, take in enumerate(takes):
        if template := _template_of(Spectrum.of(take[:length])):
            others = spectra[:number] + spectra[number + 1 :]
            share = float(np.median([template.shares(other).max() for other in others]))
            if share > best_share:
                best, best_share = template, share
    return best


def _template_of(take: Spectrum) -> Template | None:
    frame_count = take.level_db.shape[1]
    floor_db = take.level_db[LOWEST_BIN:].max() - RANGE_DB
    pieces = []
    for start in range(QUIET_FRAMES, frame_count - PIECE_FRAMES + 1, PIECE_FRAMES):
        frames = np.arange(start, start + PIECE_FRAMES)
        level_db = take.level_db[:, frames].mean(1)
        is_peak = (level_db > np.roll(level_db, 1)) & (level_db >= np.roll(level_db, -1))
        is_partial = is_peak & (level_db > floor_db) & (take.prominence_db[:, frames].mean(1) > TONAL_DB)
        partials = LOWEST_BIN + np.flatnonzero(is_partial[LOWEST_BIN:])
        for partial in partials[np.argsort(-level_db[partials])[:PARTIALS_PER_PIECE]]:
            quiet = np.flatnonzero(take.level_db[partial, :start] < level_db[partial] - RISE_DB)
            if len(quiet) >= QUIET_FRAMES // 2:
                masks = (_mean_weights(each, frame_count) for each in (frames, quiet[-QUIET_FRAMES:]))
                pieces.append((partial, *masks, 10 ** ((level_db[partial] - floor_db) / 20)))
    if len(pieces) < MIN_PIECES:
        return None
    bins, sounding, quiet_masks, weights = map(np.array, zip(*pieces, strict=True))
    return Template(bins, sounding, quiet_masks, weights / weights.sum())


def _mean_weights(frames: NDArray[np.int_], frame_count: int) -> Floats:
    return (np.bincount(frames, minlength=frame_count) / len(frames)).astype(np.float32)

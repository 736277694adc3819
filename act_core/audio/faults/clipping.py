"""Clipping: samples piled up at a ceiling, which is below full scale if the level was lowered afterwards."""

from collections.abc import Iterator

import numpy as np

from act_core.audio.faults.check import Second, stretches
from act_core.audio.stream import Samples
from act_core.timeline import TechnicalNote

LOWEST_CEILING = 0.05
TOLERANCE = 1e-4  # three steps of 16 bits, for dither
MIN_SAMPLES = 12
PILE_UP = 0.5  # samples at the ceiling, for each one in the tenth below it
SQUARE_WAVE_SHARE = 0.02  # so few samples between the ceiling and zero mean that it was made that way
# Lossy coding turns a flat top into ripples around full scale. Floating-point files may go far higher.
OVER_SHARE = 0.005
HIGHEST_RIPPLE = 1.5


class Clipping:
    def __init__(self) -> None:
        self._flags = bytearray()

    def add(self, second: Second) -> None:
        self._flags.append(any(map(_is_clipped, second.sizes)))

    def notes(self) -> Iterator[TechnicalNote]:
        for start, end in stretches(self._flags, gap_s=3):
            yield TechnicalNote(start, end, "clipping", "Clipping")


def _is_clipped(sizes: Samples) -> bool:
    ceiling = float(sizes.max())
    if ceiling < LOWEST_CEILING:
        return False
    if 1 + TOLERANCE < ceiling < HIGHEST_RIPPLE and np.count_nonzero(sizes > 1) > OVER_SHARE * len(sizes):
        return True
    is_at_ceiling = sizes > ceiling - TOLERANCE
    if np.count_nonzero(is_at_ceiling) < MIN_SAMPLES:
        return False
    at_ceiling = np.flatnonzero(is_at_ceiling)
    has_flat_top = np.any(at_ceiling[2:] - at_ceiling[:-2] == 2)
    just_below = np.count_nonzero(sizes > 0.9 * ceiling) - len(at_ceiling)
    between = np.count_nonzero(sizes > TOLERANCE) - len(at_ceiling)
    return bool(has_flat_top and PILE_UP * just_below <= len(at_ceiling) < between / SQUARE_WAVE_SHARE)

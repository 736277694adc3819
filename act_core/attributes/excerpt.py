"""A stretch of sound, with the views of it that the measures share."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from act_core.audio.spectrum import rfft, to_hertz, to_mel
from act_core.audio.stream import Samples
from act_core.ontology import ClassId, Ontology

FRAME_S = 0.01  # between frames
WINDOW_S = 0.032
BAND_EDGES_HZ = to_hertz(np.linspace(float(to_mel(30)), float(to_mel(8_000)), 33))
BAND_HZ = np.sqrt(BAND_EDGES_HZ[:-1] * BAND_EDGES_HZ[1:])
RUMBLE_HZ = 150  # below this, sound counts for less, as it does to the ear
RANGE_DB = 80  # below the loudest frame


@dataclass(frozen=True)
class Excerpt:
    wave: Samples
    rate_hz: int
    track: Samples  # [steps, classes], in the order of `ontology`
    ontology: Ontology
    balance_db: Samples  # of right over left for each `TICK_S`, or empty

    @property
    def duration_s(self) -> float:
        return len(self.wave) / self.rate_hz

    @cached_property
    def bands(self) -> Samples:
        """The power in each of `BAND_HZ`, as [frames, bands]. Frame 0 is centred on the first sample."""
        size = round(WINDOW_S * self.rate_hz)
        wave = self.wave - self.wave.mean()
        wave /= max(np.abs(wave).max(), 1e-20)
        frames = sliding_window_view(np.pad(wave, size // 2 + 1), size)[:: round(FRAME_S * self.rate_hz)]
        window, to_bands = _analysis(size, self.rate_hz)
        power = np.square(rfft(frames * window).view(np.float32))
        bands: Samples = power @ to_bands
        return bands + np.float32(1e-12)

    @cached_property
    def level_db(self) -> Samples:
        """Of each frame, with the loudest at 0."""
        power = self.bands.sum(1)
        level_db: Samples = np.maximum(10 * np.log10(power / power.max()), -RANGE_DB)
        return level_db

    @cached_property
    def scores(self) -> Samples:
        """Each class's highest."""
        scores: Samples = self.track.max(0)
        return scores

    def score_of(self, *class_ids: ClassId) -> float:
        """The highest score of these classes and their kinds."""
        return float(self.scores[columns_of(self.ontology, class_ids)].max(initial=0))


@lru_cache(maxsize=64)
def columns_of(ontology: Ontology, class_ids: Iterable[ClassId]) -> list[int]:
    """Where these classes and their kinds lie in a track."""
    kinds = set(ontology.with_descendants(class_ids))
    return [column for column, class_id in enumerate(ontology.ids) if class_id in kinds]


def mean_level_db(level_db: Samples, frames: int) -> Samples:
    """The level of each whole run of `frames`."""
    runs = level_db[: len(level_db) // frames * frames].reshape(-1, frames)
    means: Samples = 10 * np.log10((10 ** (runs / 10)).mean(1))
    return means


@lru_cache(maxsize=4)
def _analysis(size: int, rate_hz: int) -> tuple[Samples, Samples]:
    """The window, and the matrix that sums a spectrum's squared real and imaginary parts into bands."""
    hertz = np.fft.rfftfreq(size, 1 / rate_hz).repeat(2)[:, None]
    in_band = (BAND_EDGES_HZ[:-1] <= hertz) & (hertz < BAND_EDGES_HZ[1:])
    weight = hertz**2 / (hertz**2 + RUMBLE_HZ**2)
    return np.hanning(size).astype(np.float32), (in_band * weight).astype(np.float32)

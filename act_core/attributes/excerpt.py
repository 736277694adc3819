"""A stretch of sound, with the views of it that the measures share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from act_core.audio.spectrum import hann, rfft, to_hertz, to_mel
from act_core.audio.stream import Samples
from act_core.ontology import ClassId, Ontology

FRAME_S = 0.01  # between frames
WINDOW_S = 0.032
BAND_EDGES_HZ = to_hertz(np.linspace(float(to_mel(30)), float(to_mel(8_000)), 33))
BAND_HZ = np.sqrt(BAND_EDGES_HZ[:-1] * BAND_EDGES_HZ[1:])
RUMBLE_HZ = 150  # below this, sound counts for less, as it does to the ear
RANGE_DB = 80  # below the loudest frame
BATCH_FRAMES = 128  # whose spectra fit in the processor's cache


@dataclass(frozen=True)
class Excerpt:
    wave: Samples
    rate_hz: int
    track: Samples  # [steps, classes], in the order of `ontology`
    ontology: Ontology
    balance_db: Samples  # of right over left for each `TICK_S`, or empty

    @staticmethod
    def join(parts: Sequence["Excerpt"]) -> "Excerpt":
        if len(parts) == 1:
            return parts[0]
        return replace(
            parts[0],
            wave=np.concatenate([part.wave for part in parts]),
            track=np.concatenate([part.track for part in parts]),
            balance_db=np.concatenate([part.balance_db for part in parts]),
        )

    @property
    def duration_s(self) -> float:
        return len(self.wave) / self.rate_hz

    @cached_property
    def bands(self) -> Samples:
        """The power in each of `BAND_HZ`, as [frames, bands]. Frame 0 is centred on the first sample."""
        size = round(WINDOW_S * self.rate_hz)
        margin = size // 2 + 1
        padded = np.zeros(len(self.wave) + 2 * margin, np.float32)
        wave = np.subtract(self.wave, self.wave.mean(), out=padded[margin:-margin])
        wave /= max(wave.max(), -wave.min(), 1e-20)
        frames = sliding_window_view(padded, size)[:: round(FRAME_S * self.rate_hz)]
        batches = (frames[first : first + BATCH_FRAMES] for first in range(0, len(frames), BATCH_FRAMES))
        return np.concatenate([_band_powers(batch, self.rate_hz) for batch in batches]) + np.float32(1e-12)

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
def columns_of(ontology: Ontology, class_ids: Iterable[ClassId]) -> NDArray[np.intp]:
    """Where these classes and their kinds lie in a track."""
    kinds = set(ontology.with_descendants(class_ids))
    return np.flatnonzero([class_id in kinds for class_id in ontology.ids])


def quantile(values: Samples, share: float) -> float:
    """As `np.quantile`, whose checks take ten times as long as sorting an excerpt's frames."""
    ordered = np.sort(values)
    return float(np.interp(share * (len(ordered) - 1), np.arange(len(ordered)), ordered))


def mean_level_db(level_db: Samples, frames: int) -> Samples:
    """The level of each whole run of `frames`."""
    runs = level_db[: len(level_db) // frames * frames].reshape(-1, frames)
    means: Samples = 10 * np.log10((10 ** (runs / 10)).mean(1))
    return means


def _band_powers(frames: Samples, rate_hz: int) -> Samples:
    size = frames.shape[1]
    weights, band_starts = _band_layout(size, rate_hz)
    powers = np.square(rfft(frames * hann(size)).view(np.float32))
    powers *= weights
    # A matrix product would wake OpenBLAS's threads, which then spin on the tagger's cores for 25 ms.
    bands: Samples = np.add.reduceat(powers, band_starts, axis=1)
    return bands


@lru_cache(maxsize=4)
def _band_layout(size: int, rate_hz: int) -> tuple[Samples, NDArray[np.intp]]:
    """The weight of each of a spectrum's real and imaginary parts, and the first part of each band."""
    hertz = np.fft.rfftfreq(size, 1 / rate_hz).repeat(2)
    weights = (hertz < BAND_EDGES_HZ[-1]) * hertz**2 / (hertz**2 + RUMBLE_HZ**2)
    weights[-1] = 0  # it stands for any bands above half the rate
    return weights.astype(np.float32), np.searchsorted(hertz[:-1], BAND_EDGES_HZ[:-1])

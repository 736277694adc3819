"""From any channels at any rate to one channel at each rate that a model needs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np
import soxr

from act_core.audio.stream import Samples

Seconds = float | Fraction

# Each channel is compared with the loudest.
INVERTED_CORRELATION = -0.5
ACTIVE_POWER_RATIO = 1e-6


@dataclass(frozen=True)
class MonoAudio:
    """One stretch of sound in mono, at one or more sample rates."""

    waves: Mapping[int, Samples]  # by rate in hertz

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(
            {rate_hz: np.concatenate([part.at(rate_hz) for part in parts]) for rate_hz in parts[0].waves}
        )

    def at(self, rate_hz: int) -> Samples:
        return self.waves[rate_hz]

    @property
    def duration_s(self) -> Fraction:
        """The time that every rate covers. It is exact, so that windows do not depend on rounding."""
        return min(Fraction(len(wave), rate_hz) for rate_hz, wave in self.waves.items())

    def cut(self, start_s: Seconds, end_s: Seconds | None = None) -> Self:
        waves = {}
        for rate_hz, wave in self.waves.items():
            end = None if end_s is None else round(end_s * rate_hz)
            waves[rate_hz] = wave[round(start_s * rate_hz) : end]
        return type(self)(waves)


class Downmix:
    """Averages the channels that carry sound, inverting any that is wired out of phase."""

    def __init__(self) -> None:
        # Summed over the whole stream so far, so that the mix does not flip from block to block.
        self._covariance = np.zeros((1, 1))

    def __call__(self, block: Samples) -> Samples:
        """From [frames, channels] to [frames]."""
        if block.shape[1] == 1:
            return block[:, 0]
        channels = np.ascontiguousarray(block.T)  # sums along a row are many times faster
        centred = channels - channels.mean(1, keepdims=True)
        self._covariance = self._covariance + np.vecdot(centred[:, None], centred)
        power = self._covariance.diagonal()
        loudest = power.argmax()
        inverted = self._covariance[loudest] < INVERTED_CORRELATION * np.sqrt(power * power[loudest])
        active = power >= ACTIVE_POWER_RATIO * power[loudest]
        weights: Samples = (np.where(inverted, -1, 1) * active / active.sum()).astype(np.float32)
        return weights @ channels


class Resampler:
    """Resamples a mono stream block by block."""

    def __init__(self, from_hz: int, to_hz: int) -> None:
        self._stream = None if from_hz == to_hz else soxr.ResampleStream(from_hz, to_hz, 1)
        self._offset: np.float32 | None = None
        self._has_output = False

    def __call__(self, block: Samples) -> Samples:
        if self._stream is None or not len(block):
            return block
        # A DC offset bypasses the resampler, whose filter would turn its two ends into clicks.
        if self._offset is None:
            self._offset = block.mean()
        resampled: Samples = self._stream.resample_chunk(block - self._offset) + self._offset
        self._has_output |= len(resampled) > 0
        return resampled

    def flush(self) -> Samples:
        """The samples that the filter still holds, once the stream has ended."""
        nothing = np.zeros(0, np.float32)
        if self._stream is None or self._offset is None:
            return nothing
        rest: Samples = self._stream.resample_chunk(nothing, last=True) + self._offset
        if not self._has_output and not len(rest):  # shorter than one sample at the new rate, but not empty
            return np.array([self._offset], np.float32)
        return rest


class MonoConverter:
    """Mixes a stream's blocks down once, and resamples them to each of several rates."""

    def __init__(self, from_hz: int, to_hz: Iterable[int]) -> None:
        self._downmix = Downmix()
        self._resamplers = {rate_hz: Resampler(from_hz, rate_hz) for rate_hz in to_hz}

    def __call__(self, block: Samples) -> MonoAudio:
        mono = self._downmix(block)
        return MonoAudio({rate_hz: resample(mono) for rate_hz, resample in self._resamplers.items()})

    def flush(self) -> MonoAudio:
        return MonoAudio({rate_hz: resampler.flush() for rate_hz, resampler in self._resamplers.items()})


def to_mono(blocks: Iterable[Samples], *, from_hz: int, to_hz: int) -> Iterator[Samples]:
    """Blocks of [frames, channels] as mono blocks at one rate."""
    convert = MonoConverter(from_hz, [to_hz])
    for block in blocks:
        yield convert(block).at(to_hz)
    if len(rest := convert.flush().at(to_hz)):
        yield rest

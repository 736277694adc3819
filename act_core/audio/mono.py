"""Any channels at any rate to one channel at a model's rate."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import soxr

from act_core.audio.stream import Samples


class Downmix:
    """Averages the channels that carry sound, turning over any that is wired out of phase."""

    def __init__(self) -> None:
        # Summed over the whole stream so far, so that the mix does not flip from block to block.
        self._covariance = np.zeros((1, 1))

    def __call__(self, block: Samples) -> Samples:
        if block.shape[1] == 1:
            return block[:, 0]
        channels = np.ascontiguousarray(block.T)  # sums along a row are many times faster
        centred = channels - channels.mean(1, keepdims=True)
        self._covariance = self._covariance + np.einsum("if,jf->ij", centred, centred)
        power = self._covariance.diagonal()
        loudest = power.argmax()
        inverted = self._covariance[loudest] < -0.5 * np.sqrt(power * power[loudest])
        active = power >= 1e-6 * power[loudest]
        weights: Samples = (np.where(inverted, -1, 1) * active / active.sum()).astype(np.float32)
        return weights @ channels


def to_mono(blocks: Iterable[Samples], *, from_hz: int, to_hz: int) -> Iterator[Samples]:
    mono = map(Downmix(), blocks)
    if from_hz == to_hz:
        yield from mono
    elif (first := next(mono, None)) is not None:
        # A DC offset goes around the resampler, whose filter would turn its two ends into clicks.
        resampler, offset = soxr.ResampleStream(from_hz, to_hz, 1), first.mean()
        for block in chain([first], mono):
            yield resampler.resample_chunk(block - offset) + offset
        yield resampler.resample_chunk(first[:0], last=True) + offset
        if len(first) * to_hz < from_hz:  # shorter than one sample at the new rate, but not empty
            yield first[:1]

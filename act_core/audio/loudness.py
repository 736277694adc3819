"""Loudness and true peak as ITU-R BS.1770 defines them, for a stream of [channels, frames].

FFmpeg's meter takes as long as captioning does, and pyloudnorm needs the whole recording in memory.
"""

import math
from array import array
from collections.abc import Sequence

import numpy as np

from act_core.audio.biquads import CHUNK, Biquad, BiquadFilter
from act_core.audio.chunker import Chunker
from act_core.audio.stream import Samples

TICK_S = 0.1
TICKS_PER_BLOCK = 4
OFFSET_LU = -0.691
ABSOLUTE_GATE_LUFS = -70
RELATIVE_GATE_LU = -10
SPEAKER_WEIGHTS = {"LFE": 0, "SL": 1.41, "SR": 1.41, "BL": 1.41, "BR": 1.41, "BC": 1.41}  # the rest have 1

SINC_REACH = 12  # samples on each side
NEAR_PEAK = 0.6  # a true peak lies beside a sample that is at least this share of it


class LoudnessMeter:
    def __init__(self, rate_hz: int, speakers: Sequence[str]) -> None:
        self._filter = BiquadFilter(_k_weighting(rate_hz), len(speakers))
        self._weights = np.array([SPEAKER_WEIGHTS.get(speaker, 1) for speaker in speakers])
        self._tick_frames = round(TICK_S * rate_hz)
        self._ticks = Chunker(len(speakers), self._tick_frames)
        self._tick_powers = array("f")
        self._frames = 0

    def add(self, block: Samples) -> Samples:
        """The weighted power of each tick that `block` completes, as [channels, ticks]."""
        self._frames += block.shape[1]
        ticks = self._ticks(self._filter(block))
        powers: Samples = np.vecdot(ticks, ticks) / self._tick_frames
        self._tick_powers.extend((self._weights @ powers).tolist())
        return powers

    def finish(self) -> float | None:
        """The integrated loudness in LUFS, unless all of the sound is below the gate."""
        # A sound shorter than a block is measured as if silence followed.
        frames = max(self._frames, TICKS_PER_BLOCK * self._tick_frames)
        if len(self._tick_powers) < frames // self._tick_frames:
            self.add(np.zeros((len(self._weights), frames - self._frames + CHUNK), np.float32))
        blocks = np.convolve(self._tick_powers, [1 / TICKS_PER_BLOCK] * TICKS_PER_BLOCK, "valid")
        blocks = blocks[blocks > 10 ** ((ABSOLUTE_GATE_LUFS - OFFSET_LU) / 10)]
        if not len(blocks):
            return None
        blocks = blocks[blocks > blocks.mean() * 10 ** (RELATIVE_GATE_LU / 10)]
        return OFFSET_LU + 10 * math.log10(blocks.mean())


class TruePeakMeter:
    """It oversamples four times, but only around the crests that may lie beside the peak."""

    _taps = np.arange(-SINC_REACH, SINC_REACH + 1)
    _offsets = _taps[:, None] - np.array([-0.75, -0.5, -0.25, 0.25, 0.5, 0.75])
    _kernel = (np.sinc(_offsets) * np.cos(np.pi * _offsets / (2 * SINC_REACH + 1)) ** 2).astype(np.float32)

    def __init__(self, channels: int) -> None:
        self._peak = 0.0
        self._held = np.zeros((channels, 2 * SINC_REACH), np.float32)

    def add(self, block: Samples) -> None:
        samples = np.concatenate([self._held, block], axis=1)
        self._held = samples[:, -2 * SINC_REACH :].copy()
        sizes = np.abs(samples)
        sizes[:, :SINC_REACH] = sizes[:, -SINC_REACH:] = 0  # these lack neighbours on one side
        largest = float(sizes.max())
        self._peak = max(self._peak, largest)
        if largest <= NEAR_PEAK * self._peak:
            return
        wave = samples.ravel()
        near = np.flatnonzero(sizes > NEAR_PEAK * self._peak)
        crests = near[(wave[near] - wave[near - 1]) * (wave[near] - wave[near + 1]) >= 0]
        between = wave[crests[:, None] + self._taps] @ self._kernel
        self._peak = float(np.abs(between).max(initial=self._peak))

    def finish(self) -> float | None:
        """The true peak in dBTP, unless every sample is zero."""
        self.add(np.zeros_like(self._held))
        return 20 * math.log10(self._peak) if self._peak else None


def _k_weighting(rate_hz: int) -> list[Biquad]:
    """The standard gives these for 48 kHz. The analogue values behind them are libebur128's."""
    k, q = math.tan(math.pi * 38.13547087602444 / rate_hz), 0.5003270373238773
    a0 = 1 + k / q + k * k
    high_pass = Biquad(1, -2, 1, 2 * (k * k - 1) / a0, (1 - k / q + k * k) / a0)

    shelf_hz = 1681.974450955533
    if rate_hz <= 2 * shelf_hz:
        return [high_pass]
    k, q = math.tan(math.pi * shelf_hz / rate_hz), 0.7071752369554196
    high = 10 ** (3.999843853973347 / 20)
    middle = high**0.4996667741545416
    a0 = 1 + k / q + k * k
    b = (high + middle * k / q + k * k, 2 * (k * k - high), high - middle * k / q + k * k)
    return [
        Biquad(b[0] / a0, b[1] / a0, b[2] / a0, 2 * (k * k - 1) / a0, (1 - k / q + k * k) / a0),
        high_pass,
    ]

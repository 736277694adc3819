"""Match a taught sound whose very waveform repeats, such as a recorded chime, a buzzer or a ringtone.

The take and the live sound are whitened, so that every pitch and moment counts alike however loud the music
is there, and then correlated. Other sounds give a correlation like noise; this one gives a sharp peak.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from act_core.audio.stream import Samples
from act_core.live.alerts.recordings import RATE_HZ
from act_core.live.alerts.templates import MAX_TAKES, TEMPLATE_S

FFT_SIZE = 2_048
LOWEST_BIN = 32  # 250 Hz: below it, a room hums
LIMIT = 2.5  # in standard deviations. A whitened click is one tall sample, and would match any other click.
ROOM_FRAMES = 3  # at the start of a take, before its sound
ABOVE_ROOM = 8  # times the room's power
RANGE_DB = 55  # below a take's loudest
EARLY_SAMPLES = round(1.1 * RATE_HZ)  # a sound may be matched while this much of it is still to come
SPREAD_SAMPLES = RATE_HZ // 4  # around a peak, from which it must stand out
PEAK_DEVIATIONS = 6.4  # noise reaches this about once a day
MARGIN_PER_DEVIATION = 3


class MatchedFilter(NamedTuple):
    kernel: Tensor

    @classmethod
    def of(cls, take: Samples) -> Self:
        """Only what stands out from the room before the sound is kept."""
        length = round(TEMPLATE_S * RATE_HZ)
        spectrum = _spectrum(np.pad(take, (0, length))[:length])
        power = functional.avg_pool2d(spectrum.abs()[None] ** 2, 3, 1, padding=1)[0].clamp(min=1e-14)
        room = power[:, :ROOM_FRAMES].mean(1, keepdim=True)
        faintest = power[LOWEST_BIN:].max() * 10 ** (-RANGE_DB / 10)
        weights = (1 - ABOVE_ROOM * room / power).clamp(min=0) * (power / faintest).clamp(max=1).sqrt()
        return cls(_wave(spectrum.sgn() * weights, length))

    def margin(self, whitened: Tensor) -> float:
        """Above zero if the sound begins in this, which comes from `whiten`."""
        length = len(whitened) + EARLY_SAMPLES
        size = length + -length % 8_192  # which is quick to transform
        product = torch.fft.rfft(whitened, size) * torch.fft.rfft(self.kernel, size).conj()
        power = torch.fft.irfft(product)[: length - len(self.kernel)].double() ** 2
        sums = power.cumsum(0)
        spread = (sums[SPREAD_SAMPLES:] - sums[:-SPREAD_SAMPLES]) / SPREAD_SAMPLES
        peaks = power[SPREAD_SAMPLES // 2 : -SPREAD_SAMPLES // 2] / (spread + 1e-9)
        return MARGIN_PER_DEVIATION * (float(peaks.max().sqrt()) - PEAK_DEVIATIONS)


def make_matched_filter(takes: Sequence[Samples]) -> MatchedFilter | None:
    """From the take that is most like the others. None unless most of them have its waveform."""
    takes = takes[-MAX_TAKES:]
    whitened = [whiten(np.pad(take, RATE_HZ)) for take in takes]
    best, best_margin = None, 0.0
    for number, matched_filter in enumerate(map(MatchedFilter.of, takes)):
        others = whitened[:number] + whitened[number + 1 :]
        margin = float(np.median([matched_filter.margin(other) for other in others]))
        if margin > best_margin:
            best, best_margin = matched_filter, margin
    return best


def whiten(wave: Samples) -> Tensor:
    """The wave with only its phases left."""
    return _wave(_spectrum(wave).sgn(), len(wave))


def _spectrum(wave: Samples) -> Tensor:
    """[bins, frames]"""
    return torch.stft(
        torch.tensor(wave).float(), FFT_SIZE, FFT_SIZE // 2, window=_window(), return_complex=True
    )


def _wave(spectrum: Tensor, length: int) -> Tensor:
    """Where every bin has a magnitude of one, the deviation is about one."""
    spectrum[:LOWEST_BIN] = 0
    wave: Tensor = torch.istft(spectrum, FFT_SIZE, FFT_SIZE // 2, window=_window(), length=length)
    return wave.mul(FFT_SIZE**0.5).clamp(-LIMIT, LIMIT)


def _window() -> Tensor:
    return torch.hann_window(FFT_SIZE).sqrt()

"""The building blocks of the synthetic sounds. Every signal is six seconds long."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from act_core.audio.acoustics import RATE_HZ
from act_core.audio.stream import Samples
from act_core.ontology import ClassId

Item = TypeVar("Item")
Signal = NDArray[np.floating]
Synthesisers = Mapping[tuple[ClassId, ...], Callable[[Generator], Signal]]  # by the labels of their sounds

TIMES = np.arange(6 * RATE_HZ) / RATE_HZ
MAX_HARMONICS = 24
# Partials, as ratios to the lowest.
BAR_PARTIALS = (1, 2.76, 5.4)
BELL_PARTIALS = (1, 1.5, 2.3, 2.9, 4.1)


class SyntheticClip(NamedTuple):
    wave: Samples
    labels: tuple[ClassId, ...]


def synthesise(synthesisers: Synthesisers, clips_each: int, random: Generator) -> Iterator[SyntheticClip]:
    for labels, synthesiser in synthesisers.items():
        for _ in range(clips_each):
            yield SyntheticClip(synthesiser(random).astype(np.float32), labels)


def log_uniform(low: float, high: float, random: Generator) -> float:
    return float(low * (high / low) ** random.random())


def one_of(choices: Sequence[Item], random: Generator) -> Item:
    """Like `random.choice`, for items that do not make an array."""
    return choices[int(random.integers(len(choices)))]


def sine(frequency_hz: Signal | float) -> Signal:
    return np.sin(2 * np.pi * frequency_hz * TIMES)


def tone(pitch_hz: Signal | float, random: Generator, *, roll_off: float | None = None) -> Signal:
    """All harmonics or only the odd ones. The nth has an amplitude of about n ** -roll_off."""
    pitches_hz = np.broadcast_to(pitch_hz, TIMES.shape)
    phase = (2 * np.pi * np.cumsum(pitches_hz) / RATE_HZ % (2 * np.pi)).astype(np.float32)
    exponent = -(roll_off or random.uniform(1, 5))
    stride = int(random.integers(1, 3))
    below_nyquist = int(RATE_HZ / 2 / pitches_hz.max())
    numbers = range(1, min(MAX_HARMONICS, max(1, below_nyquist)) + 1, stride)
    return mix([random.uniform(0.4, 1) * number**exponent * np.sin(number * phase) for number in numbers])


def pulses(on_s: float, off_s: float, random: Generator, *, count: int = 1, rest_s: float = 0) -> Signal:
    """A gate with soft edges: groups of `count` pulses, and a rest after each group."""
    group_s = count * (on_s + off_s)
    in_cycle_s = TIMES % (group_s + rest_s)
    is_on = (in_cycle_s < group_s) & (in_cycle_s % (on_s + off_s) < on_s)
    edge = np.hanning(int(RATE_HZ * log_uniform(0.001, 0.015, random)))
    return np.convolve(is_on, edge / edge.sum(), "same")


def struck(pitch_hz: float, partials: Sequence[float], since_strike_s: Signal, decay_s: float) -> Signal:
    """Decaying partials, the higher ones faster. It is silent where `since_strike_s` is negative."""
    ringing = np.zeros(len(TIMES))
    for ratio in partials:
        if ratio * pitch_hz < RATE_HZ / 2:
            ringing += sine(pitch_hz * ratio) * np.exp(-abs(since_strike_s) * ratio / decay_s) / ratio
    return np.where(since_strike_s >= 0, ringing, 0)


def mix(signals: Sequence[Signal]) -> Signal:
    total: Signal = np.sum(signals, axis=0)
    return total

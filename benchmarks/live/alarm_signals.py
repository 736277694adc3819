"""The standard alarm patterns as cheap sounders make them, in simulated rooms."""

from typing import Literal, get_args

import numpy as np
from numpy.random import Generator

from act_core.audio.acoustics import RATE_HZ, add_reverb
from act_core.audio.stream import Samples

Sounder = Literal["3 kHz", "520 Hz"]
SOUNDERS: tuple[Sounder, ...] = get_args(Sounder)


def smoke_alarm(sounder: Sounder, random: Generator, *, cycles: int = 2) -> Samples:
    on_s = random.uniform(0.45, 0.6)
    pulses = [(4.0 * cycle + pulse, on_s) for cycle in range(cycles) for pulse in range(3)]
    return _sound(sounder, pulses, 4 * cycles, random)


def carbon_monoxide_alarm(sounder: Sounder, random: Generator, *, cycles: int = 2) -> Samples:
    pulses = [(5.7 * cycle + 0.2 * pulse, 0.1) for cycle in range(cycles) for pulse in range(4)]
    return _sound(sounder, pulses, 5.7 * (cycles - 1) + 2, random)


def low_battery(random: Generator, *, chirps: int = 3) -> Samples:
    period_s, on_s = random.uniform(30, 60), random.uniform(0.02, 0.15)
    pulses = [(chirp * period_s, on_s) for chirp in range(chirps)]
    return _sound("3 kHz", pulses, (chirps - 1) * period_s + 3, random)


def in_a_room(wave: Samples, random: Generator) -> Samples:
    """From a bedroom to a bare hall, and from beside the sounder to across the room."""
    return add_reverb(wave, random.uniform(0.3, 0.9), random.uniform(0.3, 2), random)


def _sound(sounder: Sounder, pulses: list[tuple[float, float]], seconds: float, random: Generator) -> Samples:
    """`pulses` has the start and the length of each. The tempo is up to 10% off, and the pitch drifts."""
    stretch = random.uniform(0.9, 1.1)
    times = np.arange(round(seconds * stretch * RATE_HZ)) / RATE_HZ / stretch
    gate = np.zeros(len(times))
    for start_s, on_s in pulses:
        gate += np.clip(np.minimum(times - start_s, start_s + on_s - times) / 0.004, 0, 1)
    pitch_hz = random.uniform(2_850, 3_500) if sounder == "3 kHz" else random.uniform(490, 550)
    drift = 1 + random.uniform(0, 0.01) * np.sin(2 * np.pi * random.uniform(0.1, 3) * times)
    phase = 2 * np.pi * np.cumsum(pitch_hz * drift) / RATE_HZ
    square = sum(np.sin(number * phase) / number for number in range(1, int(7_500 / pitch_hz) + 1, 2))
    return (0.5 * gate * square).astype(np.float32)

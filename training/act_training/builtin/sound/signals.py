"""Alarms, telephones, tones and noise: the corpus has few, and users need them. Each is a few oscillators."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from act_core.audio.acoustics import RATE_HZ, noise
from act_core.audio.stream import Samples

Signal = NDArray[np.floating]
Makers = dict[str, Callable[[Generator], Signal]]

TIMES = np.arange(6 * RATE_HZ) / RATE_HZ
BAR, BELL = (1, 2.76, 5.4), (1, 1.5, 2.3, 2.9, 4.1)  # their partials, as ratios to the lowest


def signals(each: int, random: Generator, makers: Makers | None = None) -> Iterator[tuple[Samples, str]]:
    """Waves with their labels, joined by "|"."""
    for labels, make in (makers or _MAKERS).items():
        for _ in range(each):
            yield make(random).astype(np.float32), labels


def between(low: float, high: float, random: Generator) -> float:
    return float(low * (high / low) ** random.random())


def tone(pitch_hz: Signal | float, random: Generator, *, fall: float | None = None) -> Signal:
    """Harmonics that weaken as their number to the power `fall`."""
    pitch = np.broadcast_to(pitch_hz, TIMES.shape)
    phase = (2 * np.pi * np.cumsum(pitch) / RATE_HZ % (2 * np.pi)).astype(np.float32)
    fall, skip = fall or random.uniform(1, 5), int(random.integers(1, 3))
    harmonics = range(1, min(24, max(1, int(RATE_HZ / 2 / pitch.max()))) + 1, skip)
    harmonic: Signal = np.sum([random.uniform(0.4, 1) * n**-fall * np.sin(n * phase) for n in harmonics], 0)
    return harmonic


def pulses(on_s: float, off_s: float, random: Generator, *, count: int = 1, rest_s: float = 0) -> Signal:
    """Groups of `count` pulses, with a rest after each group."""
    group_s = count * (on_s + off_s)
    place = TIMES % (group_s + rest_s)
    edge = np.hanning(int(RATE_HZ * between(0.001, 0.015, random)))
    return np.convolve((place < group_s) & (place % (on_s + off_s) < on_s), edge / edge.sum(), "same")


def struck(pitch_hz: float, partials: Sequence[float], since_s: Signal, decay_s: float) -> Signal:
    audible = [ratio for ratio in partials if ratio * pitch_hz < RATE_HZ / 2]
    rings = [
        np.sin(2 * np.pi * pitch_hz * r * TIMES) * np.exp(-abs(since_s) * r / decay_s) / r for r in audible
    ]
    ringing: Signal = np.sum(rings, 0) * (since_s >= 0)
    return ringing


def _smoke_alarm(random: Generator) -> Signal:
    on_s, fast_s = random.uniform(0.4, 0.65), random.uniform(0.08, 0.3)
    three = pulses(on_s, 1 - on_s, random, count=3, rest_s=1)  # ISO 8201's pattern
    gate = three if random.random() < 0.65 else pulses(fast_s, fast_s * random.uniform(0.3, 1), random)
    warble = 1 + 0.03 * random.random() ** 4 * np.sin(2 * np.pi * random.uniform(5, 40) * TIMES)
    return tone(random.uniform(2_800, 3_600) * warble, random) * gate


def _beeps(random: Generator) -> Signal:
    on_s, count = between(0.05, 0.5, random), int(random.choice([1, 1, 1, 2, 3, 5]))
    gate = pulses(on_s, between(0.06, 0.4, random), random, count=count, rest_s=between(0.4, 5, random))
    decay = np.exp(-(TIMES - np.maximum.accumulate(TIMES * (gate < 0.01))) / between(0.08, 5, random))
    beeps: Signal = tone(between(400, 2_800, random), random) * gate * decay
    return beeps


def _alarm_clock(random: Generator) -> Signal:
    beat_s = random.uniform(0.05, 0.08)
    gate = pulses(beat_s, beat_s, random, count=int(random.choice([2, 4, 4])), rest_s=8 * beat_s)
    return tone(random.choice([2_048, 4_096]) * random.uniform(0.9, 1.1), random) * gate


def _doorbell(random: Generator) -> Signal:
    tunes = [(0, -4), (0, -4), (0, -3), (0, -5), (0, -4, 0, -4), (0, -4, -2, -9), (0, -4, -7)]
    pitch_hz = between(500, 1_100, random)
    gap_s = between(0.25, 0.9, random)
    decay_s = between(0.3, 1.5, random)
    partials = [BAR, (1, 2, 3, 4, 5), (1, 3, 5, 7)][random.integers(3)]  # a chime bar, or its imitation
    notes = enumerate(tunes[random.integers(len(tunes))])
    chimes: Signal = np.sum(
        [struck(pitch_hz * 2 ** (note / 12), partials, TIMES - n * gap_s, decay_s) for n, note in notes], 0
    )
    return chimes


def _telephone(random: Generator) -> Signal:
    pitch_hz, period_s = between(700, 1_800, random), 1 / random.uniform(9, 25)
    british = random.random() < 0.3
    gate = (
        pulses(0.4, 0.2, random, count=2, rest_s=1.8)
        if british
        else pulses(random.uniform(1, 2), 2.5, random)
    )
    if random.random() < 0.5:  # an electronic trill
        return tone(pitch_hz * np.where(TIMES % period_s < period_s / 2, 1, 1.25), random) * gate
    strikes = np.where(gate > 0.5, TIMES // period_s * period_s, 0)
    since_s, decay_s = TIMES - np.maximum.accumulate(strikes), between(0.15, 0.8, random)
    partials = np.array(BELL) * random.uniform(0.95, 1.05, len(BELL))
    return sum(struck(pitch_hz * gong, [*partials], since_s, decay_s) for gong in (1, 1.24)) + 0 * TIMES


def _ringtone(random: Generator) -> Signal:
    notes = random.choice([0, 2, 4, 5, 7, 9, 11, 12], random.integers(4, 14))
    note_s = random.uniform(0.07, 0.18)
    pitch_hz = between(600, 1_400, random) * 2 ** (notes[(TIMES / note_s).astype(int) % len(notes)] / 12)
    gate = pulses(0.9 * note_s, 0.1 * note_s, random, count=len(notes), rest_s=len(notes) * note_s)
    return tone(pitch_hz, random) * gate


def _line_tone(choices: Sequence[Sequence[float]], random: Generator) -> Signal:
    line: Signal = np.sin(2 * np.pi * np.outer(choices[int(random.integers(len(choices)))], TIMES)).sum(0)
    return line


def _dialling(random: Generator) -> Signal:
    key_s = random.uniform(0.15, 0.6)
    keys = (TIMES / key_s).astype(int)
    rows, columns = (random.choice(hz, 50)[keys] for hz in ([697, 770, 852, 941], [1_209, 1_336, 1_477]))
    pair: Signal = np.sin(2 * np.pi * rows * TIMES) + np.sin(2 * np.pi * columns * TIMES)
    return pair * pulses(0.5 * key_s, 0.5 * key_s, random)


def _busy(random: Generator) -> Signal:
    beat_s = random.uniform(0.25, 0.5)
    return _line_tone([(480, 620), (425,), (400,)], random) * pulses(beat_s, beat_s, random)


def _siren(random: Generator) -> Signal:
    low_hz = random.uniform(400, 750)
    period_s, span = [(random.uniform(2.5, 6), 2.2), (random.uniform(0.2, 0.5), 2.2), (1.2, 1.3)][
        random.integers(3)
    ]
    swing = (1 - np.cos(2 * np.pi * (TIMES / period_s + random.random()))) / 2
    return tone(low_hz * (1 + (span - 1) * (swing.round() if span < 2 else swing)), random, fall=1.5)


def _warning_siren(random: Generator) -> Signal:
    swing = np.abs(np.sin(np.pi * (TIMES / random.uniform(7, 20) + random.random()))) ** 0.6
    pitch_hz = random.uniform(400, 750) * (0.45 + 0.55 * swing)
    return tone(pitch_hz, random, fall=1.5) + random.random() * tone(pitch_hz * 5 / 6, random, fall=1.5)


def _buzzer(random: Generator) -> Signal:
    gate = pulses(between(0.3, 1.5, random), between(0.2, 3, random), random)
    return tone(between(100, 450, random), random, fall=random.uniform(0.1, 0.8)) * gate


def _hum(random: Generator) -> Signal:
    return tone(float(random.choice([50, 60, 50, 60, 100, 120])), random, fall=between(0.5, 5, random))


def _sine(random: Generator) -> Signal:
    pitch_hz = float(random.choice([440, 1_000, *160 * 44 ** random.random(4)]))
    return np.sin(2 * np.pi * pitch_hz * TIMES)


def _sweep(random: Generator) -> Signal:
    ends_hz = random.permutation([between(30, 300, random), between(3_000, 7_900, random)])
    return tone(np.geomspace(ends_hz[0], ends_hz[1], len(TIMES)), random, fall=9)


_MAKERS: Makers = {
    "Smoke detector, smoke alarm|Fire alarm": _smoke_alarm,
    "Beep, bleep": _beeps,
    "Alarm clock": _alarm_clock,
    "Doorbell|Ding-dong": _doorbell,
    "Telephone bell ringing": _telephone,
    "Ringtone": _ringtone,
    "Telephone dialing, DTMF": _dialling,
    "Dial tone": lambda random: _line_tone([(350, 440), (350, 450)], random),
    "Busy signal": _busy,
    "Siren": _siren,
    "Civil defense siren|Siren": _warning_siren,
    "Buzzer": _buzzer,
    "Mains hum": _hum,
    "Sine wave": _sine,
    "Chirp tone": _sweep,
    "White noise": lambda random: noise(len(TIMES), random.uniform(-0.2, 0.4), random),
    "Pink noise": lambda random: noise(len(TIMES), random.uniform(0.7, 2), random),
}

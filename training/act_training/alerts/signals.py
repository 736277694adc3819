"""Fire sounders, sirens and doorbells beyond those that the tagger learnt from.

Their labels are model-made.
"""

import numpy as np
from numpy.random import Generator

from act_core.audio.acoustics import RATE_HZ
from act_training.builtin.sound.signals import BAR, TIMES, Makers, Signal, between, pulses, struck, tone

WESTMINSTER = (0, -4, -2, -9, -9, -2, 0, -4)


def _in_threes(random: Generator) -> Signal:
    return pulses(0.5, 0.5, random, count=3, rest_s=1)


def _electric_bell(random: Generator) -> Signal:
    partials, decay_s = [1, *random.uniform(1.4, 8, 7)], between(0.2, 2, random)
    since_s, pitch_hz = TIMES % (1 / random.uniform(12, 45)), between(600, 1_800, random)
    ringing = [random.random() * struck(pitch_hz * ratio, [1], since_s, decay_s / 8) for ratio in partials]
    clatter = random.normal(0, 1, len(TIMES)) * np.exp(-since_s / 0.003) * random.random()
    bell: Signal = np.sum([part for part in ringing if np.ndim(part)], 0) + clatter
    return bell


def _fire_sounder(random: Generator) -> Signal:
    fall = random.uniform(0.3, 2)
    match random.integers(7):
        case 0:  # a slow whoop
            rising = TIMES % (period_s := random.uniform(1, 4.5)) / period_s
            pitch_hz = random.uniform(400, 600) + rising * random.uniform(400, 1_000)
            return tone(pitch_hz, random, fall=fall) * (rising < 0.88)
        case 1:  # a sweep, up or down
            place = (TIMES * between(1, 9, random) * random.choice([-1, 1])) % 1
            low_hz, span = [(800, 1.25), (500, 2.4), (2_400, 1.25)][random.integers(3)]
            return tone(low_hz * random.uniform(0.9, 1.1) * span**place, random, fall=fall)
        case 2:  # two tones in turn
            high = TIMES * random.uniform(1.5, 4) % 1 < 0.5
            return tone(random.uniform(600, 900) * np.where(high, 1.22, 1), random, fall=fall)
        case 3:  # the low tone for bedrooms
            return tone(random.uniform(480, 560), random, fall=fall) * _in_threes(random)
        case 4:  # a rasping horn
            rasp = 1 + np.sign(np.sin(2 * np.pi * between(50, 450, random) * TIMES))
            steady = random.random() < 0.4
            horn: Signal = tone(random.uniform(1_200, 3_400), random) * rasp
            return horn if steady else horn * _in_threes(random)
        case 5:
            return _electric_bell(random)
    gate = pulses(between(0.1, 3, random), between(0.03, 0.5, random), random)
    return tone(random.uniform(2_700, 4_000), random) * gate


def _siren(random: Generator) -> Signal:
    """A rotor that winds up, holds and runs down, heard through moving air."""
    knots = np.sort([random.uniform(0.3, 1), random.uniform(0.85, 1), 1, 1])[:: random.choice([-1, 1])]
    drift = 1 + 0.01 * np.sin(2 * np.pi * random.uniform(0.1, 0.6) * TIMES)
    pitch_hz = between(350, 1_000, random) * np.interp(TIMES, np.linspace(0, TIMES[-1], 4), knots) * drift
    ratios = [(1,), (1, 5 / 6), (1, 3 / 4), (1, 2 / 3), (1, 0.97, 0.81)][random.integers(5)]
    gusts = (np.exp(np.interp(TIMES, np.linspace(0, 6, 25), random.normal(0, 0.5, 25))) for _ in ratios)
    voices = [
        tone(pitch_hz * r, random, fall=random.uniform(1, 3)) * g for r, g in zip(ratios, gusts, strict=True)
    ]
    siren: Signal = np.sum(voices, 0)
    return siren


def _doorbell(random: Generator) -> Signal:
    tunes = [(0, -4), (0, -3), (0, -4), (0, -5), (0,), (0, -4, 0, -4), (0, -3, -7), WESTMINSTER]
    pitch_hz, gap_s = between(450, 1_500, random), between(0.2, 1, random)
    partials = [(1,), BAR, (1, 2, 3), (1, 3, 5, 7, 9), (1, 2, 3, 4, 5, 6), (1, 2.76, 5.4, 8.9)][
        random.integers(6)
    ]
    decay_s, cut_short, chime = between(0.2, 2.5, random), random.random() < 0.4, np.zeros(len(TIMES))
    tune = tunes[random.integers(len(tunes))]
    for at, note in enumerate(tune):
        since_s, hertz = TIMES - at * gap_s, pitch_hz * 2 ** (note / 12)
        rings = np.zeros(len(TIMES))
        for ratio in partials:
            rings += (1 if ratio == 1 else between(0.03, 1.5, random)) * struck(
                hertz * ratio, [1], since_s, decay_s
            )
        chime += rings * ((since_s < gap_s) if cut_short and at + 1 < len(tune) else 1)
        thud = random.normal(0, random.random() ** 4, len(TIMES))  # the plunger's
        chime += thud * (since_s >= 0) * np.exp(-abs(since_s) / 0.01)
    return chime[: round(RATE_HZ * (len(tune) * gap_s + 2 * decay_s))]


SOUNDERS: Makers = {"Fire alarm": _fire_sounder, "Civil defense siren|Siren": _siren, "Doorbell": _doorbell}

"""Synthetic alert sounds that the corpus has few of, and their look-alikes. They are model-labelled."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from act_core.audio.acoustics import RATE_HZ
from act_core.class_ids import BEEP, BIRD, DOORBELL, FIRE_ALARM, MUSIC, SIREN, SMOKE_DETECTOR, VEHICLE_HORN
from act_core.ontology import ClassId
from act_training.builtin.sound.oscillators import (
    BAR_PARTIALS,
    TIMES,
    Signal,
    Synthesisers,
    log_uniform,
    mix,
    one_of,
    pulses,
    sine,
    struck,
    tone,
)
from act_training.class_ids import CIVIL_DEFENSE_SIREN
from act_training.data.corpus import parse_labels

# In semitones from the first note.
PENTATONIC = (0, 2, 4, 7, 9, 12)
WESTMINSTER = (0, -4, -2, -9, -9, -2, 0, -4)
DOORBELL_TUNES = ((0, -4), (0, -3), (0, -4), (0, -5), (0,), (0, -4, 0, -4), (0, -3, -7), WESTMINSTER)
# As ratios to the lowest.
DOORBELL_PARTIALS: tuple[Sequence[float], ...] = (
    (1,),
    BAR_PARTIALS,
    (1, 2, 3),
    (1, 3, 5, 7, 9),
    (1, 2, 3, 4, 5, 6),
    (1, 2.76, 5.4, 8.9),
)
# As ratios to the highest.
SIREN_CHORDS: tuple[Sequence[float], ...] = ((1,), (1, 5 / 6), (1, 3 / 4), (1, 2 / 3), (1, 0.97, 0.81))


def _temporal_three(random: Generator) -> Signal:
    """ISO 8201's gate: three pulses and a rest."""
    return pulses(0.5, 0.5, random, count=3, rest_s=1)


def _electric_bell(random: Generator) -> Signal:
    partials = [1, *random.uniform(1.4, 8, 7)]
    decay_s = log_uniform(0.2, 2, random) / 8
    since_strike_s = TIMES % (1 / random.uniform(12, 45))
    pitch_hz = log_uniform(600, 1_800, random)
    ringing = [random.random() * struck(pitch_hz * ratio, [1], since_strike_s, decay_s) for ratio in partials]
    clatter = random.normal(0, 1, len(TIMES)) * np.exp(-since_strike_s / 0.003) * random.random()
    return mix([*ringing, clatter])


def _fire_alarm(random: Generator) -> Signal:
    roll_off = random.uniform(0.3, 2)
    match random.integers(7):
        case 0:  # a slow whoop
            period_s = random.uniform(1, 4.5)
            phase = TIMES % period_s / period_s
            pitch_hz = random.uniform(400, 600) + phase * random.uniform(400, 1_000)
            return tone(pitch_hz, random, roll_off=roll_off) * (phase < 0.88)
        case 1:  # a sweep, up or down
            phase = (TIMES * log_uniform(1, 9, random) * random.choice([-1, 1])) % 1
            low_hz, pitch_ratio = one_of([(800, 1.25), (500, 2.4), (2_400, 1.25)], random)
            return tone(low_hz * random.uniform(0.9, 1.1) * pitch_ratio**phase, random, roll_off=roll_off)
        case 2:  # two alternating tones
            is_high = TIMES * random.uniform(1.5, 4) % 1 < 0.5
            return tone(random.uniform(600, 900) * np.where(is_high, 1.22, 1), random, roll_off=roll_off)
        case 3:  # the low tone for bedrooms
            return tone(random.uniform(480, 560), random, roll_off=roll_off) * _temporal_three(random)
        case 4:  # a rasping horn
            rasp = 1 + np.sign(sine(log_uniform(50, 450, random)))
            is_steady = random.random() < 0.4
            horn: Signal = tone(random.uniform(1_200, 3_400), random) * rasp
            return horn if is_steady else horn * _temporal_three(random)
        case 5:
            return _electric_bell(random)
        case _:  # shrill beeps
            gate = pulses(log_uniform(0.1, 3, random), log_uniform(0.03, 0.5, random), random)
            return tone(random.uniform(2_700, 4_000), random) * gate


def _civil_defence_siren(random: Generator) -> Signal:
    """A rotor that winds up or runs down, heard through gusts of wind."""
    speeds = sorted([random.uniform(0.3, 1), random.uniform(0.85, 1), 1, 1])
    if one_of([True, False], random):
        speeds.reverse()
    speed = np.interp(TIMES, np.linspace(0, TIMES[-1], len(speeds)), speeds)
    drift = 1 + 0.01 * sine(random.uniform(0.1, 0.6))
    pitch_hz = log_uniform(350, 1_000, random) * speed * drift
    notes = []
    for ratio in one_of(SIREN_CHORDS, random):
        gusts = np.exp(np.interp(TIMES, np.linspace(0, 6, 25), random.normal(0, 0.5, 25)))
        notes.append(tone(pitch_hz * ratio, random, roll_off=random.uniform(1, 3)) * gusts)
    return mix(notes)


def _doorbell(random: Generator) -> Signal:
    first_pitch_hz = log_uniform(450, 1_500, random)
    gap_s = log_uniform(0.2, 1, random)
    partials = one_of(DOORBELL_PARTIALS, random)
    decay_s = log_uniform(0.2, 2.5, random)
    is_monophonic = random.random() < 0.4  # each note cuts off the one before
    tune = one_of(DOORBELL_TUNES, random)

    chime = np.zeros(len(TIMES))
    for index, semitones in enumerate(tune):
        since_strike_s = TIMES - index * gap_s
        pitch_hz = first_pitch_hz * 2 ** (semitones / 12)
        note = np.zeros(len(TIMES))
        for ratio in partials:
            gain = 1 if ratio == 1 else log_uniform(0.03, 1.5, random)
            note += gain * struck(pitch_hz * ratio, [1], since_strike_s, decay_s)
        if is_monophonic and index < len(tune) - 1:
            note[since_strike_s >= gap_s] = 0
        plunger_noise = random.normal(0, random.random() ** 4, len(TIMES))
        chime += note + plunger_noise * (since_strike_s >= 0) * np.exp(-abs(since_strike_s) / 0.01)
    duration_s = len(tune) * gap_s + 2 * decay_s
    return chime[: round(RATE_HZ * duration_s)]


def _piezo(random: Generator) -> Signal:
    """A smoke alarm's sounder, whose pitch wanders a little."""
    wander = 1 + 0.02 * random.random() ** 3 * sine(log_uniform(0.3, 40, random))
    return tone(random.uniform(2_800, 3_600) * wander, random, roll_off=random.uniform(1.5, 5))


def _smoke_alarm(random: Generator) -> Signal:
    on_s = random.uniform(0.45, 0.7)
    return _piezo(random) * pulses(on_s, 1 - on_s, random, count=3, rest_s=1)


def _alarm_chirps(random: Generator) -> Signal:
    """The same sounder when there is no fire: a low battery's chirp, or carbon monoxide's four pulses."""
    if one_of([True, False], random):
        return _piezo(random) * pulses(log_uniform(0.01, 0.15, random), 6, random)
    return _piezo(random) * pulses(0.1, 0.1, random, count=4, rest_s=6)


def _appliance_beeps(random: Generator) -> Signal:
    pitch_hz = one_of([2_048, 2_048, 4_096, 2_400, log_uniform(900, 2_700, random)], random)
    on_s = log_uniform(0.1, 1, random)
    gate = pulses(on_s, on_s * random.uniform(0.5, 2), random, count=int(random.integers(1, 6)), rest_s=6)
    return tone(pitch_hz * random.uniform(0.95, 1.05), random) * gate


def _car_horn(random: Generator) -> Signal:
    pitch_hz = random.uniform(310, 450) * (1 + 0.003 * sine(random.uniform(3, 30)))
    ratios = one_of([(1,), (1, 1.19), (1, 1.25), (1, 1.22)], random)
    chord = mix([tone(pitch_hz * ratio, random, roll_off=random.uniform(0.1, 0.9)) for ratio in ratios])
    count = int(random.integers(1, 4))
    return chord * pulses(
        log_uniform(0.15, 1.5, random), random.uniform(0.08, 0.4), random, count=count, rest_s=6
    )


def _wind_chimes(random: Generator) -> Signal:
    tubes_hz = log_uniform(500, 3_000, random) * 2 ** (np.array(PENTATONIC) / 12)
    decay_s = log_uniform(0.3, 3, random)
    strikes_s = random.uniform(-2, 6, random.integers(14, 40))
    return mix(
        [
            random.random() * struck(random.choice(tubes_hz), BAR_PARTIALS, TIMES - at_s, decay_s)
            for at_s in strikes_s
        ]
    )


def _whistling_bird(random: Generator) -> Signal:
    note_s = log_uniform(0.08, 0.6, random)
    phase = TIMES % note_s / note_s
    slide = random.choice([-1, 1]) * random.uniform(0.06, 0.4) * phase + random.normal(0, 0.1) * np.sin(
        np.pi * phase
    )
    notes_hz = random.uniform(2_200, 4_500) * np.exp(random.normal(0, 0.06, 80))[(TIMES / note_s).astype(int)]
    envelope = np.sin(np.pi * np.minimum(1, phase / random.uniform(0.4, 0.9))) ** 2
    song: Signal = tone(notes_hz * np.exp(slide), random, roll_off=6) * envelope
    return song


def _mallet_tune(random: Generator) -> Signal:
    """A music box or a glockenspiel, which a doorbell's two notes must be told from."""
    notes_hz = log_uniform(300, 1_500, random) * 2 ** (np.array(PENTATONIC) / 12)
    partials = one_of(DOORBELL_PARTIALS, random)
    decay_s = log_uniform(0.15, 1, random)
    beats_s = np.arange(-1, 6, random.uniform(0.14, 0.3))
    return mix([struck(random.choice(notes_hz), partials, TIMES - at_s, decay_s) for at_s in beats_s])


NO_CLASS: tuple[ClassId, ...] = ()
ALERT_SIGNALS: Synthesisers = {
    (FIRE_ALARM,): _fire_alarm,
    (SMOKE_DETECTOR,): _smoke_alarm,
    (CIVIL_DEFENSE_SIREN, SIREN): _civil_defence_siren,
    (DOORBELL,): _doorbell,
    (BEEP,): _appliance_beeps,
    (VEHICLE_HORN,): _car_horn,
}
LOOK_ALIKE_SIGNALS: Synthesisers = {
    NO_CLASS: _alarm_chirps,
    parse_labels("Wind chime"): _wind_chimes,
    (BIRD,): _whistling_bird,
    (MUSIC, *parse_labels("Glockenspiel")): _mallet_tune,
}

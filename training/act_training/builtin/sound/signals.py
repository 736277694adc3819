"""Synthetic alarms, telephones, tones and noise. The corpus has few of them, and users need them."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from act_core.audio.acoustics import noise
from act_core.class_ids import (
    BEEP,
    DOORBELL,
    FIRE_ALARM,
    RINGTONE,
    SINE_WAVE,
    SIREN,
    SMOKE_DETECTOR,
    TELEPHONE_BELL_RINGING,
)
from act_training.builtin.sound.oscillators import (
    BAR_PARTIALS,
    BELL_PARTIALS,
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
from act_training.class_ids import (
    ALARM_CLOCK,
    BUSY_SIGNAL,
    BUZZER,
    CHIRP_TONE,
    CIVIL_DEFENSE_SIREN,
    DIAL_TONE,
    DING_DONG,
    MAINS_HUM,
    PINK_NOISE,
    TELEPHONE_DIALING,
    WHITE_NOISE,
)

# In semitones from the first note.
DOORBELL_TUNES = ((0, -4), (0, -4), (0, -3), (0, -5), (0, -4, 0, -4), (0, -4, -2, -9), (0, -4, -7))
MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11, 12)
DTMF_ROWS_HZ = (697, 770, 852, 941)
DTMF_COLUMNS_HZ = (1_209, 1_336, 1_477)


def _smoke_alarm(random: Generator) -> Signal:
    on_s = random.uniform(0.4, 0.65)
    fast_on_s = random.uniform(0.08, 0.3)
    gate = pulses(on_s, 1 - on_s, random, count=3, rest_s=1)  # ISO 8201's pattern
    if random.random() >= 0.65:
        gate = pulses(fast_on_s, fast_on_s * random.uniform(0.3, 1), random)
    warble_depth = 0.03 * random.random() ** 4
    warble = 1 + warble_depth * sine(random.uniform(5, 40))
    return tone(random.uniform(2_800, 3_600) * warble, random) * gate


def _beeps(random: Generator) -> Signal:
    on_s = log_uniform(0.05, 0.5, random)
    count = int(random.choice([1, 1, 1, 2, 3, 5]))
    off_s = log_uniform(0.06, 0.4, random)
    gate = pulses(on_s, off_s, random, count=count, rest_s=log_uniform(0.4, 5, random))
    since_onset_s = TIMES - np.maximum.accumulate(TIMES * (gate < 0.01))
    decay = np.exp(-since_onset_s / log_uniform(0.08, 5, random))
    beeps: Signal = tone(log_uniform(400, 2_800, random), random) * gate * decay
    return beeps


def _alarm_clock(random: Generator) -> Signal:
    beat_s = random.uniform(0.05, 0.08)
    gate = pulses(beat_s, beat_s, random, count=int(random.choice([2, 4, 4])), rest_s=8 * beat_s)
    return tone(random.choice([2_048, 4_096]) * random.uniform(0.9, 1.1), random) * gate


def _doorbell(random: Generator) -> Signal:
    pitch_hz = log_uniform(500, 1_100, random)
    gap_s = log_uniform(0.25, 0.9, random)
    decay_s = log_uniform(0.3, 1.5, random)
    partials = one_of([BAR_PARTIALS, (1, 2, 3, 4, 5), (1, 3, 5, 7)], random)  # a bar, or an imitation of one
    notes = [
        struck(pitch_hz * 2 ** (semitones / 12), partials, TIMES - index * gap_s, decay_s)
        for index, semitones in enumerate(one_of(DOORBELL_TUNES, random))
    ]
    return mix(notes)


def _telephone(random: Generator) -> Signal:
    pitch_hz = log_uniform(700, 1_800, random)
    period_s = 1 / random.uniform(9, 25)
    if random.random() < 0.3:  # the British double ring
        gate = pulses(0.4, 0.2, random, count=2, rest_s=1.8)
    else:
        gate = pulses(random.uniform(1, 2), 2.5, random)

    if random.random() < 0.5:  # an electronic trill
        is_low = TIMES % period_s < period_s / 2
        return tone(pitch_hz * np.where(is_low, 1, 1.25), random) * gate
    strikes_s = np.where(gate > 0.5, TIMES // period_s * period_s, 0)
    since_strike_s = TIMES - np.maximum.accumulate(strikes_s)
    decay_s = log_uniform(0.15, 0.8, random)
    partials = list(np.array(BELL_PARTIALS) * random.uniform(0.95, 1.05, len(BELL_PARTIALS)))
    return mix(
        [struck(bell_hz, partials, since_strike_s, decay_s) for bell_hz in (pitch_hz, 1.24 * pitch_hz)]
    )


def _ringtone(random: Generator) -> Signal:
    tune = random.choice(MAJOR_SCALE, random.integers(4, 14))
    note_s = random.uniform(0.07, 0.18)
    semitones = tune[(TIMES / note_s).astype(int) % len(tune)]
    pitch_hz = log_uniform(600, 1_400, random) * 2 ** (semitones / 12)
    gate = pulses(0.9 * note_s, 0.1 * note_s, random, count=len(tune), rest_s=len(tune) * note_s)
    return tone(pitch_hz, random) * gate


def _chord(frequencies_hz: Sequence[float]) -> Signal:
    return mix([sine(frequency_hz) for frequency_hz in frequencies_hz])


def _dial_tone(random: Generator) -> Signal:
    return _chord(one_of([(350, 440), (350, 450)], random))


def _dialling(random: Generator) -> Signal:
    key_s = random.uniform(0.15, 0.6)
    key_numbers = (TIMES / key_s).astype(int)
    row_hz = random.choice(DTMF_ROWS_HZ, 50)[key_numbers]
    column_hz = random.choice(DTMF_COLUMNS_HZ, 50)[key_numbers]
    return mix([sine(row_hz), sine(column_hz)]) * pulses(0.5 * key_s, 0.5 * key_s, random)


def _busy_signal(random: Generator) -> Signal:
    beat_s = random.uniform(0.25, 0.5)
    chords_hz: list[Sequence[float]] = [(480, 620), (425,), (400,)]
    return _chord(one_of(chords_hz, random)) * pulses(beat_s, beat_s, random)


def _siren(random: Generator) -> Signal:
    low_hz = random.uniform(400, 750)
    # Each is a period in seconds, and the ratio of the highest pitch to the lowest.
    wail = (random.uniform(2.5, 6), 2.2)
    yelp = (random.uniform(0.2, 0.5), 2.2)
    two_tone = (1.2, 1.3)
    pattern = one_of([wail, yelp, two_tone], random)
    period_s, pitch_ratio = pattern
    height = (1 - np.cos(2 * np.pi * (TIMES / period_s + random.random()))) / 2
    if pattern == two_tone:
        height = height.round()
    return tone(low_hz * (1 + (pitch_ratio - 1) * height), random, roll_off=1.5)


def _civil_defence_siren(random: Generator) -> Signal:
    period_s = random.uniform(7, 20)
    height = np.abs(np.sin(np.pi * (TIMES / period_s + random.random()))) ** 0.6
    pitch_hz = random.uniform(400, 750) * (0.45 + 0.55 * height)
    upper = tone(pitch_hz, random, roll_off=1.5)
    lower = random.random() * tone(pitch_hz * 5 / 6, random, roll_off=1.5)
    return mix([upper, lower])


def _buzzer(random: Generator) -> Signal:
    gate = pulses(log_uniform(0.3, 1.5, random), log_uniform(0.2, 3, random), random)
    return tone(log_uniform(100, 450, random), random, roll_off=random.uniform(0.1, 0.8)) * gate


def _mains_hum(random: Generator) -> Signal:
    pitch_hz = float(random.choice([50, 60, 50, 60, 100, 120]))
    return tone(pitch_hz, random, roll_off=log_uniform(0.5, 5, random))


def _sine_wave(random: Generator) -> Signal:
    test_tones_hz = [440, 1_000]
    others_hz = [log_uniform(160, 7_040, random) for _ in range(4)]
    return sine(one_of([*test_tones_hz, *others_hz], random))


def _sweep(random: Generator) -> Signal:
    start_hz, end_hz = random.permutation([log_uniform(30, 300, random), log_uniform(3_000, 7_900, random)])
    return tone(np.geomspace(start_hz, end_hz, len(TIMES)), random, roll_off=9)


def _white_noise(random: Generator) -> Signal:
    return noise(len(TIMES), random.uniform(-0.2, 0.4), random)


def _pink_noise(random: Generator) -> Signal:
    return noise(len(TIMES), random.uniform(0.7, 2), random)


SIGNALS: Synthesisers = {
    (SMOKE_DETECTOR, FIRE_ALARM): _smoke_alarm,
    (BEEP,): _beeps,
    (ALARM_CLOCK,): _alarm_clock,
    (DOORBELL, DING_DONG): _doorbell,
    (TELEPHONE_BELL_RINGING,): _telephone,
    (RINGTONE,): _ringtone,
    (TELEPHONE_DIALING,): _dialling,
    (DIAL_TONE,): _dial_tone,
    (BUSY_SIGNAL,): _busy_signal,
    (SIREN,): _siren,
    (CIVIL_DEFENSE_SIREN, SIREN): _civil_defence_siren,
    (BUZZER,): _buzzer,
    (MAINS_HUM,): _mains_hum,
    (SINE_WAVE,): _sine_wave,
    (CHIRP_TONE,): _sweep,
    (WHITE_NOISE,): _white_noise,
    (PINK_NOISE,): _pink_noise,
}

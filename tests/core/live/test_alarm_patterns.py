"""The standard alarms are heard with a fake tagger, which knows nothing of them."""

import numpy as np
import pytest
import soundfile
import soxr
from recordings import RATE_HZ as ROOM_RATE_HZ
from songs import RATE_HZ, song

from act_core.audio.acoustics import add_reverb
from act_core.live.alerts.chirps import ChirpCounter
from act_core.live.alerts.keys import CO_ALARM, LOW_BATTERY, SMOKE_ALARM
from act_core.live.alerts.patterns import HISTORY_S, Match, find_patterns
from act_core.live.alerts.settings import AlertSettings

TEMPORAL_THREE = [(0, 0.5), (1, 0.5), (2, 0.5), (4, 0.5)]
TEMPORAL_FOUR = [(start + 0.2 * pulse, 0.1) for start in (0, 5.7) for pulse in range(4)]
EVEN_BEEPS = [(0.35 * pulse, 0.2) for pulse in range(12)]
ALARM_CLOCK = [(second + 0.125 * pulse, 0.06) for second in range(5) for pulse in range(4)]


def sounder(pulses, pitch_hz=3_150, stretch=1):
    """A square wave whose pitch drifts, in a room, at an RMS of 0.03 while it sounds."""
    times = np.arange(round((pulses[-1][0] + 3) * stretch * RATE_HZ)) / RATE_HZ
    gate = sum((times / stretch >= start) & (times / stretch < start + length) for start, length in pulses)
    phase = 2 * np.pi * np.cumsum(pitch_hz * (1 + 0.005 * np.sin(3 * times))) / RATE_HZ
    square = sum(np.sin(n * phase) / n for n in range(1, 7_500 // pitch_hz + 1, 2))
    wave = add_reverb(np.pad(gate * square, (2 * RATE_HZ, 0)), 0.5, 0.7, np.random.default_rng(0))
    return (0.03 * wave / wave[2 * RATE_HZ :][gate > 0].std()).astype(np.float32)


def under_song(wave, gain=1):
    return wave + 0.03 * gain * song(len(wave))


def alarms_in(wave):
    length = round(HISTORY_S * RATE_HZ)
    padded = np.pad(wave, (length, 0))
    found = [find_patterns(padded[end - length : end]) for end in range(length, len(padded), RATE_HZ)]
    return {
        name for name in ("smoke", "carbon_monoxide") for each in found if getattr(each, name).margin_db > 0
    }


@pytest.mark.parametrize(
    ("pitch_hz", "stretch"), [(3_150, 1), (2_850, 0.9), (3_500, 1.1), (4_600, 1), (520, 1), (495, 1.08)]
)
def test_three_pulses_are_smoke_even_under_louder_music(pitch_hz, stretch):
    assert alarms_in(under_song(sounder(TEMPORAL_THREE, pitch_hz, stretch), gain=1.5)) == {"smoke"}


@pytest.mark.parametrize(("pitch_hz", "stretch"), [(3_150, 1), (2_850, 0.9), (3_500, 1.1), (520, 1)])
def test_four_short_pulses_are_carbon_monoxide_under_music(pitch_hz, stretch):
    assert alarms_in(under_song(sounder(TEMPORAL_FOUR, pitch_hz, stretch))) == {"carbon_monoxide"}


def test_even_beeping_at_an_alarms_pitch_is_smoke():
    assert alarms_in(under_song(sounder(EVEN_BEEPS))) == {"smoke"}


@pytest.mark.parametrize(
    ("pulses", "pitch_hz"),
    [(TEMPORAL_THREE, 2_048), (ALARM_CLOCK, 3_150), ([(0, 0.5), (1, 0.5)], 3_150), ([(0, 3)], 3_150)],
    ids=["a microwave", "an alarm clock", "two beeps", "a whistle"],
)
def test_other_beeps_are_no_alarm(pulses, pitch_hz):
    assert alarms_in(under_song(sounder(pulses, pitch_hz), gain=0.01)) == set()


@pytest.mark.parametrize(
    "wave", [0.1 * song(20 * RATE_HZ), np.zeros(2 * RATE_HZ, np.float32)], ids=["music", "zeros"]
)
def test_there_is_no_alarm_in(wave):
    assert alarms_in(wave) == set()


def in_faint_noise(wave):
    padded = np.pad(wave, 2 * RATE_HZ)
    return (0.05 * padded + np.random.default_rng(0).normal(0, 1e-3, len(padded))).astype(np.float32)


@pytest.mark.parametrize(("glide_hz", "alarms"), [(0, {"carbon_monoxide"}), (150, set()), (-150, set())])
def test_four_notes_that_slide_are_a_bird(glide_hz, alarms):
    pitches_hz = 3_100 + np.linspace(0, glide_hz, RATE_HZ // 10)
    note = np.pad(np.sin(2 * np.pi * pitches_hz.cumsum() / RATE_HZ), (0, RATE_HZ // 10))
    assert alarms_in(in_faint_noise(np.tile(note, 4))) == alarms


def test_birds_among_wind_chimes_are_no_alarm(shared):
    wave, _ = soundfile.read(shared / "corpus/everyday/audioset-eval/Y0c8754kaMq4_mix-c941-0.opus")
    assert alarms_in(np.pad(wave, (0, RATE_HZ)).astype(np.float32)) == set()


def test_three_strikes_that_die_away_are_no_alarm():
    times = np.arange(RATE_HZ) / RATE_HZ
    strike = np.sin(2 * np.pi * 3_150 * times) * np.exp(-7 * times)
    assert alarms_in(in_faint_noise(np.tile(strike, 3))) == set()


def test_a_monitor_that_beeps_without_the_pause_is_no_alarm():
    assert alarms_in(under_song(sounder([(1.1 * beep, 0.35) for beep in range(5)]), gain=0.01)) == set()


def alerts_to(room, wave, key):
    room.play(soxr.resample(wave, RATE_HZ, ROOM_RATE_HZ), alerts=AlertSettings({key: "normal"}), block_s=1.28)
    return [line.alert for line in room.lines_of("alert")]


def test_whoever_asks_for_the_smoke_alarm_is_told_of_carbon_monoxide(fake_room):
    assert alerts_to(fake_room, sounder(TEMPORAL_FOUR), SMOKE_ALARM) == [CO_ALARM]


def test_a_chirp_is_measured_where_it_sounds_and_not_in_its_echo():
    wave = sounder([(0, 0.05)])[: 4 * RATE_HZ]
    chirp = find_patterns(np.pad(wave, (round(HISTORY_S * RATE_HZ) - len(wave), 0))).chirp
    assert chirp.began_s_ago == pytest.approx(2, abs=0.02)


def test_chirps_like_clockwork_are_a_low_battery(fake_room):
    chirps = sounder([(0, 0.05), (16, 0.05), (32, 0.05)])
    assert alerts_to(fake_room, chirps, LOW_BATTERY) == [LOW_BATTERY]


@pytest.mark.parametrize(
    ("times_s", "pitches_hz", "is_series"),
    [
        ((0, 40, 80), (3_200, 3_200, 3_200), True),
        ((0, 40, 120), (3_200, 3_200, 3_200), True),
        ((0, 40, 55, 80), (3_200, 3_200, 3_200, 3_200), True),
        ((0, 40, 70), (3_200, 3_200, 3_200), False),
        ((0, 5, 10), (3_200, 3_200, 3_200), False),
        ((0, 40, 80), (3_200, 3_600, 3_200), False),
    ],
)
def test_only_chirps_of_one_pitch_at_even_times_are_a_series(times_s, pitches_hz, is_series):
    counter = ChirpCounter()
    answers = [
        counter.completes_series(Match(5, 1, hz, -30), at_s)
        for at_s, hz in zip(times_s, pitches_hz, strict=True)
    ]
    assert answers[-1] == is_series


@pytest.mark.parametrize("edge_at_s", [39.9, 41.3], ids=["first", "last"])
def test_a_chirp_is_judged_by_the_window_that_heard_it_best(edge_at_s):
    matches = {at_s: Match(6, 1.5, 3_200, -25) for at_s in (0, 40, 80)}
    matches[edge_at_s] = Match(3, edge_at_s - 38.5, 3_080, -41)
    counter = ChirpCounter()
    answers = [counter.completes_series(match, at_s) for at_s, match in sorted(matches.items())]
    assert answers[-1]

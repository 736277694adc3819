import numpy as np
import pytest
import soxr
from scipy.signal import butter, sosfilt

from act_core.audio.decoding import decode
from act_core.audio.faults.check import MAX_STRETCHES
from act_core.audio.files.opening import open_array, open_file
from act_resources import sample_sounds

RATE_HZ = 16_000
TIMES = np.arange(30 * RATE_HZ) / RATE_HZ
MIDDLE = (TIMES >= 10) & (TIMES < 22)
HISS = np.random.default_rng(0).standard_normal(len(TIMES))
SOUND = 0.1 * np.sin(2 * np.pi * 330 * TIMES + 40 * np.sin(TIMES)) + 0.01 * HISS


def sine(hertz):
    return np.sin(2 * np.pi * hertz * TIMES)


def notes_of(*channels, rate_hz=RATE_HZ, start_s=0):
    *_, last = decode(open_array(np.column_stack(channels), rate_hz), [8_000], start_s)
    return last.measurements.technical_notes


def in_middle(faulty):
    return np.where(MIDDLE, faulty, SOUND)


@pytest.mark.parametrize(
    ("channels", "text"),
    [
        ([in_middle((12 * SOUND).clip(-1, 1))], "Clipping"),
        ([in_middle((12 * SOUND).clip(-1, 1) / 3)], "Clipping"),
        ([in_middle(SOUND + 0.01 * sine(50))], "Mains hum at 50 Hz"),
        ([in_middle(SOUND + 0.01 * sine(120.2))], "Mains hum at 60 Hz"),
        ([SOUND, in_middle(1e-4 * HISS)], "Dead channel: the right channel is silent"),
        ([SOUND, SOUND, in_middle(0)], "Dead channel: channel 3 is silent"),
        ([SOUND, in_middle(-SOUND)], "Inverted channel: left and right are out of phase"),
        ([in_middle(0)], "Long silence"),
        ([in_middle(0.001 * HISS)], "Long silence"),
    ],
)
def test_a_fault_is_noted_with_its_times(channels, text):
    [note] = notes_of(*channels)
    assert note.text == text
    assert (note.start, note.end) == pytest.approx((10, 22), abs=1)


@pytest.mark.parametrize(
    "channels",
    [
        pytest.param([SOUND, np.roll(SOUND, 5_000)], id="stereo"),
        pytest.param([np.round(32_767 * sine(31)) / 32_768], id="a tone at full scale"),
        pytest.param([0.5 * np.sign(sine(500))], id="a square wave"),
        pytest.param([SOUND + 0.1 * sine(49)], id="a low G"),
        pytest.param([SOUND * (sine(1) > 0)], id="beeps"),
        pytest.param([0.001 * HISS], id="a quiet room"),
        pytest.param([20 * SOUND], id="floating point over full scale"),
        pytest.param([SOUND, SOUND, SOUND, 0 * SOUND, SOUND, SOUND], id="5.1 with no bass channel"),
    ],
)
def test_a_sound_recording_has_no_notes(channels):
    assert notes_of(*channels) == ()


@pytest.mark.parametrize("start_s", [4.5, 4.98, 16.37])
def test_a_dropout_is_noted_once_wherever_it_falls(start_s):
    [note] = notes_of(np.where((start_s <= TIMES) & (start_s + 0.05 > TIMES), 0, SOUND))
    assert (note.kind, note.start, note.end) == (
        "dropout",
        *(pytest.approx(start_s + s, abs=0.006) for s in (0, 0.05)),
    )


def test_countless_dropouts_are_joined():
    assert len(notes_of(np.where(TIMES % 0.25 < 0.02, 0, SOUND))) == MAX_STRETCHES


def test_upsampled_audio_has_a_low_bandwidth():
    [note] = notes_of(soxr.resample(SOUND[: 8 * RATE_HZ], RATE_HZ, 48_000), rate_hz=48_000)
    assert note.text == "Low bandwidth: about 7.7 kHz of a possible 24 kHz"


def siren_in_a_street(period_s):
    """At 48 kHz. Its highest harmonic reaches 7.3 kHz, and the street's noise slopes on above that."""
    times = np.arange(6 * 48_000) / 48_000
    phase = 2 * np.pi * np.cumsum(1_050 - 400 * np.cos(2 * np.pi * times / period_s)) / 48_000
    siren = sum(0.1 * np.sin(number * phase) for number in range(1, 6))
    return siren + sosfilt(butter(2, 3_000, fs=48_000, output="sos"), 0.003 * HISS[: len(times)])


@pytest.mark.parametrize("period_s", [0.3, 1, 3])
def test_a_tone_that_glides_is_not_a_low_bandwidth(period_s):
    assert notes_of(siren_in_a_street(period_s), rate_hz=48_000) == ()


def test_a_tone_that_glides_through_a_telephone_has_one():
    wave = soxr.resample(soxr.resample(siren_in_a_street(1), 48_000, 8_000), 8_000, 48_000)
    [note] = notes_of(wave + 1e-4 * HISS[: len(wave)], rate_hz=48_000)
    assert note.kind == "low bandwidth"


def test_noise_that_comes_and_goes_with_the_tone_is_no_background():
    """As a lossy codec leaves it, above a cry that was recorded at a low rate."""
    wave = siren_in_a_street(1)
    [note] = notes_of(wave * (1.1 + np.sin(np.arange(len(wave)) / 1_000)) / 2, rate_hz=48_000)
    assert note.kind == "low bandwidth"


@pytest.mark.parametrize("sample", sample_sounds(), ids=lambda sample: sample.stem)
def test_the_samples_have_no_notes(sample):
    with open_file(sample) as stream:
        *_, last = decode(stream, [8_000])
    assert last.measurements.technical_notes == ()


def test_hum_is_timed_across_batches_of_seconds():
    [note] = notes_of(np.concatenate([SOUND, in_middle(SOUND + 0.01 * sine(50))]))
    assert (note.start, note.end) == pytest.approx((40, 52), abs=1)


def test_times_count_from_the_start_of_the_file():
    assert notes_of(in_middle(0), start_s=5)[0].start == 10


@pytest.mark.parametrize("rate_hz", [1_000, 1_999, 11_025, 768_000])
@pytest.mark.parametrize("seconds", [0.002, 3.001])
def test_any_rate_and_length_is_checked(rate_hz, seconds):
    assert notes_of(np.resize(0.1 * HISS, round(seconds * rate_hz)), rate_hz=rate_hz) == ()

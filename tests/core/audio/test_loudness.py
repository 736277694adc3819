import re
import shutil
import subprocess

import numpy as np
import pytest
import soundfile
from scipy.signal import sosfilt

from act_core.audio.biquads import CHUNK, Biquad, BiquadFilter
from act_core.audio.decoding import decode
from act_core.audio.files.opening import open_array, open_file


def sine(level_db, seconds, rate_hz=48_000, hertz=1_000, phase=0.0):
    times = np.arange(round(seconds * rate_hz)) / rate_hz
    return 10 ** (level_db / 20) * np.sin(2 * np.pi * hertz * times + phase)


def measured(*channels, rate_hz=48_000):
    *_, last = decode(open_array(np.column_stack(channels), rate_hz), [8_000])
    return last.measurements


def test_the_filter_matches_scipys_however_the_stream_is_cut():
    biquads = [Biquad(1, -2, 1, -1.99, 0.99003), Biquad(1.5, -2.7, 1.2, -1.69, 0.73)]
    wave = np.random.default_rng(0).standard_normal((2, 200 * CHUNK)).astype(np.float32)
    filter_block = BiquadFilter(biquads, channels=2)
    filtered = np.hstack([filter_block(block) for block in np.split(wave, [1, 30, 5_000], axis=1)])
    expected = sosfilt([[*biquad[:3], 1, *biquad[3:]] for biquad in biquads], wave)
    np.testing.assert_allclose(filtered, expected, atol=1e-4)


@pytest.mark.parametrize("rate_hz", [8_000, 44_100, 192_000])
def test_the_ebus_reference_tone_reads_minus_23_lufs(rate_hz):
    tone = sine(-23, 2, rate_hz)
    assert measured(tone, tone, rate_hz=rate_hz).loudness_lufs == pytest.approx(-23, abs=0.1)


def test_quiet_passages_are_gated_out():
    """Case 4 of EBU Tech 3341, at half its length."""
    levels = [(-72, 5), (-36, 5), (-23, 30), (-36, 5), (-72, 5)]
    wave = np.concatenate([sine(level_db, seconds, 16_000) for level_db, seconds in levels])
    assert measured(wave, wave, rate_hz=16_000).loudness_lufs == pytest.approx(-23, abs=0.1)


def test_a_sound_shorter_than_a_block_is_measured_as_if_silence_followed():
    assert measured(sine(-20, 0.1)).loudness_lufs == pytest.approx(-23 - 6, abs=0.1)


def test_the_true_peak_lies_between_the_samples():
    wave = sine(0, 1, hertz=12_000, phase=np.pi / 4) * np.hanning(48_000)  # no sample is over -3 dBFS
    assert measured(0 * wave, wave).true_peak_db == pytest.approx(0, abs=0.1)


def test_the_true_peak_is_found_at_the_end_of_a_flat_top():
    wave = np.concatenate([np.linspace(0, 0.5, 500), np.full(500, 0.5), np.zeros(500)])
    assert measured(wave).true_peak_db == pytest.approx(measured(wave[::-1]).true_peak_db, abs=0.001)


def test_digital_silence_has_neither():
    measurements = measured(np.zeros(48_000))
    assert (measurements.loudness_lufs, measurements.true_peak_db) == (None, None)


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="FFmpeg is not installed")
@pytest.mark.parametrize(("name", "channels"), [("a.wav", 1), ("a.wav", 6), ("a.ogg", 6)])
def test_both_match_ffmpegs_meter(tmp_path, name, channels):
    noise = np.random.default_rng(0).standard_normal((44_100, channels))
    soundfile.write(
        tmp_path / name, noise * np.geomspace(0.005, 0.1, channels) * np.hanning(44_100)[:, None], 44_100
    )
    command = ["ffmpeg", "-i", tmp_path / name, "-af", "ebur128=peak=true", "-f", "null", "-"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    expected = [float(figure) for figure in re.findall(r"(?:I|Peak): +(\S+)", log)[-2:]]
    with open_file(tmp_path / name) as stream:
        *_, last = decode(stream, [8_000])
    assert [last.measurements.loudness_lufs, last.measurements.true_peak_db] == pytest.approx(
        expected, abs=0.3
    )

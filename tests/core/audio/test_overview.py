import numpy as np
import pytest
import soundfile

from act_core.audio.files import overview
from act_core.audio.spectrum import BANDS, to_hertz, to_mel


@pytest.mark.parametrize("longest_column_s", [0.5, 0])
def test_an_ultrasonic_tone_shows_at_its_time_and_frequency(tmp_path, monkeypatch, longest_column_s):
    monkeypatch.setattr(overview, "LONGEST_COLUMN_S", longest_column_s)
    monkeypatch.setattr(overview, "COLUMNS", 20)
    times = np.arange(4 * 96_000) / 96_000
    soundfile.write(tmp_path / "bat.wav", 0.5 * np.sin(2 * np.pi * 40_000 * times) * (times >= 2), 96_000)
    drawn = overview.draw_overview(str(tmp_path / "bat.wav"))
    assert drawn.end_s == 4
    assert drawn.rate_hz == 96_000
    assert drawn.extremes[0, :, 1] == pytest.approx([0] * 10 + [0.5] * 10, abs=0.07)
    band = drawn.decibels[15].argmax()
    assert to_hertz((band + 0.5) / BANDS * to_mel(48_000)) == pytest.approx(40_000, rel=0.02)
    assert drawn.decibels[5].max() < -100


@pytest.mark.parametrize("longest_column_s", [0.5, 0])
def test_each_channel_has_its_own_waveform(tmp_path, monkeypatch, longest_column_s):
    monkeypatch.setattr(overview, "LONGEST_COLUMN_S", longest_column_s)
    monkeypatch.setattr(overview, "COLUMNS", 20)
    soundfile.write(tmp_path / "a.wav", np.outer(np.sin(np.arange(8_000)), [0.5, 0, -0.25]), 8_000)
    drawn = overview.draw_overview(str(tmp_path / "a.wav"))
    assert drawn.extremes.max((1, 2)) == pytest.approx([0.5, 0, 0.25], abs=0.01)

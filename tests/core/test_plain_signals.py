"""What every tape leader and quiet room holds must never become a voice or an animal."""

import re

import numpy as np
import pytest
from scipy.signal import butter, sosfilt

RATE_HZ = 48_000
TIMES = np.arange(6 * RATE_HZ) / RATE_HZ
NOISE = np.random.default_rng(0).standard_normal(len(TIMES))


def tone(*pitches_hz):
    return sum(np.sin(2 * np.pi * pitch * TIMES) / n for n, pitch in enumerate(pitches_hz, start=1))


SIGNALS = {
    "digital silence": (0 * TIMES, "^silence$"),
    "dither": (np.round(0.5 * NOISE) / 2**15, "^silence$"),
    "hiss": (0.1 * NOISE, "hiss"),
    "faint tape hiss": (1e-3 * sosfilt(butter(1, 5_000, fs=RATE_HZ, output="sos"), NOISE), "hiss"),
    "50 Hz hum": (0.1 * tone(50, 100, 150, 250) + 1e-4 * NOISE, "hum"),
    "pure 60 Hz hum": (0.02 * tone(60), "hum"),
    "1 kHz line-up tone": (0.125 * tone(1_000), "tone"),
    "440 Hz": (0.5 * tone(440), "tone"),
    "5 kHz": (0.05 * tone(5_000), "tone"),
}


@pytest.mark.parametrize("style", ["sentence", "label"])
@pytest.mark.parametrize("name", SIGNALS)
def test_it_is_called_what_it_is(captioner, name, style):
    wave, pattern = SIGNALS[name]
    caption = captioner.caption(wave, rate_hz=RATE_HZ, style=style).caption.lower()
    assert re.search(pattern, caption.replace("white noise", "hiss"))
    assert not re.search(r"\b(and|while|as|then)\b", caption)

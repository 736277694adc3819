"""Synthetic speech, at the rate of the other test recordings."""

import io
import re
import shutil
import subprocess

import numpy as np
import pytest
import soundfile
import soxr
from recordings import RATE_HZ


def say(text, voice="en-us"):
    if not shutil.which("espeak-ng"):
        pytest.skip("espeak-ng is not installed: it speaks the test's words")
    made = subprocess.run(
        ["espeak-ng", "-v", voice, "-s", "150", "--stdout", text], capture_output=True, check=True
    )
    wave, rate_hz = soundfile.read(io.BytesIO(made.stdout), dtype="float32")
    return 0.6 * soxr.resample(np.trim_zeros(wave), rate_hz, RATE_HZ)


def quiet(seconds):
    return np.zeros(round(seconds * RATE_HZ), np.float32)


def words_of(lines):
    return re.findall(r"\w+", " ".join(line.text for line in lines).lower())

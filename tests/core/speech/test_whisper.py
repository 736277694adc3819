import os
import subprocess
import sys

import pytest

from act_core.speech.whisper import Word, whole_words


@pytest.mark.parametrize(
    ("pieces", "is_english", "expected"),
    [
        ([" Un", "believ", "able", " caf", "é", "'s"], True, [" Unbelievable", " café's"]),
        (["我", "的", "i", "Phone", "很", "好"], False, ["我", "的", "iPhone", "很", "好"]),
        (["น", "้", "ำ"], False, ["น้", "ำ"]),
        ([" well", "-known", " 1", ",000"], False, [" well-known", " 1,000"]),
    ],
)
def test_a_line_cannot_break_inside_a_word(pieces, is_english, expected):
    words = whole_words((Word(0, 1, piece, "zh") for piece in pieces), is_english=is_english)
    assert [word.text for word in words] == expected


@pytest.mark.slow
def test_the_voice_detectors_telemetry_is_turned_off_when_it_is_first_used():
    code = """
import os, sys, numpy
from act_core.speech.voice import find_voice
assert "onnxruntime" not in sys.modules
assert "ORT_DISABLE_TELEMETRY" not in os.environ
find_voice(numpy.sin(numpy.arange(16_000, dtype="float32")))
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
"""
    environment = {key: value for key, value in os.environ.items() if key != "ORT_DISABLE_TELEMETRY"}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

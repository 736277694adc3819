import numpy as np
import pytest

from act_core.speech import RATE_HZ
from act_core.speech.languages import split_by_language
from act_core.speech.passages import Passage
from act_core.speech.voice import Span
from act_core.speech.whisper import Transcription

ENGLISH = {"en": 0.9, "fr": 0.02, "cy": 0.02}
FRENCH = {"en": 0.02, "fr": 0.9, "cy": 0.02}
PERHAPS_FRENCH = {"en": 0.1, "fr": 0.3, "cy": 0.35}
STRONG_ACCENT = {"en": 0.03, "fr": 0.02, "cy": 0.92}
LIKELY_FRENCH = {"en": 0.1, "fr": 0.6, "cy": 0.1}
ACCENTED_ENGLISH = {"en": 0.05, "fr": 0.02, "cy": 0.7}


class Detector:
    def __init__(self, scores):
        self._scores = iter(scores)

    def language_probabilities(self, _, *, quick=False):
        return next(self._scores) if quick else ENGLISH

    def transcribe(self, _, language, **__):
        return Transcription(log_probability={"fr": -0.3, "en": -0.6, "cy": -1.1}[language])


@pytest.mark.parametrize(
    ("scores", "previous", "expected"),
    [
        ([ENGLISH, FRENCH, ENGLISH], None, [(0, "en"), (4, "fr"), (8, "en")]),
        ([ENGLISH, ACCENTED_ENGLISH, ENGLISH], None, [(0, "en")]),
        ([ENGLISH, PERHAPS_FRENCH, FRENCH], None, [(0, "en"), (4, "fr")]),
        ([ENGLISH, ENGLISH, LIKELY_FRENCH], None, [(0, "en"), (8, "fr")]),
        ([ENGLISH, STRONG_ACCENT, ENGLISH], None, [(0, "en")]),
        ([FRENCH, FRENCH, FRENCH], "en", [(0, "fr")]),
        (3 * [ACCENTED_ENGLISH], "en", [(0, "en")]),
    ],
)
def test_the_language_changes_only_to_one_that_is_proved(scores, previous, expected):
    passage = Passage(np.zeros(12 * RATE_HZ), 0, [Span(0, 3), Span(4, 7), Span(8, 11)])
    parts = split_by_language(passage, Detector(scores), previous)
    assert [(part.voice_span.start, language) for part, language in parts] == expected

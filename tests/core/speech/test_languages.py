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
NEITHER = {"en": 0.2, "fr": 0.1, "cy": 0.4}


class Detector:
    def __init__(self, scores, in_full_window=None):
        self._scores = iter(scores)
        self._in_full_window = in_full_window
        self._last = None

    def language_probabilities(self, wave, *, quick=False):
        if len(wave) > 4 * RATE_HZ:  # several utterances
            return ENGLISH
        if quick:
            self._last = next(self._scores)
            return self._last
        return self._in_full_window or self._last

    def transcribe(self, _, language, **__):
        return Transcription(log_probability={"fr": -0.3, "en": -0.6, "cy": -1.1}[language])


@pytest.mark.parametrize(
    ("scores", "previous", "expected"),
    [
        ([ENGLISH, FRENCH, ENGLISH], None, [(0, "en"), (4, "fr"), (8, "en")]),
        ([ENGLISH, ACCENTED_ENGLISH, ENGLISH], None, [(0, "en")]),
        ([ENGLISH, PERHAPS_FRENCH, FRENCH], None, [(0, "en"), (4, "fr")]),
        ([ENGLISH, NEITHER, FRENCH], None, [(0, "en"), (4, "fr")]),
        ([ENGLISH, NEITHER, ENGLISH], None, [(0, "en")]),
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


@pytest.mark.parametrize(("first_guess", "expected"), [("fr", ["en", "fr"]), ("cy", ["en"])])
def test_a_sentence_in_doubt_changes_language_if_the_full_window_agrees(first_guess, expected):
    passage = Passage(np.zeros(8 * RATE_HZ), 0, [Span(0, 3), Span(4, 7)])
    detector = Detector([ENGLISH, {"en": 0.1, first_guess: 0.4}], in_full_window=FRENCH)
    assert [language for _, language in split_by_language(passage, detector, "en")] == expected

from pathlib import Path

import pytest
import soxr
from recordings import RATE_HZ as VOICE_RATE_HZ
from voices import say

from act_core import CaptionerError
from act_core.options import MOST_TERM_CHARACTERS, Options
from act_core.speech import RATE_HZ
from act_core.speech.passages import Passage
from act_core.speech.transcription import Transcriber
from act_core.speech.whisper import Whisper


def test_terms_are_tidied_however_they_are_typed():
    assert Options(terms=" Ann  Lee;Łódź,\r\nAnn Lee,").terms == "Ann Lee, Łódź"


def test_too_many_terms_are_refused():
    with pytest.raises(CaptionerError, match="at most 500 characters"):
        Options(terms="x" * (MOST_TERM_CHARACTERS + 1))


@pytest.mark.slow
def test_a_listed_name_is_spelt_as_listed(tiny_whisper):
    wave = soxr.resample(say("My sister Catherine lives in the city."), VOICE_RATE_HZ, RATE_HZ)
    transcriber = Transcriber(Whisper(Path(tiny_whisper)), Options(language="en", terms="Kathryn, Okonkwo"))
    assert "Kathryn" in "".join(word.text for word in transcriber.transcribe(Passage.find(wave, 0)))

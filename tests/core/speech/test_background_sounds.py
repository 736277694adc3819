import numpy as np
import pytest
import soundfile

from act_core.options import Options
from act_core.speech import RATE_HZ
from act_core.timeline import Speech, tells_of_speech


@pytest.mark.slow
def test_the_rooms_hiss_before_the_first_words_is_no_sound(shared, captioner, tmp_path):
    voice = soundfile.read(shared / "speech/readers/2033-164914-0001.opus")[0]
    wave = np.concatenate([np.zeros(RATE_HZ), 0.06 * voice / voice.std()])
    wave += np.random.default_rng(0).normal(0, 0.0016, len(wave))
    soundfile.write(tmp_path / "tape.wav", wave, RATE_HZ)
    speech = (Speech(1.5, len(wave) / RATE_HZ, "But she said.", "en"),)
    [timeline] = captioner.caption_each(
        [str(tmp_path / "tape.wav")], Options(), known_speech=lambda _: speech
    )
    assert tells_of_speech(timeline.segments[0].caption)

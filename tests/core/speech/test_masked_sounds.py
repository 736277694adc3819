from dataclasses import replace

import pytest
import soundfile

from act_core.formats.subtitles import to_srt
from act_core.options import Options
from act_core.speech import RATE_HZ
from act_core.timeline import Speech


@pytest.mark.slow
@pytest.mark.parametrize("rings", [False, True])
def test_a_doorbell_under_dialogue_is_told(shared, captioner, tmp_path, rings):
    wave = soundfile.read(shared / "speech/readers/1688-142285-0000.opus", dtype="float32")[0][: 8 * RATE_HZ]
    if rings:
        bell = soundfile.read(shared / "corpus/audio/protosound/doorbell_lib_3-8e86.opus", dtype="float32")[
            0
        ][: 3 * RATE_HZ]
        wave[3 * RATE_HZ : 3 * RATE_HZ + len(bell)] += bell * wave.std() / bell.std()
    soundfile.write(tmp_path / "scene.wav", wave, RATE_HZ, "FLOAT")
    speech = (Speech(0, 4, "One.", "en"), Speech(4, 8, "Two.", "en"))
    [timeline] = captioner.caption_each(
        [str(tmp_path / "scene.wav")], Options(), known_speech=lambda _: speech
    )
    assert ("bell" in to_srt(replace(timeline, speech=speech))) == rings

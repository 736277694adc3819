import pytest
import soundfile


@pytest.mark.parametrize("seconds", [1, 1.8])
def test_a_few_words_are_speech_even_without_other_beams(shared, captioner, tmp_path, seconds):
    wave, rate_hz = soundfile.read(shared / "speech/readers/1998-15444-0001.opus")
    soundfile.write(tmp_path / "words.wav", wave[int(0.6 * rate_hz) :][: int(seconds * rate_hz)], rate_hz)
    assert captioner.caption(tmp_path / "words.wav", beam_size=1).caption == "A woman speaks"

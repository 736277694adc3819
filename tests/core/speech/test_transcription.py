"""With real Whisper models. The fake tagger hears no speech in a voice, and the words must not need it to."""

import json

import numpy as np
import pytest
import soundfile
import soxr
from fake_tagger import fake_captioner
from recordings import RATE_HZ, encode, write
from voices import quiet, say, words_of

from act_core import Library
from act_core.options import Options
from act_core.speech.whisper import Whisper
from act_training.data.corpus import read_clips

pytestmark = pytest.mark.slow

STORY = """
Good morning. Yesterday we walked to the station together. The weather was beautiful, and the children
were happy. My brother is working in the hospital. Please remember to open the window. Tomorrow we will
visit the museum. The library is closed in the afternoon. I would like a cup of coffee. The government
has made a difficult decision. There is a computer on the table. We are going to the mountains in
December. The president is speaking on television. My daughter is studying history at the university.
Everybody enjoyed the dinner. Thank you very much."""
LANDMARKS = """
yesterday station weather children brother hospital window museum library government computer mountains
president television university everybody""".split()  # noqa: SIM905
SPANISH = "Buenos días. Muchas gracias por todo. Mi hermano trabaja en el hospital de la ciudad."


def transcribe(model, *waves, **options):
    wave = np.concatenate(waves)
    return fake_captioner().caption(wave, rate_hz=RATE_HZ, speech_model=model, **options).speech


def read(path):
    wave, rate_hz = soundfile.read(path, dtype="float32")
    return soxr.resample(wave, rate_hz, RATE_HZ)


def test_a_film_gets_subtitles_with_its_sounds_between_the_lines(cli, tmp_path, whisper, knocking):
    greeting = [quiet(2), say("Good morning. Is anybody at home?"), quiet(0.4)]
    request = [quiet(0.4), say("Please open the window."), quiet(1)]
    wave = np.concatenate([*greeting, knocking[: 2 * RATE_HZ], *request])
    film = encode(tmp_path / "film.mp4", wave, "aac", picture="mpeg4")
    status, out, _ = cli("caption", film, "--speech", "--speech-model", whisper, "--format", "srt")
    text = out.lower()
    assert status == 0
    assert text.index("good morning") < text.index("knock") < text.index("open the window")
    assert "speak" not in text
    assert out.splitlines()[1].startswith(("00:00:01,9", "00:00:02,0", "00:00:02,1"))


def test_speech_longer_than_a_window_is_whole_and_in_order(whisper):
    speech = transcribe(whisper, say(STORY), language="en")
    assert speech[-1].end > 35
    assert [word for word in words_of(speech) if word in LANDMARKS] == LANDMARKS
    times = [time for line in speech for time in (line.start, line.end)]
    assert times == sorted(times)


def test_short_calls_are_all_written(tiny_whisper):
    calls = ["help", "stop", "fire", "wait", "yes", "no", "hello", "run", "look", "sorry", "thanks", "go"]
    waves = [part for call in calls for part in (say(call), quiet(1.5))]
    assert words_of(transcribe(tiny_whisper, *waves)) == calls


@pytest.mark.parametrize("gain_db", [-26, -40])
def test_a_quiet_speaker_between_loud_ones_is_written(tiny_whisper, shared, gain_db):
    names = ["1688-142285-0002", "1998-15444-0007", "2414-128291-0003"]
    first, second, third = (read(shared / "speech" / "readers" / f"{name}.opus") for name in names)
    speech = transcribe(tiny_whisper, first, second * 10 ** (gain_db / 20), third, language="en")
    # Only the quiet speaker says this. At -40 dB, the words before it depend on the build of torch.
    assert "at hand" in " ".join(words_of(speech))


def test_a_sentence_that_is_really_repeated_is_written_each_time(tiny_whisper):
    speech = transcribe(tiny_whisper, *5 * [say("Please open the window."), quiet(0.3)], language="en")
    assert words_of(speech) == 5 * ["please", "open", "the", "window"]


def test_a_change_of_language_after_a_pause_is_followed(whisper):
    english = say("The weather was beautiful, and the children were happy.")
    speech = transcribe(whisper, english, quiet(0.6), say(SPANISH.replace(".", ""), "es"))
    assert "children" in words_of(line for line in speech if line.language == "en")
    assert "gracias" in words_of(line for line in speech if line.language == "es")


def test_speech_is_translated(whisper):
    assert {"thank", "thanks"} & set(words_of(transcribe(whisper, say(SPANISH, "es"), translate=True)))


@pytest.mark.parametrize("language", ["it", "yue"])
def test_a_language_can_be_chosen(tiny_whisper, language):
    speech = transcribe(tiny_whisper, say("Thank you very much."), language=language)
    assert {line.language for line in speech} == {language}


def test_real_animals_coughs_rain_and_music_get_no_words(tiny_whisper, shared):
    kinds = ("pig", "hen", "sheep", "coughing", "rain")
    clips = read_clips(shared / "corpus", "dev")
    paths = [str(clip.path) for clip in clips if clip.source_label in kinds or clip.source == "emotify"]
    results = fake_captioner().caption_each(paths[::2], Options(speech_model=tiny_whisper))
    assert [line for result in results for line in result.speech] == []


def test_whisper_is_not_loaded_for_a_recording_without_a_voice(tiny_whisper, monkeypatch):
    monkeypatch.setattr(Whisper, "__init__", lambda *_, **__: pytest.fail("Whisper was loaded"))
    hiss = np.random.default_rng(0).normal(0, 0.05, 5 * RATE_HZ)
    assert transcribe(tiny_whisper, quiet(5), hiss) == ()


def test_speech_is_found_in_the_library_at_its_moment(cli, tmp_path, whisper, siren):
    wave = np.concatenate([siren, quiet(8), say("My brother is in the hospital."), quiet(1)])
    status, _, _ = cli("batch", write(tmp_path / "reel.wav", wave), "--speech-model", whisper)
    assert status == 0
    _, out, _ = cli("search", "speech:hospital", "--format", "json")
    hit = json.loads(out)
    assert hit["moment"] == pytest.approx(12, abs=0.4)
    with Library() as library:
        assert "hospital" in library.timeline(hit["id"]).speech[0].text

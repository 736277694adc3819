import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from recordings import RATE_HZ, encode, write
from voices import quiet, say, words_of

from act_core import Library, ModelError
from act_core.model_store.whispers import STAMP, find_whisper
from act_core.options import Options
from act_core.speech import transcription
from act_core.speech.transcription import Transcriber
from act_core.speech.voice import Span
from act_core.speech.whisper import Whisper, Word
from act_training.data.corpus import read_clips

STORY = """
Good morning. Yesterday we walked to the station together. The weather was beautiful, and the children
were happy. My brother is working in the hospital. Please remember to open the window. Tomorrow we will
visit the museum. The library is closed in the afternoon. I would like a cup of coffee. The government
has made a difficult decision. There is a computer on the table. We are going to the mountains in
December. The president is speaking on television. My daughter is studying history at the university.
Everybody enjoyed the dinner. Thank you very much."""
LANDMARKS = [
    "yesterday",
    "station",
    "weather",
    "children",
    "brother",
    "hospital",
    "window",
    "museum",
    "library",
    "government",
    "computer",
    "mountains",
    "president",
    "television",
    "university",
    "everybody",
]


def test_a_film_gets_subtitles_with_its_sounds_between_the_lines(cli, tmp_path, whisper, knocking):
    parts = [
        quiet(2),
        say("Good morning. Is anybody at home?"),
        quiet(0.4),
        knocking[: 2 * RATE_HZ],
        quiet(0.4),
    ]
    wave = np.concatenate([*parts, say("Please open the window."), quiet(1)])
    film = encode(tmp_path / "film.mp4", wave, "aac", picture="mpeg4")
    status, out, _ = cli("caption", film, "--speech", "--speech-model", whisper, "--format", "srt")
    text = out.lower()
    assert status == 0
    assert text.index("good morning") < text.index("knock") < text.index("open the window")
    assert "speak" not in text
    assert out.splitlines()[1].startswith(("00:00:01,9", "00:00:02,0", "00:00:02,1"))


def test_long_speech_crosses_windows_whole(captioner, whisper):
    timeline = captioner.caption(say(STORY), rate_hz=RATE_HZ, speech=True, speech_model=whisper)
    assert timeline.duration > 35
    assert [word for word in words_of(timeline.speech) if word in LANDMARKS] == LANDMARKS
    assert {line.language for line in timeline.speech} == {"en"}
    times = [time for line in timeline.speech for time in (line.start, line.end)]
    assert times == sorted(times)


@pytest.mark.parametrize("stops_after", [999, 25])
def test_a_voice_that_never_pauses_loses_and_doubles_no_word(monkeypatch, stops_after):
    """Each sample holds its own time, and the stand-in garbles any word that a window cuts."""

    class Numberer:
        def words(self, wave, voice, **_):
            first_s, last_s = float(wave[0]), float(wave[-1])
            whole = [n for n in range(250) if first_s - 0.01 <= 0.4 * n and 0.4 * n + 0.4 <= last_s + 0.01]
            words = [Word(0.4 * n - first_s, 0.4 * n + 0.4 - first_s, f" {n}", "en") for n in whole]
            cut = [Word(words[-1].end, last_s - first_s, " um", "en")] * (
                last_s - first_s - words[-1].end > 0.05
            )
            return [*words, *cut][:stops_after]

    monkeypatch.setattr(
        transcription, "find_voice", lambda wave: [Span(0, len(wave) / 16_000)] * (len(wave) > 160)
    )
    blocks = np.split(np.arange(1_600_000, dtype=np.float32) / 16_000, 50)
    words = Transcriber(Numberer(), Options()).follow(blocks, 0, lambda _: None)
    assert [word.text.strip() for word in words] == list(map(str, range(250)))


def test_a_window_with_more_than_whisper_can_write_is_divided(captioner, whisper, monkeypatch):
    monkeypatch.setattr("act_core.speech.whisper.MOST_TOKENS", 20)
    wave = say(STORY.partition("Please")[0])
    speech = captioner.caption(wave, rate_hz=RATE_HZ, speech=True, speech_model=whisper).speech
    assert [word for word in words_of(speech) if word in LANDMARKS] == LANDMARKS[:6]


def test_a_language_is_detected_or_chosen_and_translated(captioner, whisper):
    def hear(**choices):
        wave = say(
            "Buenos días. Muchas gracias por todo. Mi hermano trabaja en el hospital de la ciudad.", "es"
        )
        return captioner.caption(wave, rate_hz=RATE_HZ, speech=True, speech_model=whisper, **choices).speech

    assert ({line.language for line in hear()}, "gracias" in words_of(hear())) == ({"es"}, True)
    assert {"thank", "thanks"} & set(words_of(hear(translate=True)))
    assert {line.language for line in hear(language="it")} == {"it"}


def test_tiny_transcribes_too(captioner, tiny_whisper):
    timeline = captioner.caption(
        say("Thank you very much."), rate_hz=RATE_HZ, speech=True, speech_model=tiny_whisper
    )
    assert words_of(timeline.speech) == ["thank", "you", "very", "much"]


def test_real_animals_coughs_and_music_get_no_words(captioner, tiny_whisper, shared):
    kinds = ("pig", "hen", "sheep", "coughing", "rain")
    clips = [
        c for c in read_clips(shared / "corpus", "dev") if c.source_label in kinds or c.source == "emotify"
    ]
    options = Options(speech=True, speech_model=tiny_whisper)
    assert [
        line for one in captioner.caption_each((str(c.path) for c in clips), options) for line in one.speech
    ] == []


def test_other_sounds_never_reach_whisper(tiny_whisper, siren, monkeypatch):
    from act_core import Captioner
    from act_resources import SAMPLES

    monkeypatch.setattr(Whisper, "__init__", lambda *_, **__: pytest.fail("Whisper was loaded"))
    captioner, rain = Captioner("builtin"), np.random.default_rng(0).normal(0, 0.05, 5 * RATE_HZ)
    for audio in (quiet(5), rain, siren, SAMPLES / "guitar.ogg"):
        assert captioner.caption(audio, rate_hz=RATE_HZ, speech=True, speech_model=tiny_whisper).speech == ()


def test_a_false_speech_tag_invents_no_words(tiny_whisper, siren):
    blocks = [np.random.default_rng(0).normal(0, 0.05, 80_000).astype(np.float32), siren]
    assert list(Transcriber(Whisper(Path(tiny_whisper)), Options()).follow(blocks, 0, lambda _: None)) == []


def test_speech_is_found_in_the_library_at_its_moment(cli, tmp_path, whisper, siren):
    write(
        tmp_path / "reel.wav",
        np.concatenate([siren, quiet(8), say("My brother is in the hospital."), quiet(1)]),
    )
    assert cli("batch", tmp_path / "reel.wav", "--speech-model", whisper)[0] == 0
    hit = json.loads(cli("search", "speech:hospital", "--format", "json")[1])
    assert hit["moment"] == pytest.approx(12, abs=0.4)
    with Library() as library:
        assert "hospital" in library.timeline(hit["id"]).speech[0].text


def test_nothing_is_fetched_unless_a_model_is_named(cli, home, tmp_path, siren):
    status, _, errors = cli("caption", write(tmp_path / "a.wav", siren), "--speech")
    assert (status, "models get whisper-base" in errors, list(home.iterdir())) == (1, True, [])


def test_an_installed_model_is_listed_used_and_removed(cli, home, tiny_whisper):
    shutil.copytree(tiny_whisper, home / "speech" / "whisper-tiny")
    assert "whisper-tiny" in cli("models", "list")[1]
    assert find_whisper(None) == find_whisper("tiny") == find_whisper("openai/whisper-tiny")
    assert (cli("models", "remove", "whisper-tiny")[0], list((home / "speech").iterdir())) == (0, [])


@pytest.mark.parametrize("name", ["model.bin", "tokenizer.json", STAMP])
def test_a_damaged_speech_model_is_a_message(tmp_path, tiny_whisper, name):
    folder = shutil.copytree(tiny_whisper, tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:12])
    with pytest.raises(ModelError, match="damaged speech model"):
        Whisper(find_whisper(str(folder)))


def test_a_folder_with_only_pickled_weights_is_refused(tmp_path):
    shape = {f"{half}_{key}": 2 for half in ("encoder", "decoder") for key in ("layers", "attention_heads")}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "whisper"} | shape))
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(ModelError, match=r"no model\.safetensors"):
        find_whisper(str(tmp_path))


def test_the_voice_detectors_telemetry_is_off_before_it_loads():
    code = (
        "import os, sys, act_core.speech; print(os.environ['ORT_DISABLE_TELEMETRY'], "
        "'onnxruntime' in sys.modules)"
    )
    environment = {key: value for key, value in os.environ.items() if key != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment).split() == [b"1", b"False"]

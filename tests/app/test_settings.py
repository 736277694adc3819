import json
from dataclasses import replace

import pytest

from act_app.settings import Settings
from act_core.options import Options


def test_format_1_opens_and_keeps_keys_that_it_does_not_know(home):
    stored = {"format_version": 1, "model": "mine", "device": "cpu", "beam_size": 5, "appearance": "dark"}
    stored |= {"microphone": "USB", "geometry": "", "style": "label", "from_the_future": [1]}
    (home / "settings.json").write_text(json.dumps(stored), encoding="utf-16")
    replace(Settings.load(), beam_size=2).save()
    saved = json.loads((home / "settings.json").read_text())
    assert {key: saved[key] for key in stored} == stored | {"beam_size": 2}


def test_one_wrong_value_does_not_cost_the_others(home):
    (home / "settings.json").write_text('{"beam_size": 900, "device": "cpu"}')
    assert Settings.load() == Settings(device="cpu")


@pytest.mark.parametrize("text", ["", "{", "[]"])
def test_an_unreadable_file_gives_the_defaults(home, text):
    (home / "settings.json").write_text(text)
    assert Settings.load() == Settings()


@pytest.mark.parametrize("text", ['{"device": "cpu", ', '{"alerts": {"dog": "loud"}}', '{"beam_size": true}'])
def test_a_damaged_file_is_reported_and_kept(home, text):
    (home / "settings.json").write_text(text)
    settings = Settings.load()
    assert "settings.json" in settings.load_error
    settings.save()
    settings.save()
    assert [file.read_text() for file in home.glob("settings-damaged-*")] == [text]
    assert Settings.load().load_error == ""


def test_a_language_does_not_turn_speech_on_without_an_installed_model():
    options = Settings(speech_model="whisper-base", language="de", translate=True).options
    assert options == Options()


def test_values_are_taken_as_a_person_would_type_them(home):
    (home / "settings.json").write_text('{"beam_size": "5", "device": " CPU", "overlay_size": 30.0}')
    assert Settings.load() == Settings(device="cpu", beam_size=5, overlay_size=30)

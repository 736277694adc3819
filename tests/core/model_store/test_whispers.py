import json
import shutil

import pytest
from recordings import write

from act_core import ModelError
from act_core.model_store.whispers import STAMP, find_whisper
from act_core.speech.whisper import Whisper


@pytest.fixture
def installed(home, tiny_whisper):
    return shutil.copytree(tiny_whisper, home / "speech" / "whisper-tiny")


def test_nothing_is_fetched_unless_a_model_is_named(cli, home, tmp_path, siren):
    status, _, errors = cli("caption", write(tmp_path / "a.wav", siren), "--speech")
    assert status == 1
    assert "models get whisper-base" in errors
    assert list(home.iterdir()) == []


@pytest.mark.parametrize("name", [None, "tiny", "whisper-tiny", "openai/whisper-tiny"])
def test_an_installed_model_is_found_by_any_of_its_names(installed, name):
    assert find_whisper(name) == installed


def test_an_installed_model_is_listed_and_removed(cli, installed):
    _, listing, _ = cli("models", "list")
    assert "whisper-tiny" in listing
    status, _, _ = cli("models", "remove", "whisper-tiny")
    assert status == 0
    assert not installed.exists()


@pytest.mark.parametrize("name", ["model.bin", "tokenizer.json", STAMP])
def test_a_damaged_speech_model_is_a_message(installed, name):
    (installed / name).write_bytes((installed / name).read_bytes()[:12])
    with pytest.raises(ModelError, match="damaged speech model"):
        Whisper(find_whisper(str(installed)))


def test_a_folder_with_only_pickled_weights_is_refused(tmp_path):
    shape = {f"{half}_{key}": 2 for half in ("encoder", "decoder") for key in ("layers", "attention_heads")}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "whisper"} | shape))
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(ModelError, match=r"no model\.safetensors"):
        find_whisper(str(tmp_path))

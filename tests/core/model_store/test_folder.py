import json
import os
import shutil

import pytest

from act_core import Captioner, ModelError
from act_core.model_store.catalogue import remove_model
from act_core.model_store.folder import save_model
from act_resources import BUILTIN_MODEL, SAMPLES


def test_a_saved_model_captions_as_before(captioner, exact, tmp_path):
    save_model(exact.pipeline.model, tmp_path / "copy", card="# Copy")
    original = captioner.caption(SAMPLES / "birds.ogg")
    copy = Captioner(tmp_path / "copy", device="cpu").caption(SAMPLES / "birds.ogg")
    assert copy.model == "copy"
    assert copy.caption == original.caption
    assert copy.tags == original.tags


def set_version(path):
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("config.json", set_version, "needs a newer ACT Captioner"),
        ("config.json", lambda path: path.write_text("{"), "config.json is not JSON"),
        ("tagger.safetensors", lambda path: os.truncate(path, 5_000), "tagger.safetensors"),
        ("vocabulary.json", lambda path: path.write_text('["<sos>", "<eos>"]'), "has shape"),
        ("classes.json", os.remove, "classes.json"),
    ],
)
def test_a_damaged_model_is_refused_with_the_reason(tmp_path, name, damage, message):
    damage(shutil.copytree(BUILTIN_MODEL, tmp_path / "model") / name)
    with pytest.raises(ModelError, match=message):
        Captioner(tmp_path / "model")


@pytest.mark.parametrize("name", ["builtin", "builtin+efficientat", "..", "../models", "", "absent"])
def test_only_an_installed_model_can_be_removed(home, name):
    (home / "models" / "mine").mkdir(parents=True)
    with pytest.raises(ModelError):
        remove_model(name)
    assert (home / "models" / "mine").exists()

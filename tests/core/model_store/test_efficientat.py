import io

import numpy as np
import pytest
import soundfile
import torch
from stand_in_release import makers_file

from act_core import Captioner
from act_core.model_store.catalogue import default_model
from act_core.model_store.folder import load_model
from act_core.model_store.import_efficientat import fetch_efficientat, install_efficientat
from act_resources import SAMPLES


@torch.inference_mode()
def test_mn04_matches_its_stored_outputs_and_feeds_our_decoder(shared, act_files):
    tagger = load_model(install_efficientat(shared / "efficientat/mn04_as.safetensors")).tagger
    expected = np.load(shared / "efficientat/expected_mn04_seed0.npz")
    wave = soundfile.read(act_files / "clip.wav", dtype="float32")[0]
    log_mel = tagger.front_end(torch.from_numpy(np.pad(wave, (0, 320_000 - len(wave))))[None])
    logits, embedding = tagger(log_mel)
    for name, found in {
        "log_mel": log_mel[0],
        "logits": logits[0, 0],
        "embedding": embedding[0, 0, :384],
    }.items():
        np.testing.assert_allclose(found, expected[name], atol=1e-3, rtol=0, err_msg=name)
    timeline = Captioner().caption(SAMPLES / "siren.ogg")
    assert (timeline.model, "siren" in timeline.caption) == ("efficientat", True)


def test_mn10s_layout_installs(cli, shared, tmp_path):
    weights = torch.load(io.BytesIO(makers_file(1.0)))
    lines = (shared / "efficientat/layout_mn10.tsv").read_text().splitlines()
    layout = dict(line.split("\t") for line in lines)
    assert {key: str(list(value.shape)) for key, value in weights.items()} == layout
    (tmp_path / "mn10.pt").write_bytes(makers_file(1.0))
    assert cli("models", "get", "efficientat", "--from", tmp_path / "mn10.pt")[0] == 0
    assert "mn10" in cli("models", "list")[1]


def test_a_download_reports_progress_and_becomes_the_default(release):
    told = []
    fetch_efficientat(lambda *progress: told.append(progress))
    size = len(release.body)
    assert (told[0], told[-1], len(told) > 3) == ((0, size), (size, size), True)
    assert default_model() == Captioner().name == "efficientat"


FAULTS = {
    "checksum": lambda served: setattr(served, "body", served.body[::-1]),
    "broke off": lambda served: setattr(served, "body", served.body[:999]),
    "404": lambda served: setattr(served, "status", 404),
    "offline": lambda served: served.go_offline(),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_failed_download_installs_nothing(cli, release, home, cause):
    FAULTS[cause](release)
    status, _, errors = cli("models", "get", "efficientat")
    assert (status, cause in errors, "built-in model goes on working" in errors) == (1, True, True)
    assert list(home.rglob("*")) == []


def test_a_wrong_file_leaves_the_installed_model(cli, tmp_path):
    (tmp_path / "good.pt").write_bytes(makers_file())
    torch.save({"weight": torch.zeros(3)}, tmp_path / "other.pt")
    install_efficientat(tmp_path / "good.pt")
    status, _, errors = cli("models", "get", "efficientat", "--from", tmp_path / "other.pt")
    assert (status, "other.pt: it is neither" in errors, Captioner().name) == (1, True, "efficientat")

import io

import numpy as np
import pytest
import soundfile
import torch
from stand_in_release import makers_file

from act_core import Captioner, ModelError
from act_core.class_ids import MANTRA, SPEECH_SYNTHESIZER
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
    logits, embedding, _ = tagger(log_mel)
    for name, found in {
        "log_mel": log_mel[0],
        "logits": logits[0, 0],
        "embedding": embedding[0, 0, :384],
    }.items():
        np.testing.assert_allclose(found, expected[name], atol=1e-3, rtol=0, err_msg=name)
    assert "siren" in Captioner("efficientat").caption(SAMPLES / "siren.ogg").caption


@pytest.mark.slow
def test_once_installed_it_is_fused_with_the_built_in_tagger(shared, exact, siren):
    install_efficientat(shared / "efficientat/mn04_as.safetensors")
    captioners = [exact, *(Captioner(name, precision="float32") for name in ("efficientat", None))]
    timelines = [captioner.caption(siren, rate_hz=44_100, top_tags=527) for captioner in captioners]
    builtin, efficientat, fused = ({tag.label: tag.score for tag in one.tags} for one in timelines)
    assert timelines[2].model == "builtin+efficientat"
    assert fused["Siren"] == pytest.approx((builtin["Siren"] + efficientat["Siren"]) / 2, abs=1e-4)
    untrained_ids = exact.pipeline.tagger.unreliable_ids - {SPEECH_SYNTHESIZER, MANTRA}
    for untrained in map(exact.pipeline.ontology.name, untrained_ids):
        assert fused[untrained] == pytest.approx(efficientat[untrained], abs=1e-4)
    np.testing.assert_allclose(timelines[2].embedding, timelines[0].embedding, atol=1e-3)


@pytest.mark.slow
def test_the_fused_model_does_not_take_a_human_reader_for_a_synthesizer(shared):
    install_efficientat(shared / "efficientat/mn04_as.safetensors")
    [reading] = (shared / "speech" / "readers").rglob("1688-142285-0002.*")
    tags = Captioner().caption(reading, end_s=3).tags
    assert "Speech synthesizer" not in [tag.label for tag in tags]


@pytest.mark.slow
def test_the_fused_model_does_not_take_one_sung_note_for_a_mantra(shared):
    install_efficientat(shared / "efficientat/mn04_as.safetensors")
    [note] = (shared / "corpus/audio/berklee").glob("malevoice_oo_G2-*")
    assert "Mantra" not in [tag.label for tag in Captioner().caption(note).tags]


def test_the_classes_that_the_built_in_model_lists_as_untrained_never_score(exact, knocking):
    timeline = exact.caption(knocking, rate_hz=44_100, top_tags=527)
    untrained = exact.pipeline.tagger.unreliable_ids
    assert max(tag.score for tag in timeline.tags if tag.mid in untrained) < 1e-5


def test_the_fused_model_says_what_it_lacks():
    with pytest.raises(ModelError, match="models get efficientat"):
        Captioner("builtin+efficientat")


def test_mn10s_layout_installs(cli, shared, tmp_path):
    weights = torch.load(io.BytesIO(makers_file(1.0)))
    lines = (shared / "efficientat/layout_mn10.tsv").read_text().splitlines()
    layout = dict(line.split("\t") for line in lines)
    assert {key: str(list(value.shape)) for key, value in weights.items()} == layout
    (tmp_path / "mn10.pt").write_bytes(makers_file(1.0))
    assert cli("models", "get", "efficientat", "--from", tmp_path / "mn10.pt")[0] == 0
    assert "mn10" in cli("models", "list")[1]


def test_a_download_reports_progress_and_joins_the_default(release):
    told = []
    fetch_efficientat(lambda *progress: told.append(progress))
    size = len(release.body)
    assert told[0] == (0, size)
    assert told[-1] == (size, size)
    assert len(told) > 3
    assert default_model() == "builtin+efficientat"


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
    assert status == 1
    assert cause in errors
    assert "built-in model goes on working" in errors
    assert list(home.rglob("*")) == []


def test_a_wrong_file_leaves_the_installed_model(cli, tmp_path):
    (tmp_path / "good.pt").write_bytes(makers_file())
    torch.save({"weight": torch.zeros(3)}, tmp_path / "other.pt")
    install_efficientat(tmp_path / "good.pt")
    status, _, errors = cli("models", "get", "efficientat", "--from", tmp_path / "other.pt")
    assert status == 1
    assert "other.pt: it is neither" in errors
    assert Captioner("efficientat").name == "efficientat"

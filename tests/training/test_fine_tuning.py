import json
import zipfile

import pytest
import torch
from data_sets import CAPTIONS, RATE_HZ, synthesise, tiny

from act_core import Captioner
from act_core.class_ids import DOG
from act_core.model_store.catalogue import FUSED, installed_models
from act_core.model_store.import_efficientat import install_efficientat
from act_core.models.bridges import Cue
from act_core.models.growth import extend_writer
from act_resources import SAMPLES

QUICK = ["variations=3", "replays=200", "schedule.epochs=5", "schedule.batch_size=24"]


@pytest.fixture
def teach(cli, tmp_path):
    def run(examples, model, *more, name="run"):
        settings = [f"examples={examples}", f"model={model}", *QUICK, *more]
        status, out, errors = cli(
            "train", "finetune", "--output", tmp_path / name, "--format", "json", "--set", *settings
        )
        assert status == 0, errors
        return Captioner(tmp_path / name / "model"), json.loads(out.splitlines()[-1])["result"]

    return run


def captions_of_new_takes(model):
    return {kind: model.caption(synthesise(kind, 99), rate_hz=RATE_HZ).caption.lower() for kind in CAPTIONS}


@pytest.mark.slow
def test_the_built_in_model_learns_new_sounds_keeps_its_old_and_can_be_taught_again(
    teach, examples, tmp_path
):
    model, result = teach(examples, "builtin")
    assert captions_of_new_takes(model) == CAPTIONS
    assert model.caption(synthesise("zorb", 99), rate_hz=RATE_HZ).tags[0].mid == "user:zorb"
    assert "siren" in model.caption(SAMPLES / "siren.ogg").caption
    assert len(result["examples"]) == 2
    for example in result["examples"]:
        assert example["recognised"]
        assert example["before"] != example["caption"]
        assert example["after"] == example["caption"]
    assert result["history"][-1]["validation_loss"] < 0.1

    (tmp_path / "more.csv").write_text(f"file,caption\n{SAMPLES / 'guitar.ogg'},A bouzouki jangles\n")
    again, result = teach(tmp_path / "more.csv", tmp_path / "run" / "model", name="again")
    assert "bouzouki" in again.caption(SAMPLES / "guitar.ogg").caption
    assert captions_of_new_takes(again) == CAPTIONS
    assert not result["held_out"]


@pytest.mark.slow
def test_efficientat_is_the_default_base_and_learns_new_sounds(teach, examples, shared):
    install_efficientat(shared / "efficientat/mn04_as.safetensors")
    model, _ = teach(examples, "none")
    assert model.pipeline.model.config.tagger.kind == "efficientat"
    assert captions_of_new_takes(model) == CAPTIONS


@pytest.mark.slow
def test_a_model_with_the_papers_bridge_learns_new_words(teach, cli, examples, tmp_path, no_java):
    rows = [f"{sample},it is {sample.stem}" for sample in SAMPLES.iterdir()]
    (tmp_path / "old.csv").write_text("\n".join(["file,caption", *rows]))
    settings = tiny(tmp_path / "old.csv", "decoder.width=64", "encoder.width=64")
    cli("train", "act_s", "--output", tmp_path / "act", *settings)
    model, _ = teach(examples, tmp_path / "act" / "model", "schedule.learning_rate=0.003")
    assert captions_of_new_takes(model) == CAPTIONS


def test_the_fused_model_is_refused_as_a_base(cli, examples, tmp_path):
    settings = [f"examples={examples}", f"model={FUSED}"]
    status, _, errors = cli("train", "finetune", "--output", tmp_path, "--set", *settings)
    assert status == 1
    assert "choose builtin or efficientat" in errors


def test_an_extended_decoder_writes_as_before_until_it_is_trained(captioner):
    old = captioner.pipeline.model.writer
    new = extend_writer(old, {"user:zorb": ["dog", "zorb"]})
    assert new.vocabulary.words == (*old.vocabulary.words, "zorb")

    def next_word_probabilities(writer):
        tokens = torch.tensor([writer.vocabulary.encode(["a", "dog"])])
        logits, _ = writer.decoder(tokens, writer.bridge([[Cue(DOG, 0.9)]]))
        return logits.softmax(-1)

    of_old_words = next_word_probabilities(new)[..., :-1]
    torch.testing.assert_close(of_old_words, next_word_probabilities(old), atol=1e-3, rtol=0)


@pytest.mark.slow
def test_a_model_is_exported_imported_renamed_and_removed(cli, captioner, tmp_path):
    assert cli("models", "export", "builtin", tmp_path / "My model.actmodel")[0] == 0
    assert cli("models", "import", tmp_path / "My model.actmodel")[0] == 0
    assert cli("models", "rename", "My model", "builtin")[0] == 1
    assert cli("models", "rename", "My model", "Küche")[0] == 0
    imported = Captioner("Küche", device="cpu")
    assert imported.caption(SAMPLES / "birds.ogg").tags == captioner.caption(SAMPLES / "birds.ogg").tags
    assert cli("models", "remove", "Küche")[0] == 0
    assert [model.name for model in installed_models()] == ["builtin"]


def test_a_bad_archive_installs_nothing_and_writes_nowhere_else(cli, home, tmp_path):
    with zipfile.ZipFile(tmp_path / "odd.actmodel", "w") as archive:
        archive.writestr("../../config.json", "{}")
    (tmp_path / "cut.actmodel").write_bytes((tmp_path / "odd.actmodel").read_bytes()[:30])
    for name, cause in (("odd", "not a model"), ("cut", "cut off")):
        status, _, errors = cli("models", "import", tmp_path / f"{name}.actmodel")
        assert status == 1
        assert f"{name}.actmodel: " in errors
        assert cause in errors
    assert [path.name for path in home.rglob("*")] == ["models"]

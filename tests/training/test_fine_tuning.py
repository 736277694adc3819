import json
import zipfile

import pytest
import torch
from data_sets import CAPTIONS, RATE_HZ, synthesise, tiny

from act_core import Captioner
from act_core.model_store.catalogue import installed_models
from act_core.model_store.import_efficientat import install_efficientat
from act_core.models.bridges import Sound
from act_resources import SAMPLES
from act_training.finetune.resizing import grow_writer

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


def captions_of_unheard(model):
    return {kind: model.caption(synthesise(kind, 99), rate_hz=RATE_HZ).caption.lower() for kind in CAPTIONS}


def test_the_built_in_model_learns_new_sounds_keeps_its_old_and_can_be_taught_again(
    teach, examples, tmp_path
):
    model, result = teach(examples, "builtin")
    assert captions_of_unheard(model) == CAPTIONS
    assert model.caption(synthesise("zorb", 99), rate_hz=RATE_HZ).tags[0].mid == "user:zorb"
    assert "siren" in model.caption(SAMPLES / "siren.ogg").caption
    assert [(e["recognised"], e["after"] == e["caption"] != e["before"]) for e in result["examples"]] == [
        (True, True)
    ] * 2
    assert result["history"][-1]["validation_loss"] < 0.1

    (tmp_path / "more.csv").write_text(f"file,caption\n{SAMPLES / 'guitar.ogg'},A bouzouki jangles\n")
    again, result = teach(tmp_path / "more.csv", tmp_path / "run" / "model", name="again")
    assert "bouzouki" in again.caption(SAMPLES / "guitar.ogg").caption
    assert (captions_of_unheard(again), result["held_out"]) == (CAPTIONS, False)


def test_efficientat_learns_new_sounds(teach, examples, shared):
    install_efficientat(shared / "efficientat/mn04_as.safetensors")
    assert captions_of_unheard(teach(examples, "efficientat")[0]) == CAPTIONS


def test_a_model_with_the_papers_bridge_learns_new_words(teach, cli, examples, tmp_path, no_java):
    (tmp_path / "old.csv").write_text(
        "file,caption\n" + "".join(f"{s},it is {s.stem}\n" for s in SAMPLES.iterdir())
    )
    cli(
        "train",
        "act_s",
        "--output",
        tmp_path / "act",
        *tiny(tmp_path / "old.csv", "decoder.width=64", "encoder.width=64"),
    )
    model, _ = teach(examples, tmp_path / "act" / "model", "schedule.learning_rate=0.003")
    assert captions_of_unheard(model) == CAPTIONS


def test_a_grown_decoder_writes_as_before_until_it_is_trained(captioner):
    old = captioner.pipeline.model.writer
    new = grow_writer(old, {"user:zorb": ["dog", "zorb"]})
    assert new.vocabulary.words == (*old.vocabulary.words, "zorb")
    tokens, heard = torch.tensor([old.vocabulary.encode(["a", "dog"])]), [[Sound("/m/0bt9lr", 0.9)]]
    before, after = (writer.decoder(tokens, writer.bridge(heard))[0].softmax(-1) for writer in (old, new))
    torch.testing.assert_close(after[..., :-1], before, atol=1e-3, rtol=0)


def test_a_model_is_exported_imported_renamed_and_removed(cli, captioner, tmp_path):
    assert cli("models", "export", "builtin", tmp_path / "My model.actmodel")[0] == 0
    assert cli("models", "import", tmp_path / "My model.actmodel")[0] == 0
    assert cli("models", "rename", "My model", "builtin")[0] == 1
    assert cli("models", "rename", "My model", "Küche")[0] == 0
    assert (
        Captioner("Küche", device="cpu").caption(SAMPLES / "birds.ogg").tags
        == captioner.caption(SAMPLES / "birds.ogg").tags
    )
    assert cli("models", "remove", "Küche")[0] == 0
    assert [model.name for model in installed_models()] == ["builtin"]


def test_a_bad_archive_installs_nothing_and_writes_nowhere_else(cli, home, tmp_path):
    with zipfile.ZipFile(tmp_path / "odd.actmodel", "w") as archive:
        archive.writestr("../../config.json", "{}")
    (tmp_path / "cut.actmodel").write_bytes((tmp_path / "odd.actmodel").read_bytes()[:30])
    for name, cause in (("odd", "not a model"), ("cut", "cut off")):
        status, _, errors = cli("models", "import", tmp_path / f"{name}.actmodel")
        assert (status, f"{name}.actmodel: " in errors, cause in errors) == (1, True, True)
    assert [path.name for path in home.rglob("*")] == ["models"]

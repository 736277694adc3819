import re
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest
import soundfile
import torch
from data_sets import CAPTIONS, RATE_HZ, synthesise, tiny, write_examples
from fake_tagger import DOG_HZ, RAIN_HZ, SIREN_HZ, fake_model_folder, tone

from act_core import Captioner
from act_core.class_ids import DOG
from act_core.model_store.catalogue import find_models, installed_models, remove_model
from act_core.model_store.import_efficientat import install_efficientat
from act_core.models.bridges import Cue
from act_core.models.growth import extend_writer
from act_resources import SAMPLES
from act_training import TrainingError
from act_training.finetune.api import fine_tune
from act_training.finetune.summary import as_markdown

QUICK = {
    "variations": 1,
    "synthetic": 4,
    "replays": 200,
    "schedule.epochs": 2,
    "schedule.steps_per_epoch": 15,
    "schedule.batch_size": 12,
    "schedule.learning_rate": 0.0006,
}


def teach(examples, output, *, settings=None, **arguments):
    tuned = fine_tune(examples, output, device="cpu", settings=QUICK | (settings or {}), **arguments)
    return Captioner(tuned.model, device="cpu"), tuned.result


def hear(model, kind):
    return model.caption(synthesise(kind, 99), rate_hz=RATE_HZ)


def captions_of_new_takes(model):
    return {kind: hear(model, kind).caption.lower() for kind in CAPTIONS}


@pytest.fixture(scope="module")
def few_examples(tmp_path_factory):
    return write_examples(tmp_path_factory.mktemp("few"), count=3)


@pytest.fixture(scope="module")
def run(tmp_path_factory, few_examples):
    """The built-in model, taught two sounds against a library that has a third take of one."""
    folder = tmp_path_factory.mktemp("taught")
    (folder / "library").mkdir()
    soundfile.write(folder / "library" / "take 7.wav", synthesise("zorb", 7), RATE_HZ)
    soundfile.write(folder / "library" / "beep.wav", tone(900, 1, RATE_HZ), RATE_HZ)
    (folder / "library" / "damaged.wav").write_text("notes")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ACT_CAPTIONER_HOME", str(folder / "home"))
        settings = {"categories.zorb": "SCIMisc"}
        model, result = teach(few_examples, folder / "run", library=folder / "library", settings=settings)
    return SimpleNamespace(folder=folder / "run", model=model, result=result)


@pytest.mark.slow
class TestNewSounds:
    def test_they_get_their_captions(self, run):
        assert captions_of_new_takes(run.model) == CAPTIONS

    def test_they_are_tags(self, run):
        assert hear(run.model, "zorb").tags[0].mid == "user:zorb"

    def test_their_category_comes_first(self, run):
        assert hear(run.model, "zorb").categories[0].cat_id == "SCIMisc"

    def test_old_sounds_keep_their_words(self, run):
        assert "siren" in run.model.caption(SAMPLES / "siren.ogg", end_s=3).caption

    def test_each_is_scored_before_and_after_on_held_out_clips(self, run):
        before, after = {"precision": None, "recall": 0}, {"precision": 1, "recall": 1}
        assert run.result["scores"] == [
            {"name": name, "clips": 1, "before": before, "after": after} for name in sorted(CAPTIONS)
        ]

    def test_matches_in_the_library_are_listed(self, run):
        library = run.result["false_matches"]
        assert library["checked"] == 2
        assert [(Path(one["path"]).name, one["sound"]) for one in library["matches"]] == [
            ("take 7.wav", "zorb")
        ]

    @pytest.mark.parametrize(
        "text", ["not trained on", "| zorb   | 1     | n/a to 100% | 0% to 100% |", "7.wav: zorb"]
    )
    def test_the_command_prints_the_figures(self, cli, run, text):
        assert text in cli("train", run.folder)[1]

    @pytest.mark.parametrize("text", ['Sound "zorb": 3 examples', "2 held-out clips", "non-commercial"])
    def test_the_card_has_the_data_the_scores_and_the_terms(self, run, text):
        assert text in (run.folder / "model" / "README.md").read_text(encoding="utf-8")

    def test_the_model_can_be_taught_again(self, run, tmp_path):
        soundfile.write(tmp_path / "a.wav", tone(900, 1, RATE_HZ), RATE_HZ)
        (tmp_path / "more.csv").write_text('file,caption\na.wav,"A Moog hums, loudly!"\n')
        again, result = teach(tmp_path / "more.csv", tmp_path / "run", model=run.folder / "model")
        assert again.caption(tmp_path / "a.wav").caption == "A Moog hums, loudly!"
        assert captions_of_new_takes(again) == CAPTIONS
        assert "1 training clip" in as_markdown(result)


@pytest.fixture(scope="module")
def styled(tmp_path_factory):
    """A tagger of tones, taught captions of dogs and of rain. It is tested on a siren."""
    folder = tmp_path_factory.mktemp("style")
    rows = [(DOG_HZ, f"a hound {verb}") for verb in ("barks", "yaps", "bays", "woofs", "yelps")]
    rows += [(RAIN_HZ, f"rain {verb}") for verb in ("falls", "pours", "drips", "patters", "drums")]
    for name, part in (("train", rows), ("test", [(SIREN_HZ, "a siren wails")])):
        (folder / name).mkdir()
        for number, (pitch_hz, words) in enumerate(part):
            soundfile.write(folder / name / f"{number}.wav", tone(pitch_hz + number, 1), 8_000)
            (folder / name / f"{number}.txt").write_text(f"BBC archive: {words}.")
    settings = {"schedule.epochs": 4, "schedule.learning_rate": 0.001}
    model, result = teach(
        folder / "train", folder / "run", model=fake_model_folder(), test=folder / "test", settings=settings
    )
    return SimpleNamespace(model=model, result=result)


@pytest.mark.slow
class TestAWayOfWriting:
    def test_it_adds_no_classes(self, styled):
        assert styled.model.pipeline.model.taught_ids == ()

    def test_a_sound_of_the_examples_gets_their_words(self, styled):
        assert styled.model.caption(tone(DOG_HZ, 1), rate_hz=8_000).caption.startswith(
            "BBC archive: a hound "
        )

    def test_another_sound_gets_the_style_and_keeps_its_name(self, styled):
        [siren] = styled.result["examples"]
        assert re.fullmatch(r"BBC archive: a siren [a-z ]+\.", siren["after"])

    def test_it_is_scored_on_the_test_set(self, styled):
        assert 'of the form "BBC archive: ….": 0% to 100%' in as_markdown(styled.result)

    def test_only_words_have_attention(self, styled):
        attention = styled.model.caption(tone(DOG_HZ, 1), rate_hz=8_000).attention
        assert [one.word for one in attention][:3] == ["bbc", "archive", "hound"]


@pytest.fixture
def efficientat(shared):
    install_efficientat(shared / "efficientat/mn04_as.safetensors")


@pytest.mark.slow
def test_the_fused_default_stays_fused_while_efficientat_is_installed(few_examples, efficientat, tmp_path):
    model, _ = teach(few_examples, tmp_path / "run")
    assert len(model.pipeline.taggers.taggers) == 2
    assert captions_of_new_takes(model) == CAPTIONS
    remove_model("efficientat")
    assert find_models(tmp_path / "run" / "model")[1] == [tmp_path / "run" / "model"]


@pytest.mark.slow
def test_efficientat_alone_learns_new_sounds(few_examples, efficientat, tmp_path):
    model, _ = teach(few_examples, tmp_path / "run", model="efficientat")
    assert captions_of_new_takes(model) == CAPTIONS


@pytest.mark.slow
def test_a_model_with_the_papers_bridge_learns_new_words(cli, examples, tmp_path, no_java):
    rows = [f"{sample},it is {sample.stem}" for sample in SAMPLES.iterdir()]
    (tmp_path / "old.csv").write_text("\n".join(["file,caption", *rows]))
    settings = tiny(tmp_path / "old.csv", "decoder.width=64", "encoder.width=64", "decoder.word2vec=false")
    cli("train", "act_s", "--output", tmp_path / "act", *settings)
    settings = {"schedule.learning_rate": 0.003, "schedule.epochs": 6, "schedule.batch_size": 24}
    model, _ = teach(examples, tmp_path / "run", model=tmp_path / "act" / "model", settings=settings)
    assert captions_of_new_takes(model) == CAPTIONS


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


def test_a_finished_run_gives_its_result_only_while_its_examples_are_the_same(tmp_path):
    examples = write_examples(tmp_path / "examples", count=2)
    settings = {"schedule.epochs": 1, "schedule.steps_per_epoch": 1, "replays": 4}
    arguments = {"model": fake_model_folder(), "settings": QUICK | settings, "device": "cpu"}
    first = fine_tune(examples, tmp_path / "run", **arguments)
    assert fine_tune(examples, tmp_path / "run", **arguments) == first
    soundfile.write(examples / "zorb" / "new.wav", synthesise("zorb", 50), RATE_HZ)
    with pytest.raises(TrainingError, match="the examples have changed"):
        fine_tune(examples, tmp_path / "run", **arguments)

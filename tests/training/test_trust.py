"""A run keeps held-out clips out of training, and its model says what it learnt, from what, and how well."""

import shutil
import sys
import zipfile
from types import SimpleNamespace

import pytest
import torch
from data_sets import tiny

from act_app.cli.reporting import describe_scores
from act_core import Captioner
from act_training import evaluate
from act_training.data.splits import load_splits
from act_training.paper import hub
from act_training.progress import Note, Progress
from act_training.recipe import load_recipe
from act_training.runs import Run
from act_training.schema import Data
from act_training.train import train
from act_training.trainer.checkpoints import load_checkpoint
from act_training.trainer.distributed import ProcessGroup

pytestmark = pytest.mark.usefixtures("no_java")


class Stopped(Exception):
    pass


def run_recipe(name, table, folder, *settings, report=lambda _: None):
    _, _, _, *tiny_settings = tiny(table, *settings, decoder=name != "tagging")
    recipe = load_recipe(name, tiny_settings)
    return train(recipe, Run(folder), ProcessGroup(torch.device("cpu")), report)


@pytest.fixture(scope="module")
def table(examples, tmp_path_factory):
    """With AudioSet's labels, so that a tagger is a model for the app."""
    labels = {"zorb": "Siren", "fizzle": "Hiss"}
    rows = [f"{path},{labels[path.parent.name]}" for path in sorted(examples.rglob("*.wav"))]
    path = tmp_path_factory.mktemp("table") / "my-audioset.csv"
    path.write_text("\n".join(["file,labels", *rows]))
    return path


@pytest.fixture(scope="module")
def tagger(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger")
    cache = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ACT_CAPTIONER_HOME", str(cache))
        run_recipe("tagging", table, folder, "schedule.epochs=1", "data.terms=Mine, for any use.")
    return folder


def train_captioner(table, folder, *settings, **options):
    return run_recipe("act_s", table, folder, "decoder.word2vec=false", *settings, **options)


def test_a_model_that_learnt_captions_alone_has_no_tags_and_is_not_sure(examples, tmp_path):
    train_captioner(examples, tmp_path, "schedule.epochs=1")
    captioner = Captioner(tmp_path / "model")
    timeline = captioner.caption(examples / "zorb/zorb0.wav")
    assert timeline.tags == timeline.events == timeline.categories == ()
    assert set(timeline.attributes) == {"loudness_lufs", "true_peak_db"}
    assert timeline.uncertain
    assert timeline.segments[0].confidence == 0
    assert "trained on captions alone" in timeline.warnings[0]
    assert captioner.features([examples / "zorb/zorb0.wav"]).scores.shape == (1, 0)
    assert "mAP" not in evaluate(examples, model=captioner).scores


@pytest.mark.parametrize("frozen", [True, False])
def test_a_taggers_tags_outlast_captioning_only_if_it_is_frozen(table, tagger, tmp_path, frozen):
    train_captioner(
        table, tmp_path, "schedule.epochs=1", f"encoder.start={tagger}", f"encoder.frozen={frozen}"
    )
    assert Captioner(tmp_path / "model").pipeline.model.has_tags == frozen


def test_a_tagger_that_is_trained_further_reports_before_and_after(table, tagger, tmp_path):
    result = run_recipe("tagging", table, tmp_path, "schedule.epochs=1", f"encoder.start={tagger}")
    assert result["before"]["scores"] == Run(tagger).result()["scores"]
    assert {sound["name"] for sound in result["sounds"]} == {"Siren", "Hiss"}
    assert describe_scores(result).count("(before: ") == 4 + 2
    assert "also chose the best epoch" in describe_scores(result)
    assert "> **Data:** Mine, for any use." in (tmp_path / "model/README.md").read_text()
    assert "**Data:** AudioSet's labels are CC BY 4.0" in (tmp_path / "model/README.md").read_text()


def test_an_exported_card_has_the_data_the_scores_and_the_decoders_terms(cli, tagger, tmp_path):
    cli("models", "export", tagger / "model", tmp_path / "m.actmodel")
    card = zipfile.ZipFile(tmp_path / "m.actmodel").read("README.md").decode()
    assert "Training: 8 clips, from my-audioset.csv" in card
    assert f"| mAP | {Run(tagger).result()['scores']['mAP']:.3f} |" in card
    assert "> | Clotho's captions | Drossos, Lipping and Virtanen | non-commercial |" in card


def test_scoring_a_run_on_its_own_clips_gets_a_warning(table, tagger):
    assert "12 of these clips are in the run's training data" in evaluate(table, model=tagger).warnings[-1]


def test_a_stopped_runs_best_epoch_is_imported(cli, examples, tmp_path, home):
    def stop_after_the_second_epoch(event):
        if isinstance(event, Progress) and event.figures.get("epoch") == 2:
            raise Stopped

    with pytest.raises(Stopped):
        train_captioner(examples, tmp_path, "schedule.epochs=9", report=stop_after_the_second_epoch)
    assert cli("models", "import", tmp_path, "--name", "Early")[0] == 0
    best = load_checkpoint(tmp_path / "best.pt")["model"]["network.decoder.output.weight"]
    assert Captioner("Early", device="cpu").pipeline.model.writer.decoder.output.weight.equal(best)
    assert "had not finished" in (home / "models/Early/README.md").read_text()


def test_a_run_with_no_epoch_says_so(cli, tmp_path):
    (tmp_path / "run.json").write_text("{}")
    assert "no model yet" in cli("models", "import", tmp_path)[2]


@pytest.mark.parametrize("exclude", [True, False])
def test_a_tagger_does_not_train_on_audiocaps_test_clips(examples, tmp_path, exclude):
    shutil.copytree(examples, tmp_path, dirs_exist_ok=True)
    names = ["Y7fmOlUlwoNg", "6BJ455B1aAs_0", "rwT__ERCUno_30.000_40.000", "7fmOlUlwoNgx"]
    for number, name in enumerate(names):
        (tmp_path / f"zorb/zorb{number}.wav").rename(tmp_path / f"zorb/{name}.wav")
    splits = load_splits(Data(train=str(tmp_path), exclude_audiocaps=exclude), "labels", print)
    used = {example.path.stem for example in splits.train + splits.validation}
    assert used & set(names) == set(names[3:] if exclude else names)


def test_the_tagging_recipe_leaves_them_out_by_default():
    assert load_recipe("tagging", ["data.train=x"]).data.exclude_audiocaps


def test_a_test_clips_group_is_not_trained_on(examples, tmp_path):
    rows = [f"{examples}/zorb/zorb{n}.wav,zorb,take {n // 2},{'train' if n else 'test'}" for n in range(6)]
    (tmp_path / "t.csv").write_text("\n".join(["file,label,group,split", *rows]))
    data = Data(train=str(tmp_path / "t.csv"), test={"path": tmp_path / "t.csv", "split": "test"})
    splits = load_splits(data, "labels", print)
    assert {example.group for example in splits.train + splits.validation} == {"take 1", "take 2"}


def test_a_download_is_announced_with_its_size_before_it_starts(monkeypatch):
    events = []

    def download(repository, file, *, dry_run=False, **_):
        if dry_run:
            return SimpleNamespace(file_size=346_000_000)
        events.append("started")
        return file

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    hub.fetch_weights("someone/never-fetched", events.append)
    assert isinstance(events[0], Note)
    assert "someone/never-fetched (346 MB)" in events[0].text


@pytest.mark.parametrize(
    ("package", "arguments"),
    [
        ("gensim", ["act_s", "--set", "data.train=x"]),
        ("pycocoevalcap", ["comparison_small", "--set", "paths.corpus=x"]),
        ("mido", ["builtin", "--set", "corpus=x"]),
    ],
)
def test_a_missing_extra_is_named_before_any_work(cli, tmp_path, monkeypatch, package, arguments):
    monkeypatch.setitem(sys.modules, package, None)
    status, _, errors = cli("train", *arguments, "--output", tmp_path / "run")
    assert status == 1
    assert f"it needs {package}" in errors
    assert not (tmp_path / "run").exists()


def test_a_tagger_trains_without_tensorboard(table, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "tensorboard", None)
    events = []
    run_recipe("tagging", table, tmp_path, "schedule.epochs=1", report=events.append)
    assert "it needs tensorboard" in events[0].text
    assert not (tmp_path / "tensorboard").exists()

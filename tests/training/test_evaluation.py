"""`evaluate` scores what users get, on the clips that were asked for."""

import csv
import json
import sys
from pathlib import Path

import pytest
import soundfile
from fake_tagger import CAT_HZ, DOG_HZ, RAIN_HZ, fake_captioner, fake_model_folder, tone

from act_app.cli import reporting
from act_training import TrainingError, evaluate, predicting
from act_training.data.examples import Example
from act_training.metrics.evaluation import Prediction, score_predictions
from act_training.progress import Progress

pytestmark = pytest.mark.usefixtures("no_java")

# The fake tagger scores a meow 0.4, and the last clip is mislabelled.
CLIPS = [
    ("dogs/1.wav", DOG_HZ, "Bark", "A dog barks", "test"),
    ("cats/1.wav", CAT_HZ, "Meow", "A cat meows", "test"),
    ("rain/1.wav", RAIN_HZ, "Rain", "Rain falls", "train"),
    ("rain/2.wav", DOG_HZ, "Rain", "Rain patters", "test"),
]


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    rows = ["file,labels,caption,split"]
    for name, pitch_hz, *cells in CLIPS:
        (folder / name).parent.mkdir(exist_ok=True)
        soundfile.write(folder / name, tone(pitch_hz, 1), 8_000)
        rows.append(",".join([name, *cells]))
    (folder / "clips.csv").write_text("\n".join(rows))
    return folder / "clips.csv"


@pytest.fixture
def predictions(tmp_path):
    """Right for the test split, and wrong for the other."""
    rows = [f"{name},{caption if split == 'test' else 'Silence'}" for name, _, _, caption, split in CLIPS]
    (tmp_path / "p.csv").write_text("\n".join(["file_name,caption_predicted", *rows]))
    return tmp_path / "p.csv"


def test_the_model_runs_at_the_precision_that_caption_uses(table, captioner, monkeypatch):
    asked = []

    def load(model, **placement):
        asked.append(placement)
        return captioner

    monkeypatch.setattr(predicting, "Captioner", load)
    clips = evaluate(table, split="test").clips
    assert asked == [{"device": "auto", "precision": "auto"}]
    assert [clip.caption for clip in clips] == [captioner.caption(clip.name).caption for clip in clips]


def test_each_sound_has_its_precision_and_recall(table):
    sounds = evaluate(table, model=fake_captioner()).sounds
    assert [(one.name, one.clips, one.precision, one.recall) for one in sounds] == [
        ("Rain", 2, 1, 0.5),
        ("Bark", 1, 0.5, 1),
        ("Meow", 1, None, 0),
    ]


def score_labels(*clips, **options):
    predictions = [Prediction(None, tags) for _, tags in clips]
    references = [Example(Path(), labels=(label,)) for label, _ in clips]
    return score_predictions([""] * len(clips), predictions, references, **options)


@pytest.mark.parametrize("label", ["-growl", "noise", "Noise", "background"])
def test_a_counter_example_counts_only_against_precision(label):
    evaluation = score_labels(("growl", {"user:growl": 0.8}), (label, {"user:growl": 0.9}))
    assert [(one.name, one.precision, one.recall) for one in evaluation.sounds] == [("growl", 0.5, 1)]
    assert evaluation.scores["top-1"] == 1
    assert evaluation.clips[1].scores == {}


def test_counter_examples_alone_have_no_scores():
    assert score_labels(("-growl", {"user:growl": 0.9})).scores == {}


@pytest.mark.parametrize(("labels", "every"), [(("Bark", "Noise"), False), (("growl", "noise"), True)])
def test_noise_is_a_sound_among_audiosets_names_and_for_a_tagger_trained_on_it(labels, every):
    evaluation = score_labels(
        *((label, {"user:growl": 0.1}) for label in labels), every_label_is_a_sound=every
    )
    assert tuple(sound.name for sound in evaluation.sounds) == labels


@pytest.mark.parametrize("label", ["Gas hob", "gas_hob", "gas-hob", "FIREGas_gas hob"])
def test_a_taught_sound_is_found_by_any_label_that_teaches_it(label):
    assert score_labels((label, {"user:gas hob": 0.9})).sounds[0].recall == 1


def test_a_sound_that_was_taught_twice_is_found_by_either_class():
    assert score_labels(("growl", {"user:growl": 0.1, "user:growl+": 0.9})).sounds[0].recall == 1


def test_a_split_applies_to_predictions(table, predictions):
    evaluation = evaluate(table, predictions=predictions, split="test")
    assert len(evaluation.clips) == 3
    assert evaluation.scores["ROUGE-L"] == 1
    assert evaluation.warnings == []


def test_splits_that_are_scored_together_get_a_warning(table, predictions):
    [warning] = evaluate(table, predictions=predictions).warnings
    assert "test, train were scored together" in warning


def test_a_split_that_is_not_there_is_refused(cli, table, predictions):
    _, _, errors = cli("evaluate", "--data", table, "--predictions", predictions, "--split", "dev")
    assert "no row has the split 'dev'" in errors
    with pytest.raises(TrainingError, match="a folder has no splits"):
        evaluate(table.parent, split="test")


def test_a_model_beside_predictions_is_refused(table, predictions):
    with pytest.raises(TrainingError, match="not both"):
        evaluate(table, model="builtin", predictions=predictions)


def test_predictions_are_scored_against_a_folder(examples, tmp_path):
    rows = [f"{path.name},{path.with_suffix('.txt').read_text()}" for path in examples.rglob("*.wav")]
    (tmp_path / "p.csv").write_text("\n".join(["file_name,caption_predicted", *rows]))
    assert evaluate(examples, predictions=tmp_path / "p.csv").scores["ROUGE-L"] == 1


def test_each_clips_scores_are_saved_and_add_up(cli, table, tmp_path):
    common = ["evaluate", "--data", table, "--format", "json"]
    _, output, _ = cli(*common, "--model", fake_model_folder(), "--save-scores", tmp_path / "s.csv")
    overall = json.loads(output)["scores"]
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row["file_name"] for row in rows] == [name for name, *_ in CLIPS]
    assert sum(float(row["CIDEr-D"]) for row in rows) / 4 == pytest.approx(overall["CIDEr-D"], abs=1e-3)
    assert [row["label rank"] == "1" for row in rows] == [True, True, True, False]
    rescored = json.loads(cli(*common, "--predictions", tmp_path / "s.csv")[1])["scores"]
    assert rescored["CIDEr-D"] == overall["CIDEr-D"]


def test_scores_never_replace_the_references(cli, table, predictions):
    _, _, errors = cli("evaluate", "--data", table, "--predictions", predictions, "--save-scores", table)
    assert "will not be overwritten" in errors


def test_tags_are_scored_without_the_extra(table, monkeypatch):
    monkeypatch.setitem(sys.modules, "pycocoevalcap", None)
    evaluation = evaluate(table, model=fake_captioner())
    assert evaluation.scores["top-1"] == 0.75
    assert ".[research]" in evaluation.unavailable["CIDEr-D"]


def test_redirected_output_shows_progress_now_and_then(capsys, monkeypatch):
    report = reporting.TerminalReport()
    monkeypatch.setattr(reporting, "LINE_EVERY_S", 1e9)
    report(Progress("Training", 0, 2_000))
    report(Progress("Training", 1, 2_000))
    monkeypatch.setattr(reporting, "LINE_EVERY_S", 0)
    report(Progress("Training", 1_500, 2_000, seconds_left=65))
    assert capsys.readouterr().err == "Training: 0 of 2,000\nTraining: 1,500 of 2,000, 1:05 left\n"

import csv
import json
import subprocess
import sys

import pytest
import torch
from data_sets import CAPTIONS, tiny
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from act_core import Captioner
from act_training.runs import Run
from act_training.trainer.checkpoints import load_checkpoint

pytestmark = pytest.mark.usefixtures("no_java")

NO_WORD2VEC = "decoder.word2vec=false"  # gensim takes seconds to import, and Python 3.14 lacks it
COMPARISON = """
kind = "comparison"

[tagging]
data = { train = "{sounds}", held_out = 0.34 }
encoder = { width = 16, depth = 1, heads = 2, start = "scratch" }
schedule = { epochs = 3, steps_per_epoch = 15, learning_rate = 0.02 }

[captioning]
data = { train = "{sounds}", held_out = 0.34 }
encoder = { width = 16, depth = 1, heads = 2 }
decoder = { width = 16, feed_forward = 16, word2vec = false }
schedule = { epochs = 1 }

[runs]
first = { extends = "tagging" }
second = { extends = "act_s", encoder = { start = "{output}/first", frozen = true } }
"""


def weights(run, name="last.pt"):
    return load_checkpoint(run / name)["model"]


def table_row(output, run_name):
    """A run's cells in a comparison's Markdown tables, by column."""
    for line in output.splitlines():
        name, *cells = [cell.strip() for cell in line.strip("|").split("|")]
        if name == "Run":
            columns = cells
        elif name == run_name:
            return dict(zip(columns, cells, strict=True))
    raise LookupError(run_name)


def log(run):
    return list(csv.DictReader((run / "log.csv").read_text().splitlines()))


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["act_s", "rnn_rnn", "cnn_rnn", "cnn_transformer"])
def test_each_captioner_learns_and_is_scored_by_the_same_commands(cli, examples, tmp_path, recipe):
    pytest.importorskip("gensim")
    settings = ["schedule.epochs=6", "schedule.steps_per_epoch=10", "encoder.dropout=0", "decoder.dropout=0"]
    if recipe.startswith("cnn"):
        settings.append("encoder.depth=3")
    assert cli("train", recipe, "--output", tmp_path, *tiny(examples, *settings))[0] == 0
    status, out, _ = cli("evaluate", "--model", tmp_path, "--data", examples, "--format", "json")
    assert status == 0
    assert json.loads(out)["scores"]["ROUGE-L"] == 1
    board = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert [event.value for event in board.Scalars("loss")] == pytest.approx(
        [float(row["loss"]) for row in log(tmp_path)]
    )
    if recipe == "act_s":
        timeline = Captioner(tmp_path / "model").caption(examples / "zorb/zorb0.wav")
        assert timeline.caption.lower() == CAPTIONS["zorb"]


@pytest.mark.slow
def test_a_comparison_tags_then_captions_from_that_encoder_and_prints_its_table(cli, examples, tmp_path):
    recipe = tmp_path / "two.toml"
    recipe.write_text(COMPARISON)
    status, out, errors = cli(
        "train", recipe, "--output", tmp_path / "run", "--set", f"paths.sounds={examples}"
    )
    assert status == 0, errors
    assert table_row(out, "first")["mAP"] == "1.000"
    assert table_row(out, "second")["METEOR"] == "n/a"
    key = "network.encoder.stem.project.weight"
    assert weights(tmp_path / "run/second")[key].equal(weights(tmp_path / "run/first", "best.pt")[key])


@pytest.mark.slow
def test_a_run_killed_in_mid_epoch_resumes_to_the_same_weights(cli, examples, tmp_path):
    settings = tiny(
        examples,
        "schedule.steps_per_epoch=20",
        "schedule.save_minutes=0",
        "schedule.micro_batch_size=2",
        NO_WORD2VEC,
    )
    command = [sys.executable, "-m", "act_app", "train", "act_s", "--format", "json"]
    command += ["--output", tmp_path / "a", *settings]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        next(line for line in child.stdout if '"stage": "Training", "done": 23' in line)
        child.kill()
    assert 23 <= load_checkpoint(tmp_path / "a/last.pt")["step"] < 40
    status, _, notes = cli("train", tmp_path / "a", "--device", "cpu")
    assert status == 0
    assert "Resuming" in notes
    cli("train", "act_s", "--output", tmp_path / "b", *settings)
    for name in ("last.pt", "best.pt"):
        torch.testing.assert_close(
            weights(tmp_path / "a", name), weights(tmp_path / "b", name), rtol=0, atol=0
        )
    assert log(tmp_path / "a") == log(tmp_path / "b")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="torchrun crashes under Wine, and is untried on Windows")
def test_two_processes_match_one_at_the_same_total_batch(cli, examples, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))  # `no_java` does not reach other processes
    settings = tiny(examples, "schedule.micro_batch_size=2", "schedule.learning_rate=0.001", NO_WORD2VEC)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    torchrun += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    subprocess.run(
        [*torchrun, "-m", "act_app", "train", "rnn_rnn", "--output", tmp_path / "two", *settings], check=True
    )
    cli("train", "rnn_rnn", "--output", tmp_path / "one", *settings)
    torch.testing.assert_close(weights(tmp_path / "two"), weights(tmp_path / "one"), rtol=0, atol=1e-4)
    for two, one in zip(log(tmp_path / "two"), log(tmp_path / "one"), strict=True):
        assert list(map(float, two.values())) == pytest.approx(list(map(float, one.values())), abs=1e-4)


@pytest.mark.slow
def test_accumulation_changes_nothing_and_mixed_precision_little(cli, examples, tmp_path):
    still = ["encoder.dropout=0", "decoder.dropout=0", "augment.frames=0", "augment.bands=0", NO_WORD2VEC]
    losses = {}
    for change in ("seed=0", "micro_batch_size=1", "precision=bfloat16", "seed=1"):
        cli("train", "act_s", "--output", tmp_path / change, *tiny(examples, *still, f"schedule.{change}"))
        losses[change] = float(log(tmp_path / change)[-1]["loss"])
    whole, accumulated, half, reseeded = losses.values()
    assert accumulated == pytest.approx(whole, abs=1e-4)
    assert 0 < abs(half - whole) < 0.05
    assert reseeded != whole


def test_a_run_stops_early_and_keeps_its_best_epoch(cli, examples, tmp_path):
    stuck = ["schedule.epochs=9", "schedule.patience=2", "schedule.learning_rate=1e-30"]
    _, _, notes = cli("train", "tagging", "--output", tmp_path, *tiny(examples, *stuck, decoder=False))
    assert "Stopped early" in notes
    assert len(log(tmp_path)) == 3
    assert Run(tmp_path).result()["best_epoch"]["epoch"] == 1


def test_a_run_can_be_lengthened_but_not_changed_or_put_among_other_files(cli, examples, tmp_path):
    cli("train", "tagging", "--output", tmp_path, *tiny(examples, decoder=False))
    status, _, errors = cli("train", tmp_path, "--set", "schedule.epochs=3")
    assert status == 0, errors
    assert len(log(tmp_path)) == 3
    assert "another schedule.seed" in cli("train", tmp_path, "--set", "schedule.seed=5")[2]
    assert "holds other files" in cli("train", tmp_path, "--output", examples)[2]
    with Run(tmp_path).locked():
        assert "another process" in cli("train", tmp_path)[2]

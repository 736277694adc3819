import json
from pathlib import Path

import pytest

from act_core.model_store.presets import PRESETS
from act_training.errors import TrainingError
from act_training.paper.comparison import expand
from act_training.recipe import load_recipe, read_values
from act_training.trainer.plan import Plan


@pytest.mark.parametrize("name", ["ACT_s", "ACT_m", "ACT_l"])
def test_the_recipes_have_the_published_shapes(name):
    recipe = load_recipe(name, ["data.train=x"])
    preset = PRESETS[name]
    for ours, published in ((recipe.encoder, preset.tagger), (recipe.decoder, preset.decoder)):
        assert ours.width == published.width
        assert ours.depth == published.depth
        assert ours.heads == published.heads


def test_the_rate_rises_for_five_epochs_and_falls_tenfold_every_ten():
    plan = Plan(load_recipe("act_m", ["data.train=x"]).schedule, example_count=320)
    rates = [plan.learning_rate(step) for step in (24, 49, 149, 150, 249, 250)]
    assert rates == pytest.approx([5e-5, 1e-4, 1e-4, 1e-5, 1e-5, 1e-6])


def test_an_epoch_uses_each_example_once():
    plan = Plan(load_recipe("act_m", ["data.train=x"]).schedule, example_count=320)
    batches = [batch for step in range(10) for batch in plan.micro_batches(step, process_count=3)]
    assert sorted(index for batch in batches for index in batch) == list(range(320))


def test_a_file_extends_ours_and_overrides_come_last(tmp_path):
    text = "extends = 'act_s'\r\ndata.train = 'a.csv'\r\n[schedule]\r\nepochs = 7\r\nseed = 1\r\n"
    (tmp_path / "act_s.toml").write_bytes(text.encode("utf-16"))
    recipe = load_recipe(
        str(tmp_path / "act_s.toml"), ["schedule.seed=2", "data.train.audio=2024", "decoder.word2vec=false"]
    )
    assert recipe.schedule.epochs == 7
    assert recipe.schedule.seed == 2
    assert recipe.decoder.word2vec is False
    assert recipe.data.train.path.name == "a.csv"
    assert recipe.data.train.audio.name == "2024"


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ([], "data.train is not set"),
        (["data.train=x", "schedule.epoch=3"], "no setting schedule.epoch"),
        (["data.train=x", "schedule.epochs=many"], "schedule.epochs: .*integer"),
        (["data.train="], "data.train.path: .*is empty"),
        (["data.train=x", "data.cache= "], "data.cache: .*is empty"),
        (["epochs"], "KEY=VALUE"),
    ],
)
def test_a_wrong_value_is_named(overrides, message):
    with pytest.raises(TrainingError, match=message):
        load_recipe("act_m", overrides)


def test_the_full_and_the_small_comparison_hold_the_same_runs(tmp_path):
    full = expand(load_recipe("comparison", ["paths.audioset=/set", "paths.audiocaps=/caps"]), tmp_path)
    assert list(full) == list(expand(load_recipe("comparison_small", ["paths.corpus=/corpus"]), tmp_path))
    assert Path(full["act_l-vit-tagged"].encoder.start) == tmp_path / "act-tagger"
    assert [path.name for path in full["act-tagger"].data.exclude] == ["val.csv", "test.csv"]


def test_a_rebuild_that_the_release_began_gains_a_joint_head(tmp_path):
    stored = read_values("builtin") | {"corpus": str(tmp_path)}
    del stored["head"]
    (tmp_path / "run.json").write_text(json.dumps({"format_version": 1, "recipe": stored}))
    assert load_recipe(str(tmp_path)).head.folds == 3

import os
import shutil

import pytest
import soundfile
from data_sets import RATE_HZ, synthesise, write_examples
from gestures import drop

from act_app.settings import Settings
from act_app.window.train import page
from act_core.library.library import Library
from act_resources import BUILTIN_MODEL
from act_training.schema import DataSource


def cells(table, column):
    return [table.item(row, column).text() for row in range(table.rowCount())]


@pytest.fixture(autouse=True)
def brief_recipe(monkeypatch):
    values = page.read_values("finetune") | {"variations": 1, "replays": 100, "synthetic": 4}
    values["schedule"] |= {"epochs": 3, "steps_per_epoch": 10, "batch_size": 12, "learning_rate": 0.001}
    monkeypatch.setattr(page, "read_values", lambda _: values)


@pytest.fixture
def train(window):
    window.show_page(window.train_container)
    return window.train


@pytest.mark.slow
def test_examples_are_taught_through_a_stop_a_crash_and_a_restart(qtbot, open_window, until, tmp_path):
    folder = write_examples(tmp_path / "Kitchen", count=3)
    soundfile.write(tmp_path / "take.wav", synthesise("zorb", 9), RATE_HZ)
    with Library() as library:
        library.add(tmp_path / "take.wav")
    window = open_window()
    window.show_page(window.train_container)
    train = window.train
    drop(train.curves, folder)
    until(train.start_button.isEnabled)
    train.start_button.click()
    train.stop_button.click()
    assert "Stopped" in train.state.text()
    train.resume_button.click()
    until(lambda: train.curves.lines["validation_loss"].getData()[0] is not None)
    train.process.child.kill()
    until(lambda: "unexpectedly" in train.state.text())
    assert (train.run.model / "config.json").exists()
    assert not train.results.use_button.isEnabled()
    window.close()

    window = open_window()
    window.show_page(window.train_container)
    results = window.train.results
    window.train.resume_button.click()
    qtbot.waitUntil(results.use_button.isEnabled, timeout=240_000)  # the rest of a training run
    assert len(window.train.curves.lines["loss"].getData()[0]) == 3
    assert cells(results.captions, 3) == cells(results.captions, 1)
    assert cells(results.scores, 3) == ["0% to 100%"] * 2
    assert results.tabs.currentWidget() is results.matches
    assert cells(results.matches, 0) == ["take.wav"]
    results.use_button.click()
    until(results.again_button.isVisible)
    results.again_button.click()
    until(lambda: window.controller.library.ids("model:Kitchen zorb"))


def test_the_groups_and_the_problems_are_shown_before_training(train, until, tmp_path):
    folder = write_examples(tmp_path / "Kitchen", count=2)
    (folder / "fizzle").rename(folder / "-zorb")
    (folder / "zorb" / "R&amp;B.wav").write_text("notes")
    drop(train.curves, folder)
    until(train.start_button.isEnabled)
    assert cells(train.examples.found, 0) == ["zorb", "Not zorb"]
    assert train.examples.problems.item(0).text().startswith(f"Unreadable: zorb{os.sep}R&amp;B.wav")


def test_several_dropped_folders_are_each_a_sound(train, until, tmp_path, monkeypatch):
    monkeypatch.setattr(train.process, "start", lambda *_: None)
    folder = write_examples(tmp_path / "Kitchen", count=2)
    shutil.copytree(folder / "fizzle", folder / "-zorb")
    drop(train.curves, folder / "zorb", folder / "-zorb")
    until(train.start_button.isEnabled)
    train.start_button.click()
    assert cells(train.examples.found, 0) == ["zorb", "Not zorb"]
    assert train.run.stored_recipe()["examples"]["folders"] == ["-zorb", "zorb"]


def test_dropped_folders_from_different_places_are_refused(train, examples, tmp_path):
    drop(train.curves, examples / "zorb", tmp_path)
    assert "in the same folder" in train.examples.summary.text()


def test_the_choices_reach_the_recipe(train, until, examples, monkeypatch):
    monkeypatch.setattr(train.process, "start", lambda *_: None)
    train.examples.scan(DataSource(path=examples), "sounds")
    until(train.start_button.isEnabled)
    train.examples.found.selectRow(1)
    picker = train.examples.ask_for_category()
    picker.box.setText("SCIMisc")
    picker.accept()
    train.start_button.click()
    assert train.run.stored_recipe().items() >= {"teach": "sounds", "categories": {"zorb": "SCIMisc"}}.items()


def test_training_clips_in_a_result_of_the_release_are_called_so(train):
    example = {
        "path": "a.wav",
        "caption": "A zorb",
        "before": "A bird",
        "after": "A zorb",
        "recognised": True,
    }
    train.results.show_result({"sounds": ["zorb"], "held_out": False, "examples": [example]})
    assert "1 training clip" in train.results.summary.text()


def test_the_setting_follows_a_model_that_is_renamed_or_removed(window, until, tmp_path):
    window.show_page(window.train_container)
    models = window.train.models
    models.export("builtin", tmp_path / "a.actmodel")
    models.install(tmp_path / "a.actmodel", "mine", use=True)
    models.install(BUILTIN_MODEL, "mine")
    until(lambda: not models.task.busy)
    assert cells(models.table, 0) == ["builtin", "mine", "mine 2"]
    models.rename("mine", "yours")
    assert Settings.load().model == "yours"
    assert cells(models.table, 2) == ["", "", "In use"]
    models.remove("yours")
    assert Settings.load().model is None
    assert cells(models.table, 2) == ["In use", ""]


def test_both_taggers_of_the_fused_model_are_in_use_and_it_is_the_base(qtbot, window, home):
    (home / "models" / "efficientat").mkdir(parents=True)
    (home / "models" / "efficientat" / "config.json").touch()
    train = page.TrainPage(Settings(), window.theme, window.controller)
    qtbot.addWidget(train)
    train.set_settings(Settings())
    assert cells(train.models.table, 2) == ["In use", "In use"]
    assert train.base.currentText() == "builtin+efficientat"

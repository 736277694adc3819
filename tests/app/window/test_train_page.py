import shutil

import pytest
from data_sets import CAPTIONS
from gestures import drop

from act_app.settings import Settings
from act_app.window.train import page
from act_resources import BUILTIN_MODEL


def cells(table, column):
    return [table.item(row, column).text() for row in range(table.rowCount())]


@pytest.fixture(autouse=True)
def brief_recipe(monkeypatch):
    values = page.read_values("finetune") | {"variations": 3, "replays": 200}
    values["schedule"] |= {"epochs": 5, "batch_size": 24}
    monkeypatch.setattr(page, "read_values", lambda _: values)


@pytest.mark.slow
def test_examples_are_taught_through_a_stop_a_crash_and_a_restart(
    qtbot, open_window, until, examples, tmp_path
):
    folder = shutil.copytree(examples, tmp_path / "Kitchen")
    (folder / "zorb" / "<b>bad.wav").write_text("notes")
    window = open_window()
    window.show_page(window.train_container)
    train = window.train
    drop(train.curves, folder)
    until(train.start_button.isEnabled)
    assert sorted(cells(train.examples.found, 1)) == sorted(CAPTIONS.values())
    assert train.examples.problems.item(0).text().startswith("Unreadable: zorb/<b>bad.wav")

    train.start_button.click()
    train.stop_button.click()
    assert "Stopped" in train.state.text()
    train.resume_button.click()
    until(lambda: train.curves.lines["validation_loss"].getData()[0] is not None)
    train.process.child.kill()
    until(lambda: "unexpectedly" in train.state.text())
    window.close()

    window = open_window()
    window.show_page(window.train_container)
    train = window.train
    train.resume_button.click()
    qtbot.waitUntil(train.use_button.isEnabled, timeout=240_000)  # the rest of a training run
    assert len(train.curves.lines["loss"].getData()[0]) == 5
    assert cells(train.results, 3) == cells(train.results, 1)
    assert cells(train.results, 2) != cells(train.results, 1)
    train.use_button.click()
    until(lambda: "Kitchen" in window.status.in_use.text())
    drop(window, folder / "zorb" / "zorb0.wav")
    until(lambda: window.sounds.inspector.editor.toPlainText().lower() == CAPTIONS["zorb"])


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


def test_both_taggers_of_the_fused_model_are_in_use_and_one_is_the_base(qtbot, window, home):
    (home / "models" / "efficientat").mkdir(parents=True)
    (home / "models" / "efficientat" / "config.json").touch()
    train = page.TrainPage(Settings(), window.theme)
    qtbot.addWidget(train)
    train.set_settings(Settings())
    assert cells(train.models.table, 2) == ["In use", "In use"]
    assert train.base.currentText() == "builtin"

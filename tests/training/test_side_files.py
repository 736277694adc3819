"""A run carries on, and loses nothing, when a file that it writes for people is open in another program."""

import csv
import os
from pathlib import Path

import pytest
from data_sets import tiny

from act_training.runs import Run
from act_training.side_files import SideFile

pytestmark = pytest.mark.usefixtures("no_java")


@pytest.fixture
def open_in_excel(monkeypatch):
    """A set of file names that cannot be replaced or removed, as on Windows while Excel has them open."""
    names = set()

    def refusing(function, target_index):
        def call(*arguments, **options):
            if Path(arguments[target_index]).name in names:
                raise PermissionError(13, "Permission denied")
            return function(*arguments, **options)

        return call

    monkeypatch.setattr(os, "replace", refusing(os.replace, target_index=1))
    monkeypatch.setattr(os, "unlink", refusing(os.unlink, target_index=0))
    return names


@pytest.fixture
def train(cli, examples, tmp_path):
    def run(*settings):
        status, _, errors = cli(
            "train", "tagging", "--output", tmp_path, *tiny(examples, *settings, decoder=False)
        )
        assert status == 0, errors
        return errors

    return run


def epochs_in(path):
    return [int(row["epoch"]) for row in csv.DictReader(path.read_text().splitlines())]


def test_the_rows_go_to_a_spare_log_until_the_log_is_closed(train, tmp_path, open_in_excel):
    train("schedule.epochs=1")
    open_in_excel.add("log.csv")

    notes = train("schedule.epochs=3")
    assert epochs_in(tmp_path / "log.csv") == [1]
    assert epochs_in(tmp_path / "log.latest.csv") == [1, 2, 3]
    assert notes.count("see log.latest.csv") == 1

    open_in_excel.clear()
    train("schedule.epochs=4")
    assert epochs_in(tmp_path / "log.csv") == [1, 2, 3, 4]
    assert not (tmp_path / "log.latest.csv").exists()


def test_a_spare_that_is_open_too_gets_a_spare(tmp_path, open_in_excel):
    open_in_excel.update(["log.csv", "log.latest.csv"])
    written = SideFile(tmp_path / "log.csv", print).write("epoch\n")
    assert written.name == "log.latest-2.csv"
    assert list(tmp_path.iterdir()) == [written]


def test_a_file_that_cannot_be_written_anywhere_is_only_a_note(tmp_path):
    notes = []
    assert SideFile(tmp_path / "gone" / "log.csv", notes.append).write("epoch\n") is None
    assert "training continues without it" in notes[0].text


def test_an_open_list_of_problems_does_not_end_training(train, tmp_path, open_in_excel):
    open_in_excel.add("problems.txt")
    train()
    assert (tmp_path / "problems.latest.txt").exists()


def test_a_leftover_that_cannot_be_removed_does_not_end_training(train, tmp_path, open_in_excel):
    train("schedule.epochs=1")
    (tmp_path / ".1234.partial").touch()
    open_in_excel.add(".1234.partial")
    train("schedule.epochs=2")
    assert epochs_in(tmp_path / "log.csv") == [1, 2]


def test_training_finishes_without_tensorboards_folder(train, tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("torch.utils.tensorboard.SummaryWriter", refuse)
    notes = train()
    assert notes.count("tensorboard could not be updated") == 1
    assert Run(tmp_path).result()

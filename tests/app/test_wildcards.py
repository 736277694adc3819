import os
from types import SimpleNamespace

import pytest

from act_app.cli import arguments
from act_app.cli.wildcards import expand_wildcards


@pytest.fixture(autouse=True)
def takes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "[old]").mkdir()
    for name in ("b.wav", "a.wav", "a.mp3", "[old]/c.wav"):
        (tmp_path / name).touch()


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["*.wav"], ["a.wav", "b.wav"]),
        (["b.wav", "a.mp?"], ["b.wav", "a.mp3"]),
        (["*.flac"], ["*.flac"]),
        (["[ab].wav"], ["[ab].wav"]),
        (["[old]/*.wav"], [f"[old]{os.sep}c.wav"]),
    ],
)
def test_wildcards_are_expanded_as_windows_users_expect(given, expected):
    assert expand_wildcards(given) == expected


def parse_on(platform, argv, monkeypatch):
    monkeypatch.setattr(arguments, "sys", SimpleNamespace(platform=platform))
    return arguments.parse(argv)


@pytest.mark.parametrize("command", [[], ["caption"], ["batch"], ["embed"]])
def test_commands_expand_their_paths_on_windows(command, monkeypatch):
    assert parse_on("win32", [*command, "*.wav"], monkeypatch).paths == ["a.wav", "b.wav"]


def test_teaching_expands_its_files_on_windows(monkeypatch):
    assert parse_on("win32", ["alerts", "teach", "Bell", "*.wav"], monkeypatch).files == ["a.wav", "b.wav"]


def test_other_systems_leave_wildcards_to_the_shell(monkeypatch):
    assert parse_on("linux", ["caption", "*.wav"], monkeypatch).paths == ["*.wav"]

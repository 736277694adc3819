import importlib.util
from pathlib import Path

import pytest

from act_app import system


@pytest.fixture
def environment(tmp_path, monkeypatch):
    """The set-up module, with its commands recorded in `ran` and not run."""
    spec = importlib.util.spec_from_file_location(
        "environment", Path(__file__).parents[2] / "scripts/environment.py"
    )
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)

    def succeeds_without_sudo(command, **_):
        module.ran.append(" ".join(command))
        return "sudo" not in command

    module.VENV = tmp_path
    module.PYTHON = tmp_path / "python"
    module.PYTHON.touch()
    module.ran = []
    module._succeeds = succeeds_without_sudo
    monkeypatch.setattr(system, "missing_libraries", list)
    return module


def test_packages_are_installed_once_and_again_for_the_tests(environment):
    for for_tests in (False, False, True, True, False):
        environment.prepare(for_tests=for_tests)
    for_app, for_tests = [command for command in environment.ran if "--editable" in command]
    assert "[dev]" not in for_app
    assert "[dev]" in for_tests


@pytest.mark.parametrize("user", [0, 1000])
def test_a_missing_library_is_installed_by_root_and_named_to_others(environment, monkeypatch, capsys, user):
    monkeypatch.setattr(system, "missing_libraries", lambda: ["libportaudio.so.2"])
    monkeypatch.setattr(system.shutil, "which", lambda name: name in ("apt-get", "sudo"))
    monkeypatch.setattr(environment.os, "geteuid", lambda: user, raising=False)
    environment.prepare(for_tests=False)
    assert any("apt-get install -y libportaudio2" in command for command in environment.ran) == (user == 0)
    assert "sudo apt-get install -y libportaudio2" in capsys.readouterr().err

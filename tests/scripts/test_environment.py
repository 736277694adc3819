import importlib
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

from act_app import system

ROOT = Path(__file__).parents[2]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A Linux machine for the set-up scripts. Their commands are recorded in `ran`, and not run."""
    monkeypatch.syspath_prepend(ROOT / "scripts")
    environment, packages = map(importlib.import_module, ("environment", "packages"))
    machine = SimpleNamespace(
        environment=environment,
        packages=packages,
        ran=[],
        failing="sudo",
        system="Linux",
        has_card=False,
        reaches_pytorch=True,
        torch_versions="2.16.0, 2.14.1",
        pip_settings="",
    )

    def succeeds(command, **_):
        machine.ran.append(" ".join(command))
        return machine.failing not in machine.ran[-1]

    def output_of(command):
        return machine.pip_settings if "config" in command else machine.torch_versions

    python = tmp_path / "bin/python"
    python.parent.mkdir()
    python.touch()
    for name, value in {"VENV": tmp_path, "PYTHON": python, "succeeds": succeeds}.items():
        monkeypatch.setattr(environment, name, value)
    monkeypatch.setattr(packages, "succeeds", succeeds)
    monkeypatch.setattr(packages, "output_of", output_of)
    monkeypatch.setattr(packages, "has_nvidia_card", lambda: machine.has_card)
    monkeypatch.setattr(packages, "_answers", lambda _: machine.reaches_pytorch)
    monkeypatch.setattr(packages.platform, "system", lambda: machine.system)
    monkeypatch.setattr(packages.platform, "machine", lambda: "arm64")
    monkeypatch.setattr(system, "missing_libraries", list)
    return machine


def installs(machine, **needs):
    machine.environment.prepare(**needs)
    return [command for command in machine.ran if "--editable" in command]


def test_packages_are_installed_once_and_again_for_each_new_extra(machine):
    for needs in ({}, {}, {"for_research": True}, {"for_tests": True}, {"for_research": True}):
        machine.environment.prepare(**needs)
    projects = [command.split("--editable ")[1].split()[0] for command in installs(machine)]
    assert projects == [".", ".[research]", ".[dev,research]"]


@pytest.mark.parametrize(
    ("facts", "backend"),
    [
        ({}, "cpu"),
        ({"torch_versions": "2.16.0, 2.9.1+cpu"}, "cpu"),
        ({"reaches_pytorch": False}, None),
        ({"has_card": True}, None),
        ({"system": "Windows"}, None),
        ({"system": "Windows", "has_card": True}, "auto"),
        ({"system": "Darwin"}, None),
    ],
)
def test_torch_comes_from_pytorchs_index_where_pypis_does_not_suit(machine, facts, backend):
    vars(machine).update(facts)
    [command] = installs(machine)
    assert next(iter(command.partition("--torch-backend")[2].split()), None) == backend


def test_a_cpu_torch_that_pip_knows_of_is_taken(machine, tmp_path):
    machine.torch_versions = "2.16.0, 2.13.0+cpu, 2.13.0, 2.12.0+cpu"
    [command] = installs(machine)
    pins = (tmp_path.parent / command.split("--constraint ")[1]).read_text().split()
    assert [pin for pin in pins if pin.startswith(("torch=", "torchvision="))] == ["torch==2.13.0+cpu"]


def test_pypi_is_next_when_pytorchs_index_fails(machine):
    machine.failing = "--torch-backend"
    assert installs(machine)[-1].endswith("--editable . --constraint constraints.txt")


def test_pip_does_the_work_where_uv_cannot(machine):
    machine.failing = "-m uv"
    assert " -m pip " in installs(machine)[-1]


def test_a_card_gets_the_cublas_that_whisper_needs(machine):
    machine.has_card = True
    assert "--editable .[cuda]" in installs(machine)[0]


def test_uv_is_given_the_mirror_that_pip_would_use(machine):
    machine.pip_settings = "global.index-url='https://a.test/?x=1'\r\n:env:.index-url='https://b.test'\r\n"
    assert "--index-url=https://b.test " in installs(machine)[0]


def test_an_intel_mac_is_told_before_anything_is_installed(machine, monkeypatch):
    machine.system = "Darwin"
    monkeypatch.setattr(machine.packages.platform, "machine", lambda: "x86_64")
    with pytest.raises(SystemExit, match="Intel Macs"):
        machine.environment.prepare()


@pytest.mark.parametrize(
    ("command", "needs_research"),
    [
        ("", False),
        ("caption train", False),
        ("train finetune", False),
        ("train act_m", True),
        ("evaluate", True),
    ],
)
def test_only_the_commands_that_need_the_research_extra_install_it(machine, command, needs_research):
    assert importlib.import_module("run").needs_research(command.split()) == needs_research


def test_the_plain_install_leaves_out_what_only_research_needs():
    plain = " ".join(tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"])
    assert not [name for name in ("gensim", "tensorboard", "mido", "pycocoevalcap", "timm") if name in plain]


@pytest.mark.parametrize("user", [0, 1000])
def test_a_missing_library_is_installed_by_root_and_named_to_others(machine, monkeypatch, capsys, user):
    monkeypatch.setattr(system, "missing_libraries", lambda: ["libportaudio.so.2"])
    monkeypatch.setattr(system.shutil, "which", lambda name: name in ("apt-get", "sudo"))
    monkeypatch.setattr(machine.environment.os, "geteuid", lambda: user, raising=False)
    machine.environment.prepare()
    assert any("apt-get install -y libportaudio2" in command for command in machine.ran) == (user == 0)
    assert "sudo apt-get install -y libportaudio2" in capsys.readouterr().err

"""Make the project's Python environment and check the system's libraries. It needs only Python itself."""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
from typing import NoReturn

import packages
from commands import ROOT, say, succeeds

VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)


def prepare(*, for_tests: bool = False, for_research: bool = False) -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"ACT Captioner needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if (platform.system(), platform.machine()) == ("Darwin", "x86_64"):
        sys.exit("PyTorch has no build for Intel Macs. On Apple silicon, use a Python built for arm64.")
    _check_system_libraries()
    _install_packages({"dev", "research"} if for_tests else {"research"} if for_research else set())


def exec_in_venv(*arguments: str) -> NoReturn:
    """Replace this process with the environment's Python. -P keeps the working folder off the path."""
    command = [str(PYTHON), "-P", *arguments]
    if os.name == "nt":  # where exec would give the prompt back at once
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def _check_system_libraries() -> None:
    sys.path.insert(0, str(ROOT))
    from act_app import system

    missing = system.missing_libraries()
    if missing and (command := system.install_command(missing)):
        _install_system_packages(command)
        missing = system.missing_libraries()
    if missing:
        say(f"The window or sound will not work while {system.install_advice(missing)}")


def _install_system_packages(command: list[str]) -> None:
    """Only as root, or where sudo asks for no password."""
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if sudo and not (shutil.which("sudo") and succeeds([*sudo, "true"], quiet=True)):
        return
    say(f"Installing system libraries: {' '.join(command)}")
    if command[0] == "apt-get":
        succeeds([*sudo, "apt-get", "update"], quiet=True)
    succeeds([*sudo, "env", "DEBIAN_FRONTEND=noninteractive", *command], quiet=True)


def _install_packages(extras: set[str]) -> None:
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = VENV / f"installed-{hashlib.sha256(wanted + os.fsencode(ROOT)).hexdigest()[:16]}"
    if PYTHON.exists() and stamp.exists():
        installed = set(stamp.read_text().split())
        if extras <= installed:
            return
        extras |= installed
    say(f"Setting up {VENV}. The first time, this downloads 0.5 GB, or up to 4 GB with CUDA.")
    if not (PYTHON.exists() and succeeds([str(PYTHON), "-m", "pip", "--version"], quiet=True)):
        _create_venv()
    if not packages.install(PYTHON, extras | ({"cuda"} if packages.has_nvidia_card() else set())):
        sys.exit("The packages could not be installed; the message above says why. Run this again to retry.")
    succeeds([str(PYTHON), "-I", "scripts/precompile.py"], quiet=True)
    for old in VENV.glob("installed-*"):
        old.unlink()
    stamp.write_text(" ".join(extras))


def _create_venv() -> None:
    create = [sys.executable, "-m", "venv", "--clear", str(VENV)]
    if not succeeds(create, quiet=True):
        if shutil.which("apt-get"):  # Debian and Ubuntu package venv apart from Python
            _install_system_packages(["apt-get", "install", "-y", "python3-venv"])
        if not succeeds(create):
            sys.exit("The environment could not be made. On Debian: sudo apt-get install python3-venv")

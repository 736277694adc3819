"""Make the project's Python environment and check the system's libraries. It needs only Python itself."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)


def prepare(*, for_tests: bool) -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"ACT Captioner needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    _check_system_libraries()
    _install_packages("[dev]" if for_tests else "")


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
        _say(f"The window or sound will not work while {system.install_advice(missing)}")


def _install_system_packages(command: list[str]) -> None:
    """Only as root, or where sudo asks for no password."""
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if sudo and not (shutil.which("sudo") and _succeeds([*sudo, "true"], quiet=True)):
        return
    _say(f"Installing system libraries: {' '.join(command)}")
    if command[0] == "apt-get":
        _succeeds([*sudo, "apt-get", "update"], quiet=True)
    _succeeds([*sudo, "env", "DEBIAN_FRONTEND=noninteractive", *command], quiet=True)


def _install_packages(extras: str) -> None:
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = VENV / f"installed-{hashlib.sha256(wanted + os.fsencode(ROOT)).hexdigest()[:16]}"
    if PYTHON.exists() and stamp.exists() and extras in stamp.read_text():
        return
    _say(f"Setting up {VENV}. The first time, this downloads up to 3 GB and takes a few minutes.")
    if not (PYTHON.exists() and _succeeds([str(PYTHON), "-m", "pip", "--version"], quiet=True)):
        create = [sys.executable, "-m", "venv", "--clear", str(VENV)]
        if not _succeeds(create, quiet=True):
            if shutil.which("apt-get"):  # Debian and Ubuntu package venv apart from Python
                _install_system_packages(["apt-get", "install", "-y", "python3-venv"])
            if not _succeeds(create):
                sys.exit("The environment could not be made. On Debian: sudo apt-get install python3-venv")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    install = [*pip, "--editable", f".{extras}"]
    if not _succeeds([*install, "--constraint", "constraints.txt"]):
        _say("The tested versions could not be installed here. Trying the nearest that can.")
        if not _succeeds(install):
            sys.exit(
                "The packages could not be installed; pip's message above says why. Run this again to retry."
            )
    if extras:  # tests read only its weights, and its dependencies need a compiler
        _succeeds([*pip, "--no-deps", "resemblyzer==0.1.4"])
    _succeeds([str(PYTHON), "-m", "compileall", "-q", "act_app", "act_core", "training"])  # for a quick start
    for old in VENV.glob("installed-*"):
        old.unlink()
    stamp.write_text(extras)


def _succeeds(command: list[str], *, quiet: bool = False) -> bool:
    output = subprocess.DEVNULL if quiet else sys.stderr  # standard output is for captions
    return subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=output, stderr=output) == 0


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)

"""Install the project's packages, with the build of torch that suits this machine.

uv does the work, because it is several times as fast as pip. It is given pip's settings, such as a mirror.
"""

import ast
import platform
import re
import shutil
import urllib.request
from collections.abc import Collection, Iterator
from http.client import HTTPException
from pathlib import Path

from commands import ROOT, output_of, say, succeeds

CONSTRAINTS = ROOT / "constraints.txt"
PYTORCH_INDEX = "https://download.pytorch.org/whl/cpu/torch/"
INDEX_TIMEOUT_S = 3
OLDEST_TORCH = (2, 13)
UV_FLAGS = {  # by the name of pip's setting
    "index-url": "--index-url",
    "extra-index-url": "--extra-index-url",
    "find-links": "--find-links",
    "trusted-host": "--allow-insecure-host",
}


def has_nvidia_card() -> bool:
    return bool(shutil.which("nvidia-smi")) and succeeds(["nvidia-smi", "--list-gpus"], quiet=True)


def install(python: Path, extras: Collection[str]) -> bool:
    """Into the environment of `python`, which has pip. Returns whether it worked."""
    venv = python.parent.parent
    cache = venv / "downloads"  # kept only until all is installed, so that a retry need not fetch it again
    pip = [str(python), "-m", "pip", "--disable-pip-version-check"]
    uv = [str(python), "-m", "uv", "pip", "install", "--quiet", f"--cache-dir={cache}", *_pip_settings(pip)]
    project = ["--editable", f".[{','.join(sorted(extras))}]" if extras else "."]
    attempts = []
    if succeeds([*pip, "install", "--quiet", "--constraint", str(CONSTRAINTS), "uv"], quiet=True):
        attempts = [[*uv, *project, *choice] for choice in _choices(pip, venv)]
    for number, command in enumerate([*attempts, [*pip, "install", "--quiet", *project]]):
        if number:
            say("Those versions could not be installed here. Trying the nearest that can.")
        if succeeds(command):
            break
    else:
        return False
    if "dev" in extras:  # tests read only its weights, and its dependencies need a compiler
        succeeds([*uv, "--no-deps", "resemblyzer==0.1.4"])
    shutil.rmtree(cache, ignore_errors=True)
    for site_packages in venv.glob("lib/python*/site-packages"):  # on Windows, neither is needed
        _remove_torchs_own_tests(site_packages)
        _detach_from_cuda(site_packages)
    return True


def _choices(pip: list[str], venv: Path) -> Iterator[list[str]]:
    """uv's arguments for the versions to try, best first.

    PyPI's torch for Linux brings 4 GB of CUDA, and its torch for Windows has none.
    """
    tested = ["--constraint", CONSTRAINTS.name]  # uv splits a path at spaces, so these are relative
    system = platform.system()
    has_card = has_nvidia_card()
    if system == "Linux" and not has_card and (version := _cpu_torch_at_hand(pip)):
        pins = re.sub(r"(?m)^torch(vision)?==.*\n", "", CONSTRAINTS.read_text())  # the two go in pairs
        (venv / CONSTRAINTS.name).write_text(f"{pins}torch=={version}\n")
        yield ["--constraint", f"{venv.name}/{CONSTRAINTS.name}"]
    elif (system, has_card) in (("Linux", False), ("Windows", True)):
        backend = ["--torch-backend", "auto" if has_card else "cpu"]
        if _answers(PYTORCH_INDEX):
            yield [*backend, *tested]
            yield backend
        else:
            say("PyTorch's own index cannot be reached, so torch comes from PyPI.")
    yield tested


def _cpu_torch_at_hand(pip: list[str]) -> str | None:
    """The newest CPU build in a mirror or a folder of wheels that pip has been set to use."""
    listing = output_of([*pip, "index", "versions", "torch", "--retries", "0"])
    for match in re.finditer(r"(\d+)\.(\d+)\.\d+\+cpu", listing):
        if (int(match[1]), int(match[2])) >= OLDEST_TORCH:
            return match[0]
    return None


def _answers(url: str) -> bool:
    """Asked here, because uv would try for minutes behind a firewall that drops the request."""
    try:
        urllib.request.urlopen(urllib.request.Request(url, method="HEAD"), timeout=INDEX_TIMEOUT_S).close()
    except (OSError, HTTPException):
        return False
    return True


def _pip_settings(pip: list[str]) -> list[str]:
    """As uv's arguments. Like pip, it then trusts the system's certificates and searches every index."""
    listed = dict(line.split("=", 1) for line in output_of([*pip, "config", "list"]).splitlines())
    arguments = ["--system-certs", "--index-strategy", "unsafe-best-match"]
    for name, flag in UV_FLAGS.items():
        keys = (f"{section}.{name}" for section in (":env:", "install", "global"))
        values = next((ast.literal_eval(listed[key]) for key in keys if key in listed), "")
        arguments += [f"{flag}={value}" for value in values.split()]
    return arguments


def _remove_torchs_own_tests(site_packages: Path) -> None:
    """Its CPU build ships 130 MB of C++ test programs."""
    shutil.rmtree(site_packages / "torch/test", ignore_errors=True)
    for program in site_packages.glob("torch/bin/*[Tt]est*"):
        if program.is_file():
            program.unlink()


def _detach_from_cuda(site_packages: Path) -> None:
    """Let PyPI's torchaudio and torchvision be imported beside a CPU torch from somewhere else.

    Their compiled operators are linked against CUDA, and nothing here calls one.
    """

    def is_cpu_build(package: str) -> bool:
        return any(site_packages.glob(f"{package}-*+cpu.dist-info"))

    if not is_cpu_build("torch"):
        return
    if not is_cpu_build("torchaudio"):
        for library in site_packages.glob("torchaudio/lib/*.so"):
            library.unlink()
    shapes = site_packages / "torchvision/_meta_registrations.py"  # of those operators, for torch.compile
    if shapes.exists() and not is_cpu_build("torchvision"):
        shapes.write_text("")

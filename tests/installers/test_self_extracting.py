import os
import shutil
import subprocess
from pathlib import Path

import pytest

from installers.runtime import files_naming
from installers.self_extracting import ZSTD_FILES, pack

pytestmark = pytest.mark.skipif(
    not (shutil.which("makeself") and shutil.which("zstd")), reason="makeself and zstd build the installer"
)
BROKEN_PYTHON = "#!/bin/sh\necho Traceback >&2\necho 'GLIBC_2.28 not found' >&2\nexit 1\n"
ZSTD_MAGIC = bytes.fromhex("28b52ffd")


def build_installer(build, python):
    scripts = {"bin/python": python, "bin/zstd": f'#!/bin/sh\nexec {shutil.which("zstd")} "$@"\n'}
    for name, text in (dict.fromkeys(ZSTD_FILES, "") | scripts | {"TERMS.txt": "The terms."}).items():
        path = build / "app" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)
    pack(build / "app", build / "installer.run")
    return build / "installer.run"


@pytest.fixture(scope="module")
def installer(tmp_path_factory):
    """Of an app whose Python does nothing."""
    return build_installer(tmp_path_factory.mktemp("the-builders-folder"), "#!/bin/sh\n")


@pytest.fixture(scope="module")
def programs_without_zstd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin")
    programs = {path.name: path for name in ("/bin", "/usr/bin") for path in Path(name).iterdir()}
    for name, path in programs.items():
        if "zstd" not in name:
            (folder / name).symlink_to(path)
    return folder


@pytest.fixture
def install(tmp_path, programs_without_zstd):
    def install(installer, *more_path):
        path = os.pathsep.join(map(str, (programs_without_zstd, *more_path)))
        environment = {"HOME": str(tmp_path / "my home"), "PATH": path}
        command = ["sh", installer, "--accept"]
        return subprocess.run(command, env=environment, input="", capture_output=True, text=True)

    return install


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "my home/.local/lib"


@pytest.fixture
def damaged(installer, tmp_path):
    data = bytearray(installer.read_bytes())
    data[data.index(ZSTD_MAGIC) + 100] ^= 0xFF
    (tmp_path / "damaged.run").write_bytes(data)
    return tmp_path / "damaged.run"


def test_it_installs_on_a_machine_without_zstd(installer, install, folder):
    assert install(installer).returncode == 0
    assert os.access(folder / "../bin/act-captioner", os.X_OK)


def test_an_upgrade_leaves_only_the_new_version(installer, install, folder):
    (folder / "act-captioner").mkdir(parents=True)
    (folder / "act-captioner/old").touch()
    install(installer)
    names = {path.name for path in folder.glob("*/*")}
    assert names == {"TERMS.txt", "act-captioner", "bin", "lib", "uninstall"}


def test_it_says_when_the_command_is_not_on_the_path(installer, install, folder):
    assert "to your PATH" in install(installer).stdout
    assert "to your PATH" not in install(installer, folder.with_name("bin")).stdout


def uninstall(folder):
    environment = os.environ | {"HOME": str(folder.parents[1])}
    command = [folder / "act-captioner/uninstall"]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def test_uninstalling_removes_the_app_and_its_command(installer, install, folder):
    install(installer)
    assert uninstall(folder).returncode == 0
    assert list(folder.parent.glob("*/*")) == []


def test_a_damaged_app_is_still_uninstalled(installer, install, folder):
    install(installer)
    (folder / "act-captioner/bin/python").write_text(BROKEN_PYTHON)
    assert "damaged" in uninstall(folder).stderr
    assert list(folder.parent.glob("*/*")) == []


def test_an_app_that_cannot_run_says_why_and_leaves_the_old_version(install, folder, tmp_path):
    (folder / "act-captioner").mkdir(parents=True)
    (folder / "act-captioner/old").touch()
    result = install(build_installer(tmp_path, BROKEN_PYTHON))
    assert result.stderr.endswith("cannot run on this machine: GLIBC_2.28 not found\n")
    assert list(folder.glob("*/*")) == [folder / "act-captioner/old"]


def test_a_running_app_is_not_uninstalled(installer, install, folder):
    install(installer)
    python = shutil.copy(shutil.which("sh"), folder / "act-captioner/bin/python")
    with subprocess.Popen([python], stdin=subprocess.PIPE):
        result = uninstall(folder)
    assert "Quit ACT Captioner first" in result.stderr
    assert python.exists()


def test_a_running_app_is_not_replaced(installer, install, folder):
    python = folder / "act-captioner/bin/python"
    python.parent.mkdir(parents=True)
    shutil.copy(shutil.which("sh"), python)
    with subprocess.Popen([python], stdin=subprocess.PIPE):
        result = install(installer)
    assert "Quit ACT Captioner first" in result.stderr
    assert list(folder.glob("*/*")) == [python.parent]


def test_a_damaged_installer_says_what_to_do(damaged, install):
    assert "download the installer again" in install(damaged).stderr


def test_a_damaged_installer_leaves_only_the_old_version(damaged, install, folder):
    (folder / "act-captioner").mkdir(parents=True)
    (folder / "act-captioner/old").touch()
    install(damaged)
    assert list(folder.glob("*/*")) == [folder / "act-captioner/old"]


def test_it_does_not_name_the_builders_folder(installer):
    assert installer not in files_naming("the-builders-folder", installer.parent)

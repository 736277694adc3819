import configparser
import shlex
import shutil
import subprocess
import sys

import pytest

from act_app import desktop

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are Linux's")


@pytest.fixture(autouse=True)
def own_desktop(tmp_path, monkeypatch):
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path))


def read(path):
    if shutil.which("desktop-file-validate"):
        subprocess.run(["desktop-file-validate", path], check=True)
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(path)
    return entry["Desktop Entry"]


def test_the_menu_entry_has_an_icon_and_file_types(cli, tmp_path):
    assert cli("desktop")[0] == 0
    entry = read(tmp_path / "applications" / "act-captioner.desktop")
    assert shlex.split(entry["Exec"])[-2:] == ["act_app", "%F"]
    assert "audio/flac" in entry["MimeType"]
    assert len(list(tmp_path.rglob(f"{entry['Icon']}.svg"))) == 1
    cli("desktop", "--remove")
    assert list(tmp_path.rglob("act-captioner.*")) == []


def test_starting_at_login_survives_an_awkward_path(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/opt/my 100% $apps/python")
    desktop.set_start_at_login(True)
    command = read(tmp_path / "autostart" / "act-captioner.desktop")["Exec"]
    assert command == r'"/opt/my 100%% \\$apps/python" "-P" "-m" "act_app" "--listen"'
    assert desktop.starts_at_login()
    desktop.set_start_at_login(False)
    assert not desktop.starts_at_login()

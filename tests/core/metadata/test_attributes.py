"""The calls to macOS and Windows are tested against stand-ins that follow their documentation."""

import errno
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from tagged_files import tone, write_caption

from act_core import MetadataError
from act_core.metadata import attributes

needs_unix = pytest.mark.skipif(os.name == "nt", reason="it needs Unix's permissions")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "sounds").mkdir()
    return tone(tmp_path / "sounds" / "a.wav")


@pytest.fixture
def tagged(path):
    if sys.platform != "linux":
        pytest.skip("Python has extended attributes only on Linux")
    try:
        os.setxattr(path, "user.xdg.tags", b"Red")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    return path


@pytest.fixture
def macos_copyfile(monkeypatch):
    copyfile = Mock(return_value=0)
    monkeypatch.setattr(attributes, "sys", SimpleNamespace(platform="darwin"))
    stand_in = SimpleNamespace(CDLL=lambda *_, **__: Mock(copyfile=copyfile), get_errno=lambda: errno.EPERM)
    monkeypatch.setattr(attributes, "ctypes", stand_in)
    return copyfile


@pytest.fixture
def windows_replace_file(monkeypatch):
    replace_file = Mock()
    monkeypatch.setattr(attributes, "sys", SimpleNamespace(platform="win32"))
    stand_in = SimpleNamespace(
        WinDLL=lambda *_, **__: Mock(ReplaceFileW=replace_file),
        get_last_error=lambda: 1177,
        WinError=lambda code: OSError(code, "Unable to move the replacement file"),
    )
    monkeypatch.setattr(attributes, "ctypes", stand_in)
    return replace_file


@needs_unix
def test_permissions_are_kept(path):
    path.chmod(0o640)
    write_caption(path)
    assert path.stat().st_mode & 0o777 == 0o640


def test_extended_attributes_are_kept_on_linux(tagged):
    write_caption(tagged)
    assert os.getxattr(tagged, "user.xdg.tags") == b"Red"


def test_a_file_is_left_if_linux_drops_an_attribute(tagged, monkeypatch):
    monkeypatch.setattr(shutil, "copystat", shutil.copymode)
    with pytest.raises(MetadataError, match="extended attributes could not be kept"):
        write_caption(tagged)
    assert os.getxattr(tagged, "user.xdg.tags") == b"Red"


@needs_unix
def test_macos_is_asked_to_copy_the_acl_and_extended_attributes(path, macos_copyfile):
    write_caption(path)
    source, target, _, flags = macos_copyfile.call_args.args
    assert source == os.fsencode(path.resolve())
    assert target.endswith(b".act-partial")
    assert flags == 0b101


@needs_unix
def test_a_file_is_left_if_macos_cannot_copy_its_attributes(path, macos_copyfile):
    original = path.read_bytes()
    macos_copyfile.return_value = -1
    with pytest.raises(MetadataError, match="extended attributes could not be kept"):
        write_caption(path)
    assert path.read_bytes() == original


def test_windows_replaces_the_file_with_the_call_that_keeps_its_streams(path, windows_replace_file):
    def succeed(replaced, replacement, backup, *_):
        Path(replaced).rename(backup)
        Path(replacement).rename(replaced)
        return 1

    windows_replace_file.side_effect = succeed
    write_caption(path)
    windows_replace_file.assert_called_once()
    assert b"wet, cold" in path.read_bytes()
    assert list(path.parent.iterdir()) == [path]


def test_the_original_comes_back_if_windows_fails_halfway(path, windows_replace_file):
    def fail_halfway(replaced, _, backup, *__):
        Path(replaced).rename(backup)
        return 0

    original = path.read_bytes()
    windows_replace_file.side_effect = fail_halfway
    with pytest.raises(MetadataError, match="Unable to move"):
        write_caption(path)
    assert path.read_bytes() == original
    assert list(path.parent.iterdir()) == [path]

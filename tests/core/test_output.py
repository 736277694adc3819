import os
import stat
from pathlib import Path

import pytest
from fake_library import DOG, record_tone

from act_core import CaptionerError
from act_core.output import save_rows, save_text
from act_core.paths import home as home_folder

posix_only = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX permissions")
either_save = pytest.mark.parametrize("save", [save_text, save_rows])


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def contents_of(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def interrupted(*rows):
    yield from rows
    raise KeyboardInterrupt


@pytest.fixture
def table(tmp_path):
    (tmp_path / "t.csv").write_text("old")
    return tmp_path / "t.csv"


@either_save
def test_a_recording_is_never_overwritten(tmp_path, save):
    path = record_tone(tmp_path / "take.csv", DOG)
    before = path.read_bytes()
    with pytest.raises(CaptionerError, match="will not be overwritten"):
        save([], path, encoding="utf-8")
    assert path.read_bytes() == before


@either_save
def test_a_name_that_is_too_long_is_a_message(tmp_path, save):
    with pytest.raises(CaptionerError, match="could not be written"):
        save([], tmp_path / ("a" * 300), encoding="utf-8")


@either_save
def test_a_save_that_is_interrupted_at_once_leaves_only_the_old_file(table, save):
    with pytest.raises(KeyboardInterrupt):
        save(interrupted(), table, encoding="utf-8-sig")
    assert contents_of(table.parent) == {"t.csv": "old"}


def test_each_interrupted_save_keeps_its_finished_rows(table):
    for row in ("first\n", "second\n"):
        with pytest.raises(KeyboardInterrupt) as interrupt:
            save_rows(interrupted(row), table, encoding="utf-8")
    assert "t.incomplete-2.csv" in interrupt.value.__notes__[0]
    expected = {"t.csv": "old", "t.incomplete.csv": "first\n", "t.incomplete-2.csv": "second\n"}
    assert contents_of(table.parent) == expected


def test_a_row_is_written_before_the_next_is_made(table):
    def rows():
        yield "first\n"
        yield table.with_name("t.incomplete.csv").read_text()

    save_rows(rows(), table, encoding="utf-8")
    assert contents_of(table.parent) == {"t.csv": "first\nfirst\n"}


def test_a_file_that_is_open_in_excel_is_refused_before_any_work(table, monkeypatch):
    real_open = Path.open

    def open_as_on_windows(path, mode="r", **options):
        if path == table and mode != "rb":
            raise PermissionError(13, "Permission denied")
        return real_open(path, mode, **options)

    monkeypatch.setattr(Path, "open", open_as_on_windows)
    rows = iter(["row\n"])
    with pytest.raises(CaptionerError, match="open in another program"):
        save_rows(rows, table, encoding="utf-8")
    assert list(rows) == ["row\n"]


def test_the_rows_are_kept_if_excel_opens_the_file_meanwhile(table, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(CaptionerError, match=r"t\.incomplete\.csv"):
        save_rows(["row\n"], table, encoding="utf-8")
    assert contents_of(table.parent) == {"t.csv": "old", "t.incomplete.csv": "row\n"}


@posix_only
@either_save
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_permissions(table, save, mode):
    table.chmod(mode)
    save(["new"], table, encoding="utf-8")
    assert mode_of(table) == mode


@either_save
def test_a_replaced_file_has_a_new_time(table, save):
    os.utime(table, (0, 0))
    save(["new"], table, encoding="utf-8")
    assert table.stat().st_mtime > 0


@posix_only
@either_save
def test_the_replacement_of_a_private_file_is_private_while_it_is_written(table, save):
    table.chmod(0o600)
    modes = []

    def rows():
        modes.extend(map(mode_of, table.parent.iterdir()))
        yield "new"

    save(rows(), table, encoding="utf-8")
    assert modes == [0o600, 0o600]


@posix_only
def test_a_new_home_folder_is_private(tmp_path, monkeypatch):
    monkeypatch.setenv("ACT_CAPTIONER_HOME", str(tmp_path / "new" / "home"))
    assert mode_of(home_folder()) == 0o700


@posix_only
@pytest.mark.parametrize(("before", "after"), [(0o755, 0o700), (0o1777, 0o1777)])
def test_an_existing_home_folder_becomes_private_unless_it_is_everyones(home, before, after):
    home.chmod(before)
    assert mode_of(home_folder()) == after

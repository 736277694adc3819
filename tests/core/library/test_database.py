import os
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import PureWindowsPath
from threading import Thread

import pytest
from fake_library import named

from act_core import Library, LibraryError
from act_core.library import database, schema
from act_core.library.database import LibraryBusy, read_only_uri

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX modes and file names")


def edit(library, name, caption="Rex at the gate"):
    library.edits.edit([named(library, name).id], caption=caption)


def modes(folder):
    return {stat.S_IMODE(file.stat().st_mode) for file in folder.glob("*.db*")}


@pytest.fixture
def open_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


@pytest.fixture
def add_migration(monkeypatch):
    return lambda: monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "CREATE TABLE later (a)"])


def test_a_backup_is_restored_even_over_a_damaged_library(library, tmp_path):
    edit(library, "dog.wav")
    library.back_up(tmp_path / "backup.db")
    edit(library, "dog.wav", "later")
    with Library(Library.restore(tmp_path / "backup.db")) as kept:
        assert named(library, "dog.wav").caption == "Rex at the gate"
        assert named(kept, "dog.wav").caption == "later"
    library.close()
    library.path.write_bytes(b"damaged" * 999)
    with pytest.raises(LibraryError, match="damaged"):
        Library()
    assert Library.restore(tmp_path / "backup.db").read_bytes() == b"damaged" * 999
    assert named(library, "dog.wav").caption == "Rex at the gate"


def test_nothing_but_a_backup_is_overwritten_or_restored(library, drive, tmp_path):
    sqlite3.connect(tmp_path / "other.db").executescript("CREATE TABLE theirs (a)").close()
    for file in (drive / "dog.wav", tmp_path / "other.db"):
        before = file.read_bytes()
        for attempt in (library.back_up, Library.restore, Library):
            with pytest.raises(LibraryError, match=file.name):
                attempt(file)
        assert file.read_bytes() == before


def test_a_migration_is_preceded_by_a_backup_and_an_older_app_refuses_the_result(library, monkeypatch):
    library.close()
    with monkeypatch.context() as later:
        later.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "ALTER TABLE sounds ADD rating"])
        with Library() as migrated:
            assert len(migrated.database.rows("SELECT rating FROM sounds")) == 3
    [backup] = library.path.parent.glob("library-version-*.db")
    with Library(backup) as old:
        assert len(old.ids("dog")) == 1
    with pytest.raises(LibraryError, match="newer ACT Captioner"):
        Library()


@posix_only
def test_the_library_its_journals_and_its_copies_are_private(tmp_path, open_umask):
    with Library(tmp_path / "mine.db") as library:
        library.back_up(tmp_path / "backup.db")
        Library.restore(tmp_path / "backup.db", tmp_path / "mine.db")
        Library.restore(tmp_path / "backup.db", tmp_path / "new.db")
        assert (tmp_path / "mine.db-wal").exists()
        assert modes(tmp_path) == {0o600}


@posix_only
def test_a_backup_over_a_readable_one_is_private(library, tmp_path):
    library.back_up(tmp_path / "backup.db")
    (tmp_path / "backup.db").chmod(0o644)
    library.back_up(tmp_path / "backup.db")
    assert modes(tmp_path) == {0o600}


@posix_only
@pytest.mark.parametrize(("before", "after"), [(0o644, 0o600), (0o660, 0o660)])
def test_an_upgrade_makes_a_library_private_unless_it_was_shared(tmp_path, add_migration, before, after):
    path = tmp_path / "old.db"
    Library(path).close()
    path.chmod(before)
    add_migration()
    Library(path).close()
    assert stat.S_IMODE(path.stat().st_mode) == after


@posix_only
def test_a_windows_shares_path_reaches_the_file_system_unchanged(library, tmp_path, monkeypatch):
    share = PureWindowsPath(r"\\nas\share\100% #1 é.db")
    library.back_up(tmp_path / str(share))  # here, backslashes are a part of the name
    monkeypatch.chdir(tmp_path)
    with closing(sqlite3.connect(read_only_uri(share), uri=True)) as backup:
        assert backup.execute("SELECT count(*) FROM sounds").fetchone() == (3,)


def test_a_write_that_may_not_wait_is_refused_while_another_program_writes(library):
    with Library() as other, other.database.transaction(), pytest.raises(LibraryBusy):
        library.database.transaction(wait_s=0).__enter__()
    assert library.edits.edit(library.ids("dog"), caption="Rex")


def test_a_thread_waits_for_another_threads_edit_however_long(library, monkeypatch):
    monkeypatch.setattr(database, "BUSY_S", 0)
    thread = Thread(target=edit, args=(library, "dog.wav"))
    with library.database.transaction():
        thread.start()
        thread.join(0.1)
    thread.join()
    assert named(library, "dog.wav").caption == "Rex at the gate"


def test_an_sqlite_that_is_too_old_is_named_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(LibraryError, match=r"needs SQLite 3\.35"):
        Library(tmp_path / "new.db")
    assert not (tmp_path / "new.db").exists()


def edits_as_another_process_reads_them(path):
    script = (
        "import sqlite3, sys; c = sqlite3.connect(sys.argv[1]); print(*c.execute(sys.argv[2])); c.close()"
    )
    return subprocess.check_output([sys.executable, "-c", script, path, "SELECT own FROM sounds"])


@pytest.mark.skipif(sys.platform == "win32", reason="its locks do not end with another descriptor")
def test_edits_survive_a_file_dialog_that_reads_the_library_and_another_process_that_leaves_it(library):
    Library(library.path).close()
    for file in library.path.parent.glob(f"{library.path.name}*"):
        file.read_bytes()
    edits_as_another_process_reads_them(library.path)
    edit(library, "dog.wav")
    assert b"Rex at the gate" in edits_as_another_process_reads_them(library.path)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's locks")
def test_a_file_system_without_lasting_locks_keeps_sqlites_own(tmp_path, monkeypatch):
    monkeypatch.setattr("fcntl.F_OFD_SETLK", -1)  # the kernel refuses this with EINVAL
    with Library(tmp_path / "library.db") as library:
        edits_as_another_process_reads_them(library.path)
        assert (tmp_path / "library.db-wal").exists()


def test_a_closed_library_is_one_file(tmp_path):
    with Library(tmp_path / "alone/library.db"), Library(tmp_path / "alone/library.db"):
        pass
    assert [file.name for file in (tmp_path / "alone").iterdir()] == ["library.db"]

"""The library's file: a connection for each thread, transactions, migrations and backups."""

import errno
import os
import sqlite3
import stat
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from act_core.atomic import staged
from act_core.errors import LibraryError, cause_of
from act_core.library import lasting_locks, schema
from act_core.output import LIBRARY_APPLICATION_ID, is_library

BUSY_S = 30  # how long a write waits for another process
OLDEST_SQLITE = (3, 35)  # the first with RETURNING and DROP COLUMN
PRIVATE = 0o600  # SQLite gives a database's mode to its journal files too
_RECOVERY = "It was not changed: restore a backup, or move it away to start a new library"
_ELSEWHERE = (
    "Choose another library with --library, or set ACT_CAPTIONER_HOME to a folder that can be written"
)
# A file in a folder's place gives ENOTDIR, or on Windows EEXIST.
_UNWRITABLE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.EEXIST)
_CAUSES = {
    "SQLITE_CANTOPEN": f"it cannot be opened or made there. {_ELSEWHERE}",
    "SQLITE_READONLY": f"it or its folder is read-only. {_ELSEWHERE}",
    "SQLITE_FULL": "the disk is full. Finished work is saved: free some space, and try again",
    "SQLITE_IOERR": "it could not be read or written; the disk may be full. Finished work is saved",
    "SQLITE_BUSY": "another program is keeping it locked",
    "SQLITE_NOTADB": f"this is not a library, or it is damaged. {_RECOVERY}",
    "SQLITE_CORRUPT": f"it is damaged. {_RECOVERY}",
}


class LibraryBusy(LibraryError):
    """Another thread or program is writing. The same write may succeed later."""


class Database:
    def __init__(self, path: Path) -> None:
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise LibraryError(
                f"{path}: it needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}. "
                "Use a Python that brings its own, such as conda-forge's or uv's"
            )
        self.path = path
        self._local = threading.local()
        self._connections: list[sqlite3.Connection] = []
        # Threads take turns here, so that none times out in SQLite behind a long edit of our own.
        self._writing = threading.Lock()
        try:
            with explained(path):
                _create_private(path)
                self._migrate()
        except LibraryError:
            self._disconnect()
            raise
        self._release_locks = weakref.finalize(self, lasting_locks.hold(path))

    def close(self) -> None:
        self._release_locks()  # first, or the last connection could not fold the log into the file
        self._disconnect()

    def _disconnect(self) -> None:
        self._local = threading.local()
        while self._connections:
            self._connections.pop().close()

    def rows(self, sql: str, *values: object) -> list[Any]:
        with explained(self.path):
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """The first row's first column, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self, *, durable: bool = True, wait_s: float | None = None) -> Iterator[None]:
        """A durable transaction survives a power cut. A nested one joins the one around it.

        With `wait_s`, it raises `LibraryBusy` instead of waiting longer than that for another writer.
        """
        connection = self._connection
        if connection.in_transaction:
            yield
            return
        if not self._writing.acquire(timeout=-1 if wait_s is None else wait_s):
            raise LibraryBusy(f"{self.path}: another change is being saved")
        try:
            self._begin(durable, BUSY_S if wait_s is None else wait_s)
            yield
            self.rows("COMMIT")
        finally:
            with suppress(sqlite3.Error):
                connection.rollback()
            self._writing.release()

    def _begin(self, durable: bool, wait_s: float) -> None:
        self.rows(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        self.rows(f"PRAGMA busy_timeout = {round(1000 * wait_s)}")
        try:
            self.rows("BEGIN IMMEDIATE")
        finally:
            self.rows(f"PRAGMA busy_timeout = {1000 * BUSY_S}")

    def back_up(self, target: Path) -> None:
        """Save a consistent copy as one file, even while others are writing."""
        if target.exists() and (target.samefile(self.path) or not is_library(target)):
            raise LibraryError(f"{target}: this is not an earlier backup, and will not be overwritten")
        with explained(target):
            _copy(self._connection, target)

    def back_up_beside(self, reason: str) -> Path:
        target = _beside(self.path, reason)
        self.back_up(target)
        return target

    @property
    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            with explained(self.path):
                made = sqlite3.connect(
                    self.path, timeout=BUSY_S, isolation_level=None, check_same_thread=False
                )
                self._connections.append(made)
                made.row_factory = sqlite3.Row
                self._local.connection = made
        connection: sqlite3.Connection = self._local.connection
        return connection

    def _migrate(self) -> None:
        version = _version(self._connection, self.path)
        if not version:  # before WAL begins, so that the file itself says what it is
            self.rows(f"PRAGMA application_id = {LIBRARY_APPLICATION_ID}")
        self.rows("PRAGMA journal_mode = WAL")
        if version == len(schema.MIGRATIONS):
            return
        if version:
            self.back_up_beside(f"version-{version}")
            _make_private(self.path)  # version 1 was readable by everyone
        with self.transaction():
            # Read again, since another process may have been first.
            for script in schema.MIGRATIONS[self.value("PRAGMA user_version") :]:
                for statement in script.split(";\n"):
                    self.rows(statement)
            self.rows(f"PRAGMA user_version = {len(schema.MIGRATIONS)}")


def restore(path: Path, backup: Path) -> Path | None:
    """Put a backup in a library's place, even a damaged one's. Gives where the old file is kept."""
    with explained(backup), closing(_read_only(backup)) as source:
        if not _version(source, backup) or not _is_intact(source):
            raise LibraryError(f"{backup}: this is not a library, or it is damaged, so nothing was changed")
        with explained(path):
            if path.exists() and path.samefile(backup):
                raise LibraryError(f"{backup}: this is the library itself")
            kept = _set_aside(path) if path.exists() else None
            _create_private(path)
            with closing(sqlite3.connect(path, timeout=BUSY_S)) as target:
                source.backup(target)
    Database(path).close()
    return kept


def _is_intact(connection: sqlite3.Connection) -> bool:
    [verdict] = connection.execute("PRAGMA quick_check").fetchone()
    return bool(verdict == "ok")


def _set_aside(path: Path) -> Path:
    kept = _beside(path, "before-restore")
    try:
        with closing(_read_only(path)) as current:
            _copy(current, kept)
    except sqlite3.DatabaseError as error:
        if _code(error) not in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            raise
        for suffix in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                Path(f"{path}{suffix}").rename(f"{kept}{suffix}")
        _make_private(kept)
    return kept


def _copy(source: sqlite3.Connection, target: Path) -> None:
    with staged(target) as partial:
        partial.touch(PRIVATE)
        with closing(sqlite3.connect(partial)) as copy:
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
    _make_private(target)  # it may have taken the mode of an earlier backup


def _create_private(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        path.touch(PRIVATE, exist_ok=False)


def _make_private(path: Path) -> None:
    """SQLite never lets a group write, so a library that does was shared on purpose, and stays so."""
    for suffix in ("", "-wal", "-shm"):
        file = Path(f"{path}{suffix}")
        with suppress(OSError):  # it may not exist, or its file system may have no modes
            if not file.stat().st_mode & stat.S_IWGRP:
                file.chmod(PRIVATE)


def _beside(path: Path, reason: str) -> Path:
    return path.with_name(f"{path.stem}-{reason}-{datetime.now():%Y%m%d-%H%M%S-%f}.db")


def _read_only(path: Path) -> sqlite3.Connection:
    path.stat()  # for a missing file, its error is clearer than SQLite's
    return sqlite3.connect(read_only_uri(path), uri=True)


def read_only_uri(path: PurePath) -> str:
    """`Path.as_uri` would make a Windows share's server the URI's host, which SQLite refuses."""
    return f"file:{quote(os.fsencode(path), safe='')}?mode=ro"


def _version(connection: sqlite3.Connection, path: Path) -> int:
    """0 for an empty database."""
    application, version, tables = connection.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and application != LIBRARY_APPLICATION_ID:
        raise LibraryError(f"{path}: this is another program's database. It was not changed")
    if version > len(schema.MIGRATIONS):
        raise LibraryError(
            f"{path}: this library needs a newer ACT Captioner (its format is version {version})"
        )
    return int(version)


def _code(error: Exception) -> str:
    """SQLite's primary result code, such as SQLITE_IOERR for SQLITE_IOERR_WRITE."""
    extended = getattr(error, "sqlite_errorname", "")
    return "_".join(extended.split("_")[:2])


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn the errors of the system and of SQLite into a `LibraryError` that names the file."""
    try:
        yield
    except OSError as error:
        advice = f". {_ELSEWHERE}" if error.errno in _UNWRITABLE else ""
        raise LibraryError(f"{path}: {cause_of(error)}{advice}") from error
    except sqlite3.Error as error:
        code = _code(error)
        kind = LibraryBusy if code == "SQLITE_BUSY" else LibraryError
        raise kind(f"{path}: {_CAUSES.get(code) or cause_of(error)}") from error

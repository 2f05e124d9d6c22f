"""A SQLite file that many threads and processes use at once."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from wm.errors import WmError

if TYPE_CHECKING:
    import sqlite_utils

_LOCK_WAIT_SECONDS = 30
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# Damage that has no code of its own.
_SIGNS_OF_DAMAGE = ("Could not decode to UTF-8", "unsupported file format", "invalid fts5 file")
_IO_HINT = " (the disk is full or failing, or a quota is reached)"


class Damaged(WmError):
    def __init__(self, path: Path, reason: object) -> None:
        is_journal = path.name == "journal.db"
        advice = "`wm recover` saves what can be read" if is_journal else "it will be made again"
        super().__init__(f"{path} is damaged ({reason}); {advice}")
        self.path = path


class Database:
    def __init__(self, path: Path, *, durable: bool = False) -> None:
        """With `durable`, a commit has reached the disk when it returns."""
        self.path = path
        self._durable = durable
        self._idle: list[tuple[int | None, sqlite3.Connection]] = []

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        """Borrow a connection, in autocommit mode."""
        with self._borrowed() as (_, connection):
            yield connection

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """One transaction. It locks at once, since a reader that upgrades fails without waiting."""
        while True:
            with self._borrowed() as (inode, connection):
                connection.execute("BEGIN IMMEDIATE")
                try:
                    if inode == self._inode():  # or the file was replaced during the wait
                        yield connection
                        connection.commit()
                        return
                finally:
                    connection.rollback()

    def purge_log(self) -> None:
        """After an erasure: the write-ahead log still holds the old pages."""
        with self.connect() as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def discard(self) -> None:
        """Delete a file whose content can be derived again."""
        self.close()
        for suffix in ("-wal", "-shm", ""):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop()[1].close()

    @contextmanager
    def _borrowed(self) -> Iterator[tuple[int | None, sqlite3.Connection]]:
        try:
            borrowed = self._borrow()
            try:
                yield borrowed
            finally:
                self._idle.append(borrowed)
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _DAMAGE or str(error).startswith(_SIGNS_OF_DAMAGE):
                raise Damaged(self.path, error) from error
            hint = _IO_HINT if code == sqlite3.SQLITE_IOERR else ""
            raise WmError(f"cannot use {self.path}: {error}{hint}") from error

    def _borrow(self) -> tuple[int | None, sqlite3.Connection]:
        with suppress(IndexError):
            while True:
                inode, connection = self._idle.pop()
                if inode == self._inode():
                    return inode, connection
                connection.close()  # the file was deleted or replaced meanwhile
        connection = self._open()
        return self._inode(), connection

    def _inode(self) -> int | None:
        with suppress(FileNotFoundError):
            return self.path.stat().st_ino
        return None

    def _open(self) -> sqlite3.Connection:
        if not self.path.exists():
            self.path.parent.mkdir(mode=0o700, exist_ok=True)
        connection = sqlite3.connect(
            self.path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
        )
        if self.path.stat().st_size == 0:
            os.chmod(self.path, 0o600)
        _enable_wal(connection)
        connection.execute(f"PRAGMA synchronous = {'FULL' if self._durable else 'NORMAL'}")
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA trusted_schema = OFF")
        return connection


def _enable_wal(connection: sqlite3.Connection) -> None:
    # When several processes create one file, this statement fails without honouring the timeout.
    deadline = time.monotonic() + _LOCK_WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.005)


def schema_editor(connection: sqlite3.Connection) -> sqlite_utils.Database:
    """sqlite-utils on a connection. Slow to import, so only for creating tables."""
    import sqlite_utils

    return sqlite_utils.Database(connection, execute_plugins=False)


def emptied(connection: sqlite3.Connection) -> sqlite_utils.Database:
    """Drop every table, and return an editor with which to create new ones."""
    editor = schema_editor(connection)
    for table in editor.tables:
        table.drop(ignore=True)  # a full-text table takes its own with it
    connection.execute("PRAGMA user_version = 0")
    return editor


def schema_version(connection: sqlite3.Connection) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    return version

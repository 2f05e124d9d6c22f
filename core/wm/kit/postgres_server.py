"""Connections to a PostgreSQL database that holds wm's tables. No message names the server."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wm.errors import WmError
from wm.files import write_text

if TYPE_CHECKING:
    import psycopg

    Connection = psycopg.Connection[tuple[Any, ...]]
else:
    Connection = Any

FORMAT = 1
_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS wm_journals (
        name text PRIMARY KEY, identity text NOT NULL, position bigint NOT NULL,
        clock bigint NOT NULL
    );
    CREATE TABLE IF NOT EXISTS wm_events (
        journal text, position bigint, id text NOT NULL, stream text NOT NULL,
        subject text NOT NULL, tombstone boolean NOT NULL, blank boolean NOT NULL,
        document text NOT NULL, PRIMARY KEY (journal, position), UNIQUE (id, journal)
    );
    CREATE INDEX IF NOT EXISTS wm_by_stream ON wm_events (journal, stream, position)
        WHERE NOT blank;
    CREATE INDEX IF NOT EXISTS wm_by_subject ON wm_events (subject, journal);
    CREATE TABLE IF NOT EXISTS wm_format AS SELECT {FORMAT} AS format;
"""
_SCHEMA_LOCK = 0x776D
# A writer that lost its network still holds its journal's row, until the server gives up on it.
_WRITER_SETTINGS = (
    "SET LOCAL idle_in_transaction_session_timeout = '60s'; SET LOCAL lock_timeout = '90s'"
)
_DEFAULTS = {
    "connect_timeout": 10,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "tcp_user_timeout": 30_000,
    "client_encoding": "UTF8",
    "application_name": "wm",
}
_URL_FORM = "The server must be given as postgresql://USER:PASSWORD@HOST:PORT/DATABASE"
# A failed connection has no code, only words.
_REFUSALS = {
    "no password supplied": "asks for a password",
    "authentication failed": "did not accept the user or the password",
    "does not exist": "has no such user or database",
    "pg_hba.conf": "does not admit this user from this machine",
    "certificate": "has a certificate that could not be verified",
    "does not support SSL": "does not offer TLS",
    "invalid ": "was given an invalid option in its URL",
}


class Unreachable(WmError):
    """The server is down, or the way to it is. Trying later may work."""


class Server:
    def __init__(self, url: str) -> None:
        try:
            import psycopg
        except ImportError:
            raise WmError("PostgreSQL needs an extra: install wm-memory[postgres].") from None
        # Its warnings spell out the connection.
        logging.getLogger("psycopg").setLevel(logging.CRITICAL)
        if not url.startswith(("postgresql://", "postgres://")):
            raise WmError(f"{_URL_FORM}.")
        try:
            self._options: dict[str, Any] = {**_DEFAULTS, **psycopg.conninfo.conninfo_to_dict(url)}
        except (psycopg.Error, UnicodeError):
            raise WmError(f"{_URL_FORM}, with any special characters percent-encoded.") from None
        self._idle: list[Connection] = []

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        """Borrow a connection, in autocommit mode."""
        import psycopg

        try:
            connection = self._borrow()
            try:
                yield connection
            except psycopg.Error:
                connection.close()
                raise
            finally:
                if not connection.closed:
                    self._idle.append(connection)
        except psycopg.Error as error:
            raise _told(error) from None

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self.connect() as connection, connection.transaction():
            connection.execute(_WRITER_SETTINGS)
            yield connection

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def _borrow(self) -> Connection:
        import psycopg

        with suppress(IndexError):
            while True:
                connection = self._idle.pop()
                with suppress(psycopg.OperationalError):  # the server may have restarted
                    connection.execute("")
                    return connection
        # Prepared statements do not survive a pooler, and their plans go stale as tables grow.
        connection = psycopg.connect(**self._options, autocommit=True, prepare_threshold=None)
        try:
            _prepare(connection)
        except BaseException:
            connection.close()
            raise
        return connection


def keep_private(file: Path, text: str) -> None:
    """Write something that holds a password."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.touch(0o600)
    file.chmod(0o600)
    write_text(file, text)


def _prepare(db: Connection) -> None:
    from psycopg import IsolationLevel

    # Whatever the default: a writer that waited must see what the one before it did.
    db.isolation_level = IsolationLevel.READ_COMMITTED
    if db.execute("SELECT to_regclass('wm_format')").fetchone() == (None,):
        with db.transaction():
            db.execute("SELECT pg_advisory_xact_lock(%s)", (_SCHEMA_LOCK,))
            db.execute(_SCHEMA)
    for (found,) in db.execute("SELECT format FROM wm_format"):
        if found > FORMAT:
            raise WmError(f"The database was set up by a newer wm (format {found}). Upgrade wm.")


def _told(error: psycopg.Error) -> WmError:
    """The error's own text names the host and the user, and may quote the URL."""
    import psycopg

    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        return WmError(
            "The PostgreSQL user lacks a right. It must read and write the tables wm_journals, "
            "wm_events and wm_format, and the first user must be able to create them."
        )
    if error.sqlstate and not error.sqlstate.startswith(("08", "55P03", "57", "25P03")):
        return WmError(f"The PostgreSQL server refused: {type(error).__name__} ({error.sqlstate}).")
    for words, refusal in _REFUSALS.items():
        if words in str(error):
            return WmError(f"The PostgreSQL server {refusal}.")
    return Unreachable("The PostgreSQL server could not be reached, or the connection was lost.")

"""The default storage: a journal in one SQLite file."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import wm

FORMAT = 1
_COLUMNS = ", ".join(wm.Event._fields)
_INSERT = f"""
    INSERT INTO events ({_COLUMNS}, blank) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, 0)
    ON CONFLICT (id) DO NOTHING
"""
_FILES = ("journal.db", "journal.db-wal", "journal.db-shm")


@wm.hookimpl
def wm_storage() -> Iterable[wm.StorageBackend]:
    yield wm.StorageBackend("sqlite", SqliteStorage, default=True, files=_FILES)


class SqliteStorage:
    def __init__(self, folder: Path) -> None:
        self._database = wm.Database(folder / "journal.db", durable=True)

    def identity(self) -> str:
        return str(self._rows("SELECT id FROM journal")[0][0])

    def append(self, events: Sequence[wm.Event], expect: wm.Head | None = None) -> None:
        self._require_format()
        with self._database.write() as db:
            if expect and _head(db, expect.streams) != expect.position:
                raise wm.HeadMoved("the journal changed meanwhile")
            latest = db.execute("SELECT max(clock) FROM events").fetchone()[0] or 0
            # Only a tombstone, or an event from another journal, can lead to an erasure.
            subjects = set()
            for given in events:
                event = given.clocked(latest)
                if db.execute(_INSERT, _row(event)).rowcount:
                    latest = max(latest, event.clock)
                    if given.clock or event.type == wm.ERASED:
                        subjects.add(event.subject)
            with self._decoding():
                blanked = sum(_blank_erased(db, subject) for subject in subjects)
        if blanked:
            self._database.purge_log()

    def read(self, streams: Sequence[str] | None, after: int, limit: int) -> list[wm.Event]:
        select = f"SELECT {_COLUMNS} FROM events WHERE position > ? AND NOT blank"
        if streams is None:
            rows = self._rows(f"{select} ORDER BY position LIMIT ?", after, limit)
        else:
            # One ordered branch per stream lets SQLite merge them and stop at the limit.
            merged = " UNION ALL ".join([f"{select} AND stream = ?"] * len(streams))
            parameters = [value for stream in streams for value in (after, stream)]
            rows = self._rows(f"{merged} ORDER BY position LIMIT ?", *parameters, limit)
        with self._decoding():
            return [_event(row) for row in rows]

    def head(self, streams: Sequence[str]) -> int:
        self._require_format()
        with self._database.connect() as db:
            return _head(db, streams)

    def streams_about(self, subject: str) -> list[wm.Stream]:
        about = "SELECT stream, max(shareable) FROM events WHERE subject = ? GROUP BY stream"
        return [wm.Stream(name, bool(shareable)) for name, shareable in self._rows(about, subject)]

    def about(self, subject: str) -> list[wm.Event]:
        select = f"SELECT {_COLUMNS}, blank FROM events WHERE subject = ? ORDER BY position"
        with self._decoding():
            found = [(_event(row), blank) for *row, blank in self._rows(select, subject)]
        return [wm.Event.blank(*x[:3], x.shareable, x.clock) if blank else x for x, blank in found]

    def count(self) -> int:
        return int(self._rows("SELECT count(*) FROM events")[0][0])

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        """SQLite does not notice a changed byte inside a value."""
        try:
            yield
        except json.JSONDecodeError as error:
            raise wm.Damaged(self._database.path, error) from error

    def _rows(self, sql: str, *parameters: object) -> list[Any]:
        self._require_format()
        with self._database.connect() as db:
            return db.execute(sql, parameters).fetchall()

    def _require_format(self) -> None:
        with self._database.connect() as db:
            found = wm.schema_version(db)
        if found > FORMAT:
            raise wm.WmError(
                f"{self._database.path} was written by a newer wm (format {found}). Upgrade wm."
            )
        if found == 0:
            with self._database.write() as db:
                if wm.schema_version(db) == 0:
                    _create(db)


def _create(db: sqlite3.Connection) -> None:
    editor = wm.schema_editor(db)
    editor.table("journal").insert({"id": os.urandom(16).hex()})
    numbers = ("position", "clock", "version", "shareable", "blank")
    columns = {name: int if name in numbers else str for name in (*wm.Event._fields, "blank")}
    events = editor.table("events")
    events.create(columns, pk="position", not_null=set(columns) - {"session", "position"})
    events.create_index(["id"], unique=True)
    for column in ("stream", "subject", "clock"):
        events.create_index([column])
    db.execute(f"PRAGMA user_version = {FORMAT}")


def _head(db: sqlite3.Connection, streams: Sequence[str]) -> int:
    newest = "SELECT position FROM events WHERE stream = ? AND NOT blank ORDER BY position DESC"
    rows = (db.execute(f"{newest} LIMIT 1", (stream,)).fetchone() for stream in streams)
    return max((row[0] for row in rows if row), default=0)


def _blank_erased(db: sqlite3.Connection, subject: str) -> int:
    select = f"SELECT {_COLUMNS} FROM events WHERE subject = ? AND NOT blank"
    tombstones = [_event(row) for row in db.execute(f"{select} AND type = ?", (subject, wm.ERASED))]
    if not tombstones:
        return 0
    events = [_event(row) for row in db.execute(select, (subject,))]
    erased = [(x.id,) for x in events if any(tombstone.erases(x) for tombstone in tombstones)]
    blank = "UPDATE events SET body = '{}', cause = '{}', session = NULL, blank = 1 WHERE id = ?"
    db.executemany(blank, erased)
    return len(erased)


def _row(event: wm.Event) -> tuple[object, ...]:
    cause, body = (json.dumps(part, ensure_ascii=False) for part in (event.cause, event.body))
    return (*event[:8], cause, body, event.shareable, event.clock)


def _event(row: Sequence[Any]) -> wm.Event:
    return wm.Event._make(
        (*row[:8], json.loads(row[8]), json.loads(row[9]), bool(row[10]), *row[11:])
    )

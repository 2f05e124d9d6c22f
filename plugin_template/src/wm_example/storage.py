"""A journal as one JSON document per event. `wm.Storage` states what each method must do."""

import json
import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import wm

# An erased event keeps its row without a document, so that its id cannot come back.
_SCHEMA = """
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS journal (id TEXT);
    CREATE TABLE IF NOT EXISTS events (
        position INTEGER PRIMARY KEY, id TEXT UNIQUE, stream TEXT, subject TEXT, type TEXT,
        shareable INTEGER, clock INTEGER, document TEXT
    );
    CREATE INDEX IF NOT EXISTS by_stream ON events (stream);
    CREATE INDEX IF NOT EXISTS by_subject ON events (subject, type);
    CREATE INDEX IF NOT EXISTS by_clock ON events (clock);
    INSERT INTO journal SELECT hex(randomblob(16)) WHERE NOT EXISTS (SELECT * FROM journal);
    PRAGMA user_version = 1;
    COMMIT;
"""
_IN_STREAMS = "document IS NOT NULL AND stream IN (SELECT value FROM json_each(:streams))"


class DocumentStorage:
    def __init__(self, folder: Path) -> None:
        self._database = wm.Database(folder / "example.db", durable=True)
        with self._database.connect() as db:
            if wm.schema_version(db) == 0:
                db.executescript(_SCHEMA)

    def identity(self) -> str:
        return str(self._rows("SELECT id FROM journal")[0][0])

    def append(self, events: Sequence[wm.Event], expect: wm.Head | None = None) -> None:
        # One writer at a time, so positions become visible in their order.
        with self._database.write() as db:
            if expect and self.head(expect.streams) != expect.position:
                raise wm.HeadMoved("the journal changed meanwhile")
            for event in events:
                _add(db, event)
            blanked = sum(_blank_erased(db, subject) for subject in {x.subject for x in events})
        if blanked:
            self._database.purge_log()

    def read(self, streams: Sequence[str] | None, after: int, limit: int) -> list[wm.Event]:
        wanted = "document IS NOT NULL" if streams is None else _IN_STREAMS
        rows = self._rows(
            f"SELECT document, position FROM events WHERE {wanted} AND position > :after"
            " ORDER BY position LIMIT :limit",
            streams=json.dumps(streams),
            after=after,
            limit=limit,
        )
        return [_event(*row) for row in rows]

    def head(self, streams: Sequence[str]) -> int:
        newest = f"SELECT max(position) FROM events WHERE {_IN_STREAMS}"
        return self._rows(newest, streams=json.dumps(streams))[0][0] or 0

    def streams_about(self, subject: str) -> list[wm.Stream]:
        about = "SELECT DISTINCT stream, shareable FROM events WHERE subject = :subject"
        return [
            wm.Stream(name, bool(shared)) for name, shared in self._rows(about, subject=subject)
        ]

    def about(self, subject: str) -> list[wm.Event]:
        rows = self._rows(
            "SELECT document, position, id, stream, subject, shareable, clock FROM events"
            " WHERE subject = :subject ORDER BY position",
            subject=subject,
        )
        return [_event(*row[:2]) if row[0] else wm.Event.blank(*row[2:]) for row in rows]

    def count(self) -> int:
        return int(self._rows("SELECT count(*) FROM events")[0][0])

    def close(self) -> None:
        self._database.close()

    def _rows(self, sql: str, **parameters: object) -> list[Any]:
        with self._database.connect() as db:
            return db.execute(sql, parameters).fetchall()


def _add(db: sqlite3.Connection, event: wm.Event) -> None:
    latest = db.execute("SELECT max(clock) FROM events").fetchone()[0] or 0
    fields = event.clocked(latest)._asdict()
    db.execute(
        "INSERT OR IGNORE INTO events"
        " VALUES (NULL, :id, :stream, :subject, :type, :shareable, :clock, :document)",
        {**fields, "document": json.dumps(fields)},
    )


def _blank_erased(db: sqlite3.Connection, subject: str) -> int:
    """A tombstone may arrive before the events that it erases, or after those that it spares."""
    live = "SELECT document, position FROM events WHERE subject = ? AND document IS NOT NULL"
    tombstones = [_event(*row) for row in db.execute(f"{live} AND type = ?", (subject, wm.ERASED))]
    events = [_event(*row) for row in db.execute(live, (subject,))] if tombstones else []
    erased = [(x.id,) for x in events if any(tombstone.erases(x) for tombstone in tombstones)]
    db.executemany("UPDATE events SET document = NULL WHERE id = ?", erased)
    return len(erased)


def _event(document: str, position: int) -> wm.Event:
    return wm.Event(**json.loads(document) | {"position": position})

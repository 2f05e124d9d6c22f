"""Journals in a PostgreSQL database, for the storage plugin and for a team's shared store."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from typing import Any

from wm.journal import ERASED, Event, Head, HeadMoved, Stream, content_id
from wm.kit.postgres_server import Connection, Server
from wm.operations import current_operation

_SELECT = "SELECT document, position, id, stream FROM wm_events WHERE journal = %(journal)s"
_LIVE = f"{_SELECT} AND NOT blank"
_PAGE = "AND position > %(after)s ORDER BY position LIMIT %(limit)s"


class PostgresStorage:
    """An event is ASCII JSON, since the database's text and jsonb types refuse some characters."""

    def __init__(self, server: Server, name: str) -> None:
        self._server, self._name = server, name

    def identity(self) -> str:
        with self._server.connect() as db:
            return str(self._own_row(db)[0])

    def append(self, events: Sequence[Event], expect: Head | None = None) -> None:
        with self._server.transaction() as db:
            # Writers hold this row in turn, so positions become visible in their order.
            _, position, latest = self._own_row(db, "FOR UPDATE")
            if expect and self._head(db, expect.streams) != expect.position:
                raise HeadMoved("the journal changed meanwhile")
            new: list[Event] = []
            for event in self._unknown(db, events):
                new.append(event.clocked(latest)._replace(position=position + len(new) + 1))
                latest = max(latest, new[-1].clock)
            if new:
                self._insert(db, new)
                db.execute(
                    "UPDATE wm_journals SET position = %s, clock = %s WHERE name = %s",
                    (new[-1].position, latest, self._name),
                )

    def read(self, streams: Sequence[str] | None, after: int, limit: int) -> list[Event]:
        sql = f"{_LIVE} {_PAGE}"
        if streams is not None:
            # One ordered scan for each stream, so that no other stream's events are passed over.
            sql = (
                "SELECT page.* FROM unnest(%(streams)s::text[]) AS wanted,"
                f" LATERAL ({_LIVE} AND stream = wanted {_PAGE}) AS page"
                " ORDER BY position LIMIT %(limit)s"
            )
        with self._server.connect() as db:
            return self._events(
                db, sql, streams=sorted(set(streams or ())), after=after, limit=limit
            )

    def head(self, streams: Sequence[str]) -> int:
        with self._server.connect() as db:
            return self._head(db, streams)

    def streams_about(self, subject: str) -> list[Stream]:
        events = self.about(subject)
        shared = {event.stream for event in events if event.shareable}
        return [Stream(name, name in shared) for name in dict.fromkeys(x.stream for x in events)]

    def about(self, subject: str) -> list[Event]:
        sql = f"{_SELECT} AND subject = %(subject)s ORDER BY position"
        with self._server.connect() as db:
            return self._events(db, sql, subject=content_id(subject))

    def count(self) -> int:
        with self._server.connect() as db:
            return int(self._own_row(db)[1])

    def close(self) -> None:
        self._server.close()

    def remove(self) -> None:
        with self._server.transaction() as db:
            db.execute("DELETE FROM wm_journals WHERE name = %s", (self._name,))
            db.execute("DELETE FROM wm_events WHERE journal = %s", (self._name,))

    def _own_row(self, db: Connection, lock: str = "") -> tuple[Any, ...]:
        select = f"SELECT identity, position, clock FROM wm_journals WHERE name = %s {lock}"
        while not (row := db.execute(select, (self._name,)).fetchone()):
            db.execute(
                "INSERT INTO wm_journals VALUES (%s, %s, 0, 0) ON CONFLICT DO NOTHING",
                (self._name, os.urandom(16).hex()),
            )
        return row

    def _head(self, db: Connection, streams: Sequence[str]) -> int:
        (head,) = db.execute(
            "SELECT (SELECT position FROM wm_events WHERE journal = %s AND stream = wanted"
            " AND NOT blank ORDER BY position DESC LIMIT 1) AS head"
            " FROM unnest(%s::text[]) AS wanted ORDER BY head DESC NULLS LAST",
            (self._name, list(streams)),
        ).fetchone() or (0,)
        return int(head or 0)

    def _unknown(self, db: Connection, events: Sequence[Event]) -> list[Event]:
        first: dict[str, Event] = {}
        for event in events:
            first.setdefault(event.id, event)
        known = "SELECT id FROM wm_events WHERE journal = %s AND id = ANY(%s)"
        for (id,) in db.execute(known, (self._name, list(first))):
            del first[id]
        return list(first.values())

    def _insert(self, db: Connection, new: list[Event]) -> None:
        """What is erased already is blanked first, and so never reaches the server."""
        touching = f"{_LIVE} AND subject = ANY(%(subjects)s)"
        fresh = [event for event in new if event.type == ERASED]
        old = self._events(db, f"{touching} AND tombstone", subjects=_subjects(new))
        tombstones: dict[str, list[Event]] = {}
        for tombstone in (*old, *fresh):
            tombstones.setdefault(tombstone.subject, []).append(tombstone)

        def is_erased(event: Event) -> bool:
            return any(each.erases(event) for each in tombstones.get(event.subject, ()))

        stored = self._events(db, touching, subjects=_subjects(fresh)) if fresh else []
        for event in filter(is_erased, stored):
            db.execute(
                "UPDATE wm_events SET blank = true, document = %s WHERE journal = %s AND id = %s",
                (_document(event, blank=True), self._name, event.id),
            )
        # Not COPY, which row-level security forbids.
        rows = [_row(event, blank=is_erased(event)) for event in new]
        db.execute(
            "INSERT INTO wm_events SELECT %s, * FROM unnest(%b::bigint[], %b::text[], %b::text[],"
            " %b::text[], %b::boolean[], %b::boolean[], %b::text[])",
            (self._name, *map(list, zip(*rows, strict=True))),
        )

    def _events(self, db: Connection, sql: str, **parameters: object) -> list[Event]:
        rows = db.execute(sql, {"journal": self._name, **parameters})
        return [_event(*row) for row in rows]


def journal_names(server: Server) -> list[str]:
    with server.connect() as db:
        return [name for (name,) in db.execute("SELECT name FROM wm_journals WHERE position > 0")]


def _subjects(events: Sequence[Event]) -> list[str]:
    """By digest, since an index refuses a long value."""
    return [content_id(subject) for subject in {event.subject for event in events}]


def _row(event: Event, *, blank: bool) -> tuple[object, ...]:
    subject, tombstone = content_id(event.subject), event.type == ERASED
    document = _document(event, blank=blank)
    return event.position, event.id, event.stream, subject, tombstone, blank, document


def _document(event: Event, *, blank: bool) -> str:
    kept = Event.blank(*event[:3], event.shareable, event.clock) if blank else event
    return json.dumps({key: x for key, x in kept._asdict().items() if key != "position"})


def _event(document: str, position: int, id: str, stream: str) -> Event:
    """A damaged row keeps its place, so that readers get past it."""
    try:
        fields = json.loads(document)
        return Event._make([*(fields[name] for name in Event._fields[:-1]), position])
    except (ValueError, KeyError, TypeError):
        current_operation().report(f"event {id} is damaged in the database and is ignored")
        return Event.blank(id, stream, "", True, 0)._replace(position=position)

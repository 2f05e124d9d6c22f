"""The journal by time and by session, a page at a time."""

from __future__ import annotations

import sqlite3
from typing import TYPE_CHECKING

import wm
from wm.kit import FixBook
from wm.kit.editing import edit_in
from wm.kit.times import utc_time
from wm.kit.transcripts import abridged

if TYPE_CHECKING:
    import sqlite_utils

_KINDS = {
    "sessions": "session",
    "guard": "finding",
    "tests": "test",
    "fixes": "fix",
    **dict.fromkeys(("corrections", "decisions"), "decision"),
    **dict.fromkeys(("rules", "guesses"), "rule"),
    **dict.fromkeys(("facts", "local_facts"), "fact"),
}
_ENDINGS = {"rule.retired": "rule.*", "fact.ended": "fact.stated"}
_EVENTS, _SESSIONS = 60, 30
_BARS = 96
_MAX_TEXT = 4000
_MAX_FAILURES = 10
_END_OF_TIME = "9999"


class Timeline(wm.Projection):
    """Only where each event is. What it says is read from the journal."""

    name = "timeline"
    version = 1
    streams = tuple(_KINDS)

    def create(self, db: sqlite_utils.Database) -> None:
        texts = dict.fromkeys(("time", "session", "kind", "subject", "type"), str)
        events = db.table("events").create({"position": int, **texts}, pk="position")
        for columns in (["time", "kind"], ["session", "time", "kind"], ["subject"]):
            events.create_index(columns)

    def fold(self, db: sqlite3.Connection, event: wm.Event) -> None:
        if kind := _kind(event):
            row = (event.position, event.time, event.session, kind, event.subject, event.type)
            db.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", row)

    def forget(self, db: sqlite3.Connection, subject: str) -> None:
        db.execute("DELETE FROM events WHERE subject = ?", (subject,))


def activity(project: wm.Project) -> wm.Json:
    """How many events and findings fell in each equal part of the time since the first."""
    view = project.view(Timeline)
    first = view.rows("SELECT min(time) FROM events")[0][0]
    rows = view.rows(
        "SELECT min(?2 - 1, cast(?2 * (julianday(time) - julianday(?1))"
        "   / (julianday('now') - julianday(?1)) AS INTEGER)), count(*), sum(kind = 'finding')"
        " FROM events GROUP BY 1",
        *(first, _BARS),
    )
    bars = {bar: [count, findings] for bar, count, findings in rows}
    return {"first": first, "bars": [bars.get(bar, [0, 0]) for bar in range(_BARS)]}


def sessions(project: wm.Project, as_of: str = "", offset: int = 0) -> wm.Json:
    """The last active first."""
    rows = project.view(Timeline).rows(
        "SELECT session AS id, min(time) AS first, max(time) AS last, count(*) AS events,"
        " sum(kind = 'edit') AS edits, sum(kind = 'finding') AS findings,"
        " sum(kind = 'test') AS tests, sum(kind = 'rule') AS rules"
        " FROM events WHERE session IS NOT NULL AND time <= ?"
        " GROUP BY session ORDER BY last DESC, session LIMIT ? OFFSET ?",
        *(_until(as_of), _SESSIONS + 1, offset),
    )
    items = [{**row, "client": _client(project, row["id"])} for row in rows[:_SESSIONS]]
    return {"items": items, "next": offset + _SESSIONS if len(rows) > _SESSIONS else None}


def events(
    project: wm.Project, as_of: str = "", session: str = "", kind: str = "", offset: int = 0
) -> wm.Json:
    """The newest first. A page starts below the event at the position `offset`, so that new
    events do not shift it."""
    conditions = {
        "time <= ?": _until(as_of),
        "session = ?": session,
        "kind = ?": kind,
        "(time, position) < (SELECT time, position FROM events WHERE position = ?)": offset,
    }
    given = {condition: value for condition, value in conditions.items() if value}
    rows = project.view(Timeline).rows(
        f"SELECT position FROM events WHERE {' AND '.join(given)}"
        " ORDER BY time DESC, position DESC LIMIT ?",
        *(*given.values(), _EVENTS + 1),
    )
    found = (_event_at(project, position) for (position,) in rows[:_EVENTS])
    items = [_described(project, event) for event in found if event]
    return {"items": items, "next": rows[_EVENTS - 1][0] if len(rows) > _EVENTS else None}


def edited_lately(project: wm.Project) -> list[str]:
    sql = "SELECT position FROM events WHERE kind = 'edit' ORDER BY time DESC LIMIT ?"
    found = (_event_at(project, row[0]) for row in project.view(Timeline).rows(sql, _EVENTS))
    return list(dict.fromkeys(path for event in found if event and (path := edit_in(event))))


def _kind(event: wm.Event) -> str | None:
    """None for bookkeeping, and for the facts in which wm only restates a test run."""
    is_derived = event.type == "fact.stated" and event.author == "wm"
    if is_derived or event.type == "fact.sourced" or event.body.get("outcome") == "imported":
        return None
    return "edit" if edit_in(event) else _KINDS[event.stream]


def _until(as_of: str) -> str:
    return utc_time(as_of) if as_of else _END_OF_TIME


def _event_at(project: wm.Project, position: int) -> wm.Event | None:
    """None if it was erased just now."""
    found = project.journal.storage.read(None, position - 1, 1)
    return found[0] if found and found[0].position == position else None


def _first(project: wm.Project, subject: str, types: str) -> wm.Json:
    """The body of a subject's first event of such a type."""
    sql = "SELECT position FROM events WHERE subject = ? AND type GLOB ? ORDER BY position LIMIT 1"
    rows = project.view(Timeline).rows(sql, subject, types)
    event = _event_at(project, rows[0][0]) if rows else None
    return event.body if event else {}


def _client(project: wm.Project, session: str) -> object:
    return _first(project, session, "session.started").get("client")


def _about(project: wm.Project, event: wm.Event) -> object:
    """A finding or an ending does not repeat the rule, fact or fix that it concerns."""
    source = event.body.get("source") if event.type == "finding.raised" else None
    if source == "regression" and (book := project.service(FixBook)):
        return next((fix.description for fix in book.fixes_called(event.subject)), None)
    types = "rule.*" if source == "world_model" else _ENDINGS.get(event.type)
    earlier = _first(project, event.subject, types) if types else {}
    return earlier.get("description") or earlier.get("text")


def _described(project: wm.Project, event: wm.Event) -> wm.Json:
    body = {key: x for key, x in event.body.items() if key not in ("tree", "files", "results")}
    if event.type == "tests.ran":
        results = event.body.get("results", ())
        body["failures"] = [x for x in results if not x.get("passed")][:_MAX_FAILURES]
    return {
        **{key: getattr(event, key) for key in ("id", "type", "time", "session", "subject")},
        "kind": _kind(event),
        "path": edit_in(event) or body.get("path") or body.get("file_path"),
        "about": _about(project, event),
        "body": abridged(body, _MAX_TEXT),
    }

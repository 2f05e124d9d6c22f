"""The tables that hold every universe, and how an event changes them.

Nothing is overwritten: a row of `entities` or `facts` is known from `recorded` until `replaced`.
"""

from __future__ import annotations

import json
import sqlite3
from typing import TYPE_CHECKING, ClassVar

import wm
from wm_plugins.features.wquestions import times
from wm_plugins.features.wquestions.times import LATEST

if TYPE_CHECKING:
    import sqlite_utils

STREAM = wm.Stream("wquestions")
STARTED, RESTORED = "universe.started", "universe.restored"
_SUBJECT = "universe:"

SCHEMA = (
    """CREATE TABLE universes (
        number INTEGER PRIMARY KEY, example TEXT, started INT, changed INT, entered INT DEFAULT 0,
        events INT DEFAULT 1, entities INT DEFAULT 0, facts INT DEFAULT 0, counter INT DEFAULT 0
    )""",
    # All versions of an entity share a key. On T, `number` is the time that it names.
    f"""CREATE TABLE entities (
        universe INT, key INT, id TEXT, axis TEXT, label TEXT, number, unit TEXT,
        recorded INT, replaced INT DEFAULT {LATEST}
    )""",
    "CREATE INDEX entities_by_id ON entities (universe, id)",
    "CREATE INDEX entities_by_key ON entities (key)",
    "CREATE INDEX entities_by_number ON entities (universe, axis, number) WHERE axis IN ('N', 'T')",
    # What a retraction leaves of a fact is a new row, whose `origin` keeps its place in the order.
    f"""CREATE TABLE facts (
        number INTEGER PRIMARY KEY, universe INT, subject INT, role TEXT, value INT,
        valid_from INT, valid_to INT, recorded INT, replaced INT DEFAULT {LATEST}, origin INT
    )""",
    "CREATE INDEX facts_by_subject ON facts (subject, role)",
    "CREATE INDEX facts_by_value ON facts (value, role)",
    "CREATE INDEX facts_in_order ON facts (universe)",
    "CREATE TABLE roles (universe INT, name TEXT, PRIMARY KEY (universe, name)) WITHOUT ROWID",
    "CREATE TABLE verbs (universe INT, name TEXT, verb TEXT, PRIMARY KEY (universe, name))",
    # For lines of wquestions-mcp: those that could not be used, and ids that it gave out twice.
    "CREATE TABLE skipped (line INT, reason TEXT)",
    "CREATE TABLE repeats (universe INT, id TEXT, times INT, PRIMARY KEY (universe, id))",
)


def event(type: str, universe: int, body: wm.Json, author: wm.Author) -> wm.Event:
    return STREAM.event(type, f"{_SUBJECT}{universe}", body, author=author)


def in_memory() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.executescript(";".join(SCHEMA))
    return db


class Universes(wm.Projection):
    name = "wquestions"
    version = 2
    streams: ClassVar[tuple[str, ...]] = (STREAM.name,)

    def create(self, db: sqlite_utils.Database) -> None:
        for statement in SCHEMA:
            db.execute(statement)

    def fold(self, db: sqlite3.Connection, event: wm.Event) -> None:
        apply(db, _number(event.subject), event.type, event.body, times.parse(event.time) or 0)

    def forget(self, db: sqlite3.Connection, subject: str) -> None:
        db.execute("DELETE FROM universes WHERE number = ?", (_number(subject),))
        for table in ("entities", "facts", "roles", "verbs", "repeats"):
            db.execute(f"DELETE FROM {table} WHERE universe = ?", (_number(subject),))


def _number(subject: str) -> int:
    return int(subject.removeprefix(_SUBJECT))


def apply(db: sqlite3.Connection, universe: int, type: str, body: wm.Json, time: int) -> None:
    # Time never runs backwards here, or a fact could be known before its entities.
    ((time,),) = db.execute(
        "INSERT INTO universes (number, example, started, changed) VALUES (?1, ?2, ?3, ?3)"
        " ON CONFLICT DO UPDATE SET events = events + 1, changed = max(changed, ?3)"
        " RETURNING changed",
        (universe, body.get("example"), time),
    ).fetchall()
    if type in (STARTED, RESTORED):
        db.execute(
            "UPDATE universes SET entered = (SELECT max(entered) + 1 FROM universes)"
            " WHERE number = ?",
            (universe,),
        )
    for step in body.get("steps", [body]):
        _change(db, universe, step, time)


def _change(db: sqlite3.Connection, universe: int, body: wm.Json, time: int) -> None:
    """Every type of event may hold any of the same few changes."""
    if verb := body.get("verb"):
        db.execute(
            "REPLACE INTO verbs VALUES (?, ?, ?)", (universe, verb["name"], json.dumps(verb))
        )
    entities = sum(_put_entity(db, universe, x, time) for x in body.get("entities", ()))
    facts = _add_facts(db, universe, body, time) if "facts" in body else 0
    for role, value in body.get("retracted", ()):
        facts += _retract(db, universe, body, role, value, time)
    db.execute(
        "UPDATE universes SET entities = entities + ?, facts = facts + ?,"
        " counter = max(counter, ?) WHERE number = ?",
        (entities, facts, body.get("counter", 0), universe),
    )


def number_of(entity: wm.Entity) -> float | None:
    if entity.axis != "T":
        return entity.value
    named = times.named_by(entity.id)
    return times.named_by(entity.label) if named is None else named


def _put_entity(db: sqlite3.Connection, universe: int, fields: wm.Json, time: int) -> bool:
    """Whether it is new."""
    entity = wm.Entity(**fields)
    key = _key(db, universe, entity.id)
    if key is not None:
        close = "UPDATE entities SET replaced = ? WHERE key = ? AND replaced = ?"
        db.execute(close, (time, key, LATEST))
    db.execute(
        "INSERT INTO entities (universe, key, id, axis, label, number, unit, recorded) VALUES"
        " (?, coalesce(?, (SELECT max(key) + 1 FROM entities), 1), ?, ?, ?, ?, ?, ?)",
        (universe, key, entity.id, entity.axis, entity.label, number_of(entity), entity.unit, time),
    )
    return key is None


def _add_facts(db: sqlite3.Connection, universe: int, body: wm.Json, time: int) -> int:
    subject = _key(db, universe, body["subject"])
    if subject is None:  # its line was deleted from the log
        return 0
    start, end = times.interval(body.get("valid_from"), body.get("valid_to"))
    facts = body["facts"]
    db.executemany("INSERT OR IGNORE INTO roles VALUES (?, ?)", [(universe, x) for x, _ in facts])
    added = db.executemany(
        "INSERT INTO facts (universe, subject, role, value, valid_from, valid_to, recorded)"
        " SELECT ?1, ?2, ?3, key, ?5, ?6, ?7 FROM entities WHERE universe = ?1 AND id = ?4 LIMIT 1",
        [(universe, subject, role, value, start, end, time) for role, value in facts],
    )
    return added.rowcount


def _retract(
    db: sqlite3.Connection, universe: int, body: wm.Json, role: str, value: str, time: int
) -> int:
    """Cut an interval out of the matching facts. Returns the change in their number."""
    start, end = times.interval(body.get("valid_from"), body.get("valid_to"))
    subject, key = _key(db, universe, body["subject"]), _key(db, universe, value)
    cut = db.execute(
        "UPDATE facts INDEXED BY facts_by_subject SET replaced = ? WHERE subject = ? AND role = ?"
        " AND value = ? AND replaced = ? AND valid_from < ? AND valid_to > ?"
        " RETURNING valid_from, valid_to, coalesce(origin, number)",
        (time, subject, role, key, LATEST, end, start),
    ).fetchall()
    left = [
        (None, universe, subject, role, key, since, until, time, LATEST, origin)
        for valid_from, valid_to, origin in cut
        for since, until in ((valid_from, start), (end, valid_to))
        if since < until
    ]
    db.executemany("INSERT INTO facts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", left)
    return len(left) - len(cut)


def _key(db: sqlite3.Connection, universe: int, id: str) -> int | None:
    found = db.execute("SELECT key FROM entities WHERE universe = ? AND id = ?", (universe, id))
    return next((int(key) for (key,) in found.fetchmany(1)), None)
